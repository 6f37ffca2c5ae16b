load("//tools:cc.bzl", "library")

library(
    name = "op_index",
    visibility = ["//:above_formats"],
    deps = ["//model:schedule"],
)

library(
    name = "overlap_rows",
    visibility = ["//:above_formats"],
    deps = [
        ":op_index",
        "//model/timing:timeline",
    ],
)

library(
    name = "palette",
    srcs = [],
    visibility = ["//:above_formats"],
)
