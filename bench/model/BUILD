load("//tools:cc.bzl", "binary")

binary(
    name = "model",
    srcs = ["checker_benchmark.cc"],
    deps = [
        "//model:checker",
        "//proptests:generators",
        "//sched:segmented",
        "@deps//:benchmark_main",
    ],
)
