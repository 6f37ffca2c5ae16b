load("//tools:cc.bzl", "library")

library(
    name = "error",
    srcs = [],
    visibility = ["//visibility:public"],
)

library(
    name = "file",
    visibility = ["//visibility:public"],
    deps = [
        ":error",
        ":text",
        "@deps//:fmt",
    ],
)

library(
    name = "invariant",
    visibility = ["//:__subpackages__"],
)

library(
    name = "process",
    visibility = ["//:__subpackages__"],
    deps = [
        ":error",
        ":invariant",
        "@deps//:fmt",
    ],
)

library(
    name = "text",
    visibility = ["//:__subpackages__"],
    deps = [
        "@deps//:boost",
        "@deps//:fmt",
    ],
)

library(
    name = "threads",
    visibility = ["//:__subpackages__"],
)
