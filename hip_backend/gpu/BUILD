load("//tools:cc.bzl", "library")

library(
    name = "calibration",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":gpu",
        "//model:random",
        "//model/timing",
        "//model/timing:timeline",
    ],
)

library(
    name = "gpu",
    visibility = ["//:jobs_and_above"],
    deps = [
        "//hip_backend/calls:graph_calls",
        "//hip_backend/calls:node_kernel",
        "//hip_backend/calls:schedule_calls",
        "//hip_backend/protocol:options",
        "//hip_backend/protocol:worker_client",
        "//model:policy",
        "//model/timing:timeline",
    ],
)

library(
    name = "gpu_judges",
    visibility = [
        "//:jobs_and_above",
        "//hip_backend:__subpackages__",
    ],
    deps = [
        ":gpu",
        "//hip_backend/trace:traced_graph",
        "//model:backend",
        "//model:checker",
        "//model:random",
        "//model:simulator",
        "@deps//:fmt",
    ],
)
