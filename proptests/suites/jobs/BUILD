load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "broken_schedulers",
    visibility = ["//bench/jobs:__pkg__"],
    deps = [
        "//proptests:judge",
        "//sched:levels",
        "//sched:segments",
        "//workflows:fuzz",
    ],
)

unit_test(
    name = "fuzz_test",
    deps = [
        ":broken_schedulers",
        "//proptests:differential",
        "//proptests:graph_text",
        "//proptests:property",
        "//workflows:gate",
    ],
)
