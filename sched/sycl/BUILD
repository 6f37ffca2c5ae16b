load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//visibility:public"])

library(
    name = "builder",
    deps = ["//model:graph"],
)

library(
    name = "partitions",
    deps = [
        "//model:policy",
        "//sched:paths",
        "//sched:schedule_writer",
        "//sched:settings",
    ],
)

unit_test(
    name = "sycl_test",
    deps = [
        ":builder",
        ":partitions",
        "//model:checker",
        "//model:notation",
    ],
)
