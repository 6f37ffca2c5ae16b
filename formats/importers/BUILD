load("//tools:cc.bzl", "library")

library(
    name = "dagbench",
    visibility = ["//formats:__subpackages__"],
    deps = [
        "//formats:document",
        "//formats:limits",
        "//formats/json:edges",
        "//formats/json:reader",
    ],
)

library(
    name = "torch_trace",
    visibility = ["//formats:__subpackages__"],
    deps = [
        "//base:text",
        "//formats:document",
        "//formats:limits",
        "//formats/json:reader",
        "//model:checker",
        "@deps//:fmt",
    ],
)
