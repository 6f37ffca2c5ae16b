load("//tools:cc.bzl", "library")

package(default_visibility = ["//hip_backend:__subpackages__"])

library(
    name = "declarations",
    srcs = [],
    hdrs = [
        "functions.h",
        "types.h",
    ],
)

library(
    name = "amd",
    hdrs = ["api.h"],
    deps = [
        ":declarations",
        "//model:error",
    ],
)

library(
    name = "nvidia",
    hdrs = [
        "api.h",
        "nvidia_headers.h",
    ],
    tags = ["manual"],
    deps = [
        ":declarations",
        "@hip_on_cuda",
    ],
)

filegroup(
    name = "headers_check",
    srcs = [
        "functions.h",
        "headers_check.cc",
        "types.h",
    ],
    visibility = ["//proptests/suites:__subpackages__"],
)
