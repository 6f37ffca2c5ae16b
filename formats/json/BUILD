load("//tools:cc.bzl", "library", "unit_test")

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
        ":edges",
        ":reader",
        ":writer",
        "//base:text",
        "//formats:document",
        "//formats:limits",
        "//formats:node_rules",
        "//model:policy",
        "//model:schedule",
        "//model/timing",
        "@deps//:fmt",
    ],
)

unit_test(
    name = "json_test",
    deps = [
        ":json",
        "//formats:testing",
        "//model:notation",
    ],
)

library(
    name = "child_runs",
    deps = ["//model:schedule"],
)

library(
    name = "edges",
    srcs = [],
    visibility = ["//formats:__subpackages__"],
    deps = [
        ":reader",
        "//base:text",
        "//formats:node_rules",
    ],
)

library(
    name = "places",
    deps = [
        "//base:file",
        "//base:text",
        "//formats:limits",
        "@deps//:boost_json",
        "@deps//:fmt",
    ],
)

library(
    name = "reader",
    visibility = ["//:above_formats"],
    deps = [
        ":places",
        "//base:file",
        "//base:text",
        "//formats:limits",
        "@deps//:fmt",
        "@deps//:simdjson",
    ],
)

library(
    name = "writer",
    visibility = ["//:above_formats"],
    deps = [
        "//base:text",
        "@deps//:boost_json",
    ],
)
