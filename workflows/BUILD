load("//tools:cc.bzl", "library")

package(default_visibility = ["//visibility:public"])

exports_files(["gate_test.sh"])

library(
    name = "parallel",
    deps = [
        "//model:error",
        "@deps//:fmt",
    ],
)

library(
    name = "trial",
    srcs = [],
    deps = [
        "//model:checker",
        "//proptests:generators",
        "//proptests:shrink",
        "//proptests:symptom",
    ],
)

library(
    name = "shards",
    deps = [
        ":parallel",
        "//formats:json",
    ],
)

library(
    name = "fuzz",
    srcs = [
        "coverage.cc",
        "diagnose.cc",
        "search.cc",
        "tally.cc",
    ],
    hdrs = [
        "coverage.h",
        "fuzz.h",
        "tally.h",
    ],
    deps = [
        ":parallel",
        ":trial",
        "//formats:json",
        "//hip_backend:process",
        "//model:notation",
        "//proptests:judge",
        "//proptests:shrink",
        "//proptests:symptom",
    ],
)

library(
    name = "outcome",
    deps = [
        "//formats:json",
        "//model:checker",
        "//model:plain_schedule",
        "//proptests:symptom",
    ],
)

library(
    name = "gate_rules",
    deps = [
        ":outcome",
        "//proptests:generators",
    ],
)

library(
    name = "baseline",
    deps = [
        ":outcome",
        "//model:policy",
        "//proptests:generators",
        "//proptests:graph_text",
        "//proptests:symptom",
        "@deps//:boost",
    ],
)

library(
    name = "gate",
    deps = [
        ":baseline",
        ":gate_rules",
        ":parallel",
        ":trial",
        "//proptests:shrink",
    ],
)

library(
    name = "exec_policy",
    deps = [
        "//formats:json",
        "//hip_backend:process",
    ],
)

library(
    name = "policies",
    deps = [
        ":exec_policy",
        ":trial",
        "//hip_backend",
        "//proptests:differential",
        "//proptests:judge",
        "//sched:policies",
    ],
)

library(
    name = "compare",
    deps = [
        ":parallel",
        ":policies",
        "//proptests:symptom",
    ],
)

library(
    name = "gate_job",
    deps = [
        ":gate",
        ":policies",
        ":shards",
        "//formats:read",
    ],
)

library(
    name = "example_text",
    deps = [
        ":policies",
        "//model:notation",
        "//proptests:graph_text",
        "//report:table",
        "//report:text",
    ],
)

library(
    name = "fuzz_output",
    deps = [
        ":example_text",
        ":fuzz",
        ":shards",
        "//formats:hip_program",
        "//report:json",
    ],
)

library(
    name = "compare_output",
    deps = [
        ":compare",
        ":example_text",
        "//report:page",
    ],
)

library(
    name = "gate_output",
    srcs = [
        "gate_output.cc",
        "gate_summary.cc",
        "gate_summary.h",
    ],
    deps = [
        ":example_text",
        ":gate_job",
        "//report:json",
        "//report:page",
    ],
)
