load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "launch",
    hdrs = [
        "launch.h",
        "release.h",
    ],
    deps = [
        "//hip_backend/models:hip_nodes",
        "//model:policy",
        "//sched:schedule_writer",
        "//sched:segments",
    ],
)

library(
    name = "run_lists",
    deps = [
        ":launch",
        "//model:schedule",
        "//sched:levels",
    ],
)

library(
    name = "classic",
    deps = [
        ":launch",
        "//model:schedule",
        "//sched:levels",
    ],
)

library(
    name = "run_segment",
    deps = [
        ":launch",
        "//model:segments",
        "//sched:levels",
        "//sched:segments",
    ],
)

library(
    name = "segments_v1",
    deps = [
        ":run_segment",
        "//model:schedule",
        "//model:segments",
        "//sched:levels",
    ],
)

library(
    name = "segments_v2",
    deps = [
        ":run_segment",
        "//model:schedule",
        "//sched:levels",
        "//sched:segments",
        "@deps//:boost",
    ],
)

library(
    name = "rocm",
    visibility = ["//visibility:public"],
    deps = [
        ":classic",
        ":run_lists",
        ":segments_v1",
        ":segments_v2",
        "//model:policy",
        "//sched:segments",
        "//sched:settings",
        "//sched:streams",
    ],
)

unit_test(
    name = "rocm_test",
    deps = [
        ":rocm",
        "//model:checker",
        "//model:notation",
    ],
)
