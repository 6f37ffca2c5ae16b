load("//tools:cc.bzl", "library")

library(
    name = "hip_program",
    srcs = [
        "hip_program.cc",
    ],
    hdrs = [
        "hip_program.h",
        "hip_program_text.h",
    ],
    visibility = ["//:above_formats"],
    deps = [
        "//base:text",
        "//formats/drawing:op_index",
        "//model:owed",
        "//model:schedule",
        "@deps//:fmt",
    ],
)

library(
    name = "perfetto",
    visibility = ["//formats:__subpackages__"],
    deps = [
        "//formats/drawing:overlap_rows",
        "//formats/json:writer",
        "//model/timing",
        "//model/timing:timeline",
    ],
)

library(
    name = "promela",
    visibility = ["//:above_formats"],
    deps = [
        "//formats:limits",
        "//formats/drawing:op_index",
        "//model:owed",
        "//model:schedule",
        "@deps//:fmt",
    ],
)
