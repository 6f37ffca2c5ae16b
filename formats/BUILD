load("//tools:cc.bzl", "library")

package(default_visibility = ["//:above_formats"])

library(
    name = "limits",
    srcs = [],
)

library(
    name = "text",
    deps = ["@deps//:fmt"],
)

library(
    name = "file",
    visibility = ["//visibility:public"],
    deps = [
        ":limits",
        ":text",
        "//model:error",
        "@deps//:fmt",
    ],
)

library(
    name = "json_reader",
    srcs = [
        "json_reader.cc",
        "json_syntax.cc",
        "json_syntax.h",
    ],
    deps = [
        ":file",
        ":limits",
        ":text",
        "@deps//:fmt",
        "@deps//:simdjson",
    ],
)

library(
    name = "json_writer",
    deps = [":text"],
)

library(
    name = "document",
    srcs = [],
    deps = ["//model:schedule"],
)

library(
    name = "node_rules",
    deps = [
        ":text",
        "//model:graph",
        "@deps//:boost",
        "@deps//:fmt",
    ],
)

library(
    name = "child_runs",
    deps = ["//model:schedule"],
)

# Free of libcgraph.
library(
    name = "json",
    srcs = [
        "json_in.cc",
        "json_out.cc",
        "ops_reader.cc",
        "ops_reader.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":child_runs",
        ":document",
        ":json_reader",
        ":json_writer",
        ":limits",
        ":node_rules",
        ":text",
        "//model:timing",
        "@deps//:fmt",
    ],
)

library(
    name = "read",
    visibility = ["//visibility:public"],
    deps = [
        ":document",
        ":file",
        ":json",
        ":text",
    ],
)
