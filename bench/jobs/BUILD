load("//tools:cc.bzl", "binary")

binary(
    name = "jobs",
    srcs = ["jobs_benchmark.cc"],
    deps = [
        "//proptests/suites/jobs:broken_schedulers",
        "//sched:segmented",
        "//workflows:policies",
        "@deps//:benchmark_main",
    ],
)
