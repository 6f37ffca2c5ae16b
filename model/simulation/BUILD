load("//tools:cc.bzl", "library")

library(
    name = "simulation",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//model:__subpackages__"],
    deps = [
        "//model:finding",
        "@deps//:boost",
    ],
)
