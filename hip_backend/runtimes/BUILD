load("//tools:cc.bzl", "library")

library(
    name = "packages",
    deps = [
        "//base:error",
        "//base:process",
        "@deps//:fmt",
    ],
)

library(
    name = "runtimes",
    visibility = [
        "//:jobs_and_above",
        "//hip_backend:__subpackages__",
    ],
    deps = [
        ":packages",
        "//base:error",
        "@deps//:fmt",
    ],
)

library(
    name = "loading",
    visibility = ["//hip_backend:__subpackages__"],
    deps = [
        ":runtimes",
        "//base:process",
    ],
)
