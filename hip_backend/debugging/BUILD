load("//tools:cc.bzl", "library")

package(default_visibility = ["//hip_backend:__subpackages__"])

library(
    name = "conventions",
    srcs = [],
)

library(
    name = "symbolizer",
    deps = [
        "@deps//:boost",
        "@deps//:fmt",
        "@deps//:libdw",
    ],
)

library(
    name = "last_words",
    deps = [
        ":conventions",
        ":symbolizer",
        "//hip_backend/virtual_gpu:control",
        "@deps//:fmt",
    ],
)

library(
    name = "gdb",
    deps = [
        ":conventions",
        "//base:file",
        "//base:process",
        "@deps//:boost",
        "@deps//:fmt",
    ],
)
