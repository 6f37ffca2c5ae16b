load("//tools:cc.bzl", "library", "unit_test")

# Users' own schedulers can be built from these passes.
package(default_visibility = ["//visibility:public"])

library(
    name = "levels",
    deps = ["//model:segments"],
)

library(
    name = "segments",
    deps = ["//model:segments"],
)

library(
    name = "streams",
    deps = [
        "//model:schedule",
        "//model:segments",
    ],
)

library(
    name = "schedule_writer",
    deps = ["//model:schedule"],
)

library(
    name = "markers",
    deps = [
        ":prune",
        ":schedule_writer",
        ":streams",
        "//base:invariant",
        "@deps//:boost",
    ],
)

library(
    name = "relay",
    deps = [
        ":schedule_writer",
        "//model:checker",
        "//model/timing",
        "//model/timing:bounds",
        "//model/timing:timeline",
    ],
)

library(
    name = "prune",
    deps = [
        "//model:graph",
        "//model:segments",
        "//sched/pruning:reduction",
        "//sched/pruning:requirements",
    ],
)

library(
    name = "segmented",
    deps = [
        ":levels",
        ":markers",
        ":segments",
        "//model:owed",
        "//model:policy",
    ],
)

unit_test(
    name = "passes_test",
    deps = [
        ":levels",
        ":prune",
        ":segmented",
        ":segments",
        "//model:notation",
    ],
)

library(
    name = "settings",
    deps = ["//model:policy"],
)

library(
    name = "ready_nodes",
    srcs = [],
    deps = ["//model:graph"],
)

library(
    name = "paths",
    deps = [":streams"],
)

library(
    name = "policies",
    deps = [
        ":segmented",
        "//model:policy",
        "//sched/adaptivecpp:runtime",
        "//sched/local_search:fast",
        "//sched/published:baselines",
        "//sched/published:list_scheduling",
        "//sched/rocm",
        "//sched/sycl:partitions",
    ],
)

unit_test(
    name = "policies_test",
    deps = [
        ":policies",
        ":relay",
        "//model:checker",
        "//model:notation",
        "//model/timing:bounds",
    ],
)
