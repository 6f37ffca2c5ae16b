load("//tools:cc.bzl", "library")

library(
    name = "baselines",
    visibility = ["//visibility:public"],
    deps = [
        "//model:owed",
        "//model:policy",
        "//sched:levels",
        "//sched:markers",
        "//sched:paths",
        "//sched:prune",
        "//sched:ready_nodes",
        "//sched:schedule_writer",
    ],
)

library(
    name = "list_scheduling",
    visibility = ["//visibility:public"],
    deps = [
        "//model:owed",
        "//model:policy",
        "//sched:markers",
        "//sched:ready_nodes",
        "//sched:streams",
    ],
)
