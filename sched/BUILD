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
    ],
)

library(
    name = "relay",
    deps = [
        ":schedule_writer",
        "//model:checker",
    ],
)

library(
    name = "detour_search",
    deps = ["//model:segments"],
)

library(
    name = "reduction",
    deps = [
        ":detour_search",
        "//model:graph",
    ],
)

library(
    name = "requirements",
    deps = ["//model:graph"],
)

library(
    name = "prune",
    deps = [
        ":reduction",
        ":requirements",
        "//model:segments",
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
    name = "list_scheduling",
    deps = [
        ":markers",
        ":ready_nodes",
        "//model:owed",
        "//model:policy",
    ],
)

library(
    name = "baselines",
    deps = [
        ":levels",
        ":markers",
        ":paths",
        ":prune",
        ":ready_nodes",
        "//model:owed",
        "//model:policy",
    ],
)

library(
    name = "policies",
    deps = [
        ":baselines",
        ":list_scheduling",
        ":segmented",
        "//sched/adaptivecpp:runtime",
        "//sched/rocm",
        "//sched/search:fast",
        "//sched/sycl:partitions",
    ],
)

unit_test(
    name = "policies_test",
    deps = [
        ":policies",
        ":relay",
        "//model:notation",
    ],
)
