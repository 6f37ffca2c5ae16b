load("//tools:cc.bzl", "library")
load(":embed.bzl", "embed")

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

library(
    name = "wire",
    visibility = [":__subpackages__"],
    deps = ["//model:schedule"],
)

embed(
    name = "amd_worker",
    file = "//hip_backend/worker:amd",
)

embed(
    name = "virtual_hsa",
    file = "//hip_backend/virtual_gpu:libhsa-runtime64.so",
)

library(
    name = "hip_backend",
    srcs = [
        "hip_backend.cc",
        "virtual_judges.cc",
        "virtual_judges.h",
        "worker_client.cc",
        "worker_client.h",
    ],
    deps = [
        ":amd_worker",
        ":process",
        ":runtimes",
        ":virtual_hsa",
        ":wire",
        "//hip_backend/virtual_gpu:control",
        "//model:backend",
        "//model:checker",
        "//model:policy",
        "//model:simulator",
        "@deps//:fmt",
    ],
)
