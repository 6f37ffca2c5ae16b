load("//tools:cc.bzl", "binary")

binary(
    name = "sched_benchmark",
    srcs = ["sched_benchmark.cc"],
    deps = [
        "//model/timing:bounds",
        "//proptests:generators",
        "//proptests/suites/sched:reference",
        "//sched:levels",
        "//sched:markers",
        "//sched:paths",
        "//sched:policies",
        "//sched:prune",
        "//sched:segments",
        "@deps//:benchmark",
    ],
)
