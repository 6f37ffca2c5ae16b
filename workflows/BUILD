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
        "//model:notation",
        "//proptests:shrink",
        "//proptests:symptom",
    ],
)

library(
    name = "baseline",
    deps = [
        "//formats:json",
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
        ":parallel",
        ":trial",
        "//proptests:shrink",
    ],
)
