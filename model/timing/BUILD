load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "bounds",
    visibility = ["//visibility:public"],
    deps = [
        ":timing",
        "//model:graph",
        "//model:owed",
    ],
)

library(
    name = "plain_schedule",
    visibility = ["//:__subpackages__"],
    deps = [
        ":timing",
        "//base:invariant",
        "//model:owed",
        "//model:schedule",
    ],
)

library(
    name = "timeline",
    srcs = [
        "stopwatch.cc",
        "timeline.cc",
    ],
    hdrs = [
        "stopwatch.h",
        "timeline.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":timing",
        "//model/checking",
    ],
)

library(
    name = "timing",
    srcs = [],
    visibility = ["//visibility:public"],
    deps = ["//model:schedule"],
)

unit_test(
    name = "bounds_test",
    deps = [
        ":bounds",
        "//model:random",
        "//model:testing",
    ],
)

unit_test(
    name = "plain_schedule_test",
    deps = [
        ":plain_schedule",
        "//model:testing",
    ],
)
