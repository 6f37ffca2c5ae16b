load("//tools:cc.bzl", "library")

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
