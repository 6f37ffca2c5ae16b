load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "cycles_queue",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":launch",
        "//hip_backend/api:declarations",
        "//model:checker",
        "//model:schedule",
    ],
)

library(
    name = "hip_nodes",
    visibility = ["//:__subpackages__"],
    deps = ["//model:graph"],
)

library(
    name = "launch",
    srcs = [],
    visibility = ["//hip_backend:__subpackages__"],
)

library(
    name = "launch_rules",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":launch",
        "//hip_backend/api:declarations",
    ],
)

unit_test(
    name = "hip_nodes_test",
    deps = [
        ":hip_nodes",
        "//model:notation",
    ],
)
