load("//tools:cc.bzl", "library")

library(
    name = "main",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    hdrs = [],
    visibility = ["//:__pkg__"],
    deps = [
        "//formats:read",
        "//report:json",
        "//report:text",
        "//sched:prune",
        "//workflows:compare_output",
        "//workflows:fuzz_output",
        "//workflows:gate_output",
        "@deps//:cli11",
    ],
)
