load("//tools:cc.bzl", "binary")

binary(
    name = "sched_benchmark",
    srcs = ["sched_benchmark.cc"],
    deps = [
        "//proptests:generators",
        "//proptests/suites/sched:reference",
        "//sched:policies",
        "//sched:prune",
        "@deps//:benchmark",
    ],
)
