load("//tools:cc.bzl", "binary")

binary(
    name = "jobs",
    srcs = ["jobs_benchmark.cc"],
    deps = [
        "//proptests:judge",
        "//proptests/suites/jobs:broken_schedulers",
        "//sched:segmented",
        "//workflows/fuzz",
        "//workflows/policies",
        "@deps//:benchmark_main",
    ],
)
