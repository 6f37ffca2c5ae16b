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
    hdrs = [
        "launch.h",
        "wire.h",
    ],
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

embed(
    name = "nvidia_worker",
    file = "//hip_backend/worker:nvidia",
    tags = ["manual"],
)

config_setting(
    name = "with_nvidia",
    define_values = {"fenceline_gpu": "nvidia"},
)

library(
    name = "worker_client",
    hdrs = [
        "hip_backend.h",
        "worker_client.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":amd_worker",
        ":process",
        ":runtimes",
        ":virtual_hsa",
        ":wire",
        "//hip_backend/virtual_gpu:control",
        "//model:backend",
        "//model:policy",
        "@deps//:fmt",
    ] + select({
        ":with_nvidia": [":nvidia_worker"],
        "//conditions:default": [],
    }),
)

library(
    name = "hip_backend",
    srcs = [
        "calibration.cc",
        "gpu.cc",
        "gpu_judges.cc",
        "hip_backend.cc",
        "traced_graph.cc",
        "traced_graph.h",
        "virtual_judges.cc",
        "virtual_judges.h",
    ],
    hdrs = [
        "calibration.h",
        "gpu.h",
        "gpu_judges.h",
        "hip_backend.h",
    ],
    deps = [
        ":worker_client",
        "//model:checker",
        "//model:random",
        "//model:simulator",
        "@deps//:fmt",
    ],
)

library(
    name = "launch_rules",
    deps = [
        ":worker_client",
        "//hip_backend/api:declarations",
    ],
)

library(
    name = "cycles_queue",
    deps = [
        ":wire",
        "//hip_backend/api:declarations",
        "//model:checker",
    ],
)
