load("//tools:cc.bzl", "library")

library(
    name = "rehearsal",
    deps = [
        "//model:timing",
        "//sched:schedule_writer",
        "//sched:streams",
    ],
)

library(
    name = "draft",
    deps = [":rehearsal"],
)

library(
    name = "moves",
    deps = [
        ":draft",
        "//model:random",
    ],
)

library(
    name = "anneal",
    deps = [
        ":moves",
        "//model:bounds",
    ],
)

library(
    name = "fast",
    visibility = ["//visibility:public"],
    deps = [
        ":anneal",
        ":homecoming",
        "//model:bounds",
        "//sched:list_scheduling",
        "//sched:prune",
        "//sched:ready_nodes",
        "//sched:relay",
        "//sched:segmented",
        "//sched/rocm",
    ],
)

library(
    name = "homecoming",
    deps = [":rehearsal"],
)
