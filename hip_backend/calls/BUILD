load("//tools:cc.bzl", "library")

library(
    name = "call_writer",
    deps = [
        ":calls",
        "//base:error",
        "@deps//:fmt",
    ],
)

library(
    name = "calls",
    srcs = [],
    visibility = ["//hip_backend:__subpackages__"],
    deps = [":node_kernel"],
)

library(
    name = "graph_calls",
    visibility = ["//hip_backend:__subpackages__"],
    deps = [
        ":call_writer",
        ":calls",
        "//base:error",
        "//hip_backend/models:hip_nodes",
    ],
)

library(
    name = "node_kernel",
    srcs = [],
    visibility = ["//hip_backend:__subpackages__"],
    deps = ["//model:schedule"],
)

library(
    name = "schedule_calls",
    visibility = ["//hip_backend:__subpackages__"],
    deps = [
        ":call_writer",
        ":calls",
        "//base:error",
    ],
)
