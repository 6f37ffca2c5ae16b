load("//tools:cc.bzl", "library")

package(default_visibility = ["//hip_backend:__subpackages__"])

library(
    name = "amd",
    hdrs = [
        "api.h",
        "functions.h",
        "types.h",
    ],
    deps = ["//model:error"],
)

library(
    name = "nvidia",
    hdrs = [
        "api.h",
        "functions.h",
        "nvidia_headers.h",
    ],
    tags = ["manual"],
    deps = ["@hip_on_cuda"],
)
