load("//tools:cc.bzl", "library")

library(
    name = "dot",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["dot.h"],
    ),
    visibility = ["//visibility:public"],
    deps = [
        "//base:file",
        "//base:text",
        "//formats:document",
        "//formats:limits",
        "//formats:node_rules",
        "//formats/drawing:op_index",
        "//formats/drawing:palette",
        "//formats/json:reader",
        "//formats/json:writer",
        "//model:graph",
        "@deps//:cgraph",
        "@deps//:fmt",
    ],
)
