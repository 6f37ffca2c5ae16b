load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//:jobs_and_above"])

library(
    name = "names",
    deps = [
        "//base:text",
        "//formats/drawing:op_index",
        "//model:finding",
        "@deps//:fmt",
    ],
)

library(
    name = "explanation",
    deps = [
        ":names",
        "//base:text",
        "@deps//:fmt",
    ],
)

library(
    name = "text",
    visibility = ["//visibility:public"],
    deps = [
        ":explanation",
        "//base:text",
        "//model:finding",
        "@deps//:fmt",
    ],
)

library(
    name = "json",
    visibility = ["//visibility:public"],
    deps = [
        ":explanation",
        "//formats/json:writer",
        "//model:finding",
    ],
)

library(
    name = "escape",
    deps = ["//base:text"],
)

library(
    name = "table",
    deps = [
        ":escape",
        "//base:text",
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
        "//base:text",
        "//formats/drawing:overlap_rows",
        "//formats/drawing:palette",
        "//model:finding",
        "//model:segments",
        "//model/timing",
        "//model/timing:timeline",
        "@deps//:boost",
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
        "//formats:testing",
        "//formats/json:reader",
        "//model:checker",
        "//model:notation",
    ],
)
