load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//visibility:public"])

library(
    name = "nodes",
    deps = ["//sched/pruning:requirements"],
)

library(
    name = "builder",
    deps = [":nodes"],
)

library(
    name = "lanes",
    deps = ["//model:schedule"],
)

library(
    name = "runtime",
    deps = [
        ":builder",
        ":lanes",
        "//model:policy",
        "//sched:schedule_writer",
        "//sched:settings",
    ],
)

unit_test(
    name = "runtime_test",
    deps = [
        ":runtime",
        "//model:checker",
        "//model:notation",
    ],
)
