load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//:jobs_and_above"])

library(
    name = "names",
    deps = [
        "//formats:op_index",
        "//formats:text",
        "//model:finding",
        "@deps//:fmt",
    ],
)

library(
    name = "explanation",
    deps = [
        ":names",
        "//formats:text",
        "@deps//:fmt",
    ],
)

library(
    name = "text",
    visibility = ["//visibility:public"],
    deps = [
        ":explanation",
        "//formats:text",
        "//model:finding",
        "@deps//:fmt",
    ],
)

library(
    name = "json",
    visibility = ["//visibility:public"],
    deps = [
        ":explanation",
        "//formats:json_writer",
        "//model:finding",
    ],
)

library(
    name = "escape",
    deps = ["//formats:text"],
)

library(
    name = "table",
    deps = [
        ":escape",
        "//formats:text",
        "@deps//:fmt",
    ],
)

library(
    name = "page",
    deps = [
        ":escape",
        ":table",
        "@deps//:fmt",
    ],
)

library(
    name = "view",
    srcs = ["view.cc"] + glob(["view/*"]),
    visibility = ["//visibility:public"],
    deps = [
        ":escape",
        ":explanation",
        ":names",
        ":page",
        ":text",
        "//formats:overlap_rows",
        "//formats:palette",
        "//formats:text",
        "//model:checker",
        "//model:finding",
        "//model:segments",
        "//model:timing",
        "@deps//:fmt",
    ],
)

unit_test(
    name = "report_test",
    deps = [
        ":escape",
        ":json",
        ":page",
        ":table",
        ":text",
        "//formats:json_reader",
        "//formats:testing",
        "//model:checker",
        "//model:notation",
    ],
)
