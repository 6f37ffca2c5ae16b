load("//tools:cc.bzl", "library")

library(
    name = "fuzz",
    srcs = [
        "diagnose.cc",
        "run_cases.cc",
    ],
    visibility = ["//:jobs_and_above"],
    deps = [
        ":tally",
        "//base:invariant",
        "//base:process",
        "//base:threads",
        "//model:notation",
        "//proptests:judge",
        "//proptests:shrink",
        "//proptests:symptom",
        "//workflows:shard",
        "//workflows/policies:trial",
        "@deps//:fmt",
    ],
)

library(
    name = "coverage",
    deps = [
        "//formats/json:reader",
        "//formats/json:writer",
        "//model:finding",
        "//proptests:generators",
        "@deps//:fmt",
    ],
)

library(
    name = "output",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":fuzz",
        "//base:text",
        "//formats/exporters:hip_program",
        "//formats/json",
        "//report:json",
        "//report:names",
        "//report:text",
        "//workflows:example_text",
        "//workflows:shard_files",
        "//workflows/policies",
        "@deps//:fmt",
    ],
)

library(
    name = "tally",
    deps = [
        ":coverage",
        "//proptests:symptom",
    ],
)
