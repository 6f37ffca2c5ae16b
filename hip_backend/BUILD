load("//tools:cc.bzl", "library")

package(default_visibility = ["//visibility:public"])

library(
    name = "process",
    deps = [
        "//model:policy",
        "@deps//:fmt",
    ],
)

library(
    name = "runtimes",
    srcs = [
        "packages.cc",
        "packages.h",
        "runtimes.cc",
    ],
    deps = [
        ":process",
        "//model:error",
        "@deps//:fmt",
    ],
)
