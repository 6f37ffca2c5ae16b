load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "shell",
    srcs = [],
    visibility = ["//bench/formats:__pkg__"],
)

unit_test(
    name = "readers_test",
    size = "medium",
    data = ["//formats:testdata"],
    deps = [
        "//base:text",
        "//formats:convert",
        "//formats:read",
        "//formats/dot",
        "//formats/json",
        "//model:checker",
        "//proptests:generators",
        "//proptests:schedules",
        "//report:json",
        "//report:text",
        "//report:view",
        "//sched:levels",
        "//sched:segments",
    ],
)

# Needs Debian's spin and gcc.
unit_test(
    name = "spin_test",
    size = "medium",
    tags = ["manual"],
    deps = [
        ":shell",
        "//base:file",
        "//formats/exporters:promela",
        "//formats/json",
        "//model:checker",
        "//proptests:generators",
        "//proptests:schedules",
        "@deps//:fmt",
    ],
)

# Needs Debian's chromium.
unit_test(
    name = "browser_test",
    size = "medium",
    tags = ["manual"],
    deps = [
        ":shell",
        "//base:file",
        "//model:checker",
        "//model:notation",
        "//proptests:generators",
        "//report:page",
        "//report:view",
        "//sched:levels",
        "//sched:segmented",
        "//sched:segments",
        "@deps//:fmt",
        "@deps//:png",
    ],
)
