load("//tools:cc.bzl", "library")

library(
    name = "rehearsal",
    deps = [
        "//model/timing",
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
        ":draft",
        ":moves",
        "//model:random",
        "//model/timing:bounds",
    ],
)

library(
    name = "fast",
    visibility = ["//visibility:public"],
    deps = [
        ":anneal",
        ":final_stream",
        "//model:owed",
        "//model:policy",
        "//model/timing:bounds",
        "//model/timing:timeline",
        "//sched:markers",
        "//sched:prune",
        "//sched:ready_nodes",
        "//sched:relay",
        "//sched:segmented",
        "//sched/published:list_scheduling",
        "//sched/rocm",
    ],
)

library(
    name = "final_stream",
    deps = [
        ":rehearsal",
        "//sched:schedule_writer",
    ],
)
