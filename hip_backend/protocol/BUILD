load("//hip_backend:embed.bzl", "embed")
load("//tools:cc.bzl", "library", "unit_test")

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
    visibility = [
        "//:jobs_and_above",
        "//hip_backend:__subpackages__",
    ],
    deps = [
        ":amd_worker",
        ":options",
        ":virtual_hsa",
        ":wire",
        "//base:process",
        "//hip_backend/calls",
        "//hip_backend/debugging:conventions",
        "//hip_backend/debugging:gdb",
        "//hip_backend/debugging:last_words",
        "//hip_backend/models:launch",
        "//hip_backend/runtimes",
        "//hip_backend/runtimes:loading",
        "//hip_backend/trace",
        "//hip_backend/virtual_gpu:architectures",
        "//hip_backend/virtual_gpu:control",
        "//model:policy",
        "@deps//:boost",
        "@deps//:fmt",
    ] + select({
        ":with_nvidia": [":nvidia_worker"],
        "//conditions:default": [],
    }),
)

library(
    name = "options",
    srcs = [],
    visibility = ["//hip_backend:__subpackages__"],
)

library(
    name = "wire",
    visibility = ["//hip_backend:__subpackages__"],
    deps = [
        "//base:error",
        "@deps//:boost",
    ],
)

unit_test(
    name = "wire_test",
    deps = [
        ":wire",
        "//base:error",
        "//hip_backend/trace",
    ],
)
