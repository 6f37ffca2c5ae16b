load("//tools:cc.bzl", "binary", "library")

library(
    name = "hip_backend",
    srcs = [
        "hip_backend.cc",
        "virtual_judges.cc",
        "virtual_judges.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//hip_backend/calls:graph_calls",
        "//hip_backend/calls:schedule_calls",
        "//hip_backend/gpu:gpu_judges",
        "//hip_backend/protocol:options",
        "//hip_backend/protocol:worker_client",
        "//hip_backend/runtimes",
        "//hip_backend/trace:packet_nodes",
        "//hip_backend/trace:trace_file",
        "//hip_backend/trace:traced_plan",
        "//model:backend",
        "//model:checker",
        "//model:policy",
        "//model:simulator",
        "@deps//:fmt",
    ],
)

binary(
    name = "save_traces",
    srcs = ["save_traces.cc"],
    deps = [
        "//hip_backend/calls:graph_calls",
        "//hip_backend/protocol:worker_client",
        "//hip_backend/trace:trace_file",
        "//model:notation",
    ],
)
