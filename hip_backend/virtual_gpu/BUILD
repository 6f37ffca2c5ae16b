load("//tools:cc.bzl", "binary", "library")

package(default_visibility = ["//hip_backend:__subpackages__"])

library(
    name = "control",
    srcs = [],
    deps = ["//hip_backend/trace"],
)

library(
    name = "architectures",
    srcs = [],
    visibility = [
        "//:jobs_and_above",
        "//hip_backend:__subpackages__",
    ],
)

# Once it is loaded, its SONAME satisfies libamdhip64, whose run path would find the real library.
binary(
    name = "libhsa-runtime64.so",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "architectures.h",
            "control.h",
        ],
    ),
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libhsa-runtime64.so.1,--gc-sections,--strip-debug",
        "-l:libstdc++.a",
    ],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [
        ":architectures",
        ":control",
        "@deps//:hsa_headers",
    ],
)
