load("//tools:cc.bzl", "library")

library(
    name = "checking",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//model:__subpackages__"],
    deps = [
        "//base:invariant",
        "//model:finding",
        "//model:owed",
        "//model:schedule",
        "@deps//:boost",
        "@deps//:fmt",
    ],
)
