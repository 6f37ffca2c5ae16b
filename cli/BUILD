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
        "//formats:convert",
        "//formats:read",
        "//report:json",
        "//report:text",
        "//report:view",
        "//sched:levels",
        "//sched:prune",
        "//sched:segments",
        "//workflows:compare_output",
        "//workflows:fuzz_output",
        "//workflows:gate_output",
        "@deps//:cli11",
    ],
)
