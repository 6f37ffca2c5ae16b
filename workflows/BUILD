load("//tools:cc.bzl", "library")

exports_files(["gate_test.sh"])

library(
    name = "example_text",
    visibility = ["//workflows:__subpackages__"],
    deps = [
        "//base:text",
        "//formats/json",
        "//model:finding",
        "//model:notation",
        "//proptests:generators",
        "//report:names",
        "//report:table",
        "//report:text",
        "//workflows/policies",
        "@deps//:fmt",
    ],
)

library(
    name = "shard",
    visibility = ["//workflows:__subpackages__"],
    deps = [
        "//base:error",
        "@deps//:fmt",
    ],
)

library(
    name = "shard_files",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":shard",
        "//base:text",
        "//formats/json:reader",
        "//formats/json:writer",
        "@deps//:fmt",
    ],
)
