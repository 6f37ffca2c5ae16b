load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "launch",
    hdrs = [
        "launch.h",
        "release.h",
    ],
    deps = [
        "//model:hip_nodes",
        "//model:policy",
        "//sched:schedule_writer",
        "//sched:segments",
    ],
)

library(
    name = "run_lists",
    deps = [
        ":launch",
        "//sched:levels",
    ],
)

library(
    name = "classic",
    deps = [
        ":launch",
        "//sched:levels",
    ],
)

library(
    name = "run_segment",
    deps = [
        ":launch",
        "//sched:levels",
        "//sched:segments",
    ],
)

library(
    name = "segments_v1",
    deps = [":run_segment"],
)

library(
    name = "segments_v2",
    deps = [
        ":run_segment",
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
