load("//tools:cc.bzl", "library", "unit_test")

library(
    name = "limits",
    visibility = ["//formats:__subpackages__"],
    deps = ["@deps//:fmt"],
)

library(
    name = "document",
    srcs = [],
    visibility = ["//:above_formats"],
    deps = ["//model:schedule"],
)

library(
    name = "node_rules",
    visibility = ["//formats:__subpackages__"],
    deps = [
        ":limits",
        "//base:text",
        "//model:graph",
        "@deps//:boost",
        "@deps//:fmt",
    ],
)

library(
    name = "read",
    visibility = ["//visibility:public"],
    deps = [
        ":document",
        "//base:file",
        "//base:text",
        "//formats/dot",
        "//formats/importers:dagbench",
        "//formats/importers:torch_trace",
        "//formats/json",
    ],
)

library(
    name = "convert",
    visibility = ["//visibility:public"],
    deps = [
        ":document",
        "//base:text",
        "//formats/dot",
        "//formats/exporters:hip_program",
        "//formats/exporters:perfetto",
        "//formats/exporters:promela",
        "//formats/json",
        "//model/timing",
        "@deps//:fmt",
    ],
)

filegroup(
    name = "testdata",
    testonly = True,
    srcs = glob([
        "testdata/*.dot",
        "testdata/*.json",
    ]),
    visibility = ["//proptests/suites:__subpackages__"],
)

library(
    name = "testing",
    testonly = True,
    srcs = [],
    visibility = ["//:above_formats"],
    deps = [":read"],
)

unit_test(
    name = "read_test",
    data = [":testdata"],
    deps = [
        ":limits",
        ":read",
        ":testing",
        "//formats/dot",
        "//formats/json",
        "//model:checker",
        "//model:notation",
    ],
)

unit_test(
    name = "write_test",
    deps = [
        ":convert",
        ":limits",
        "//formats/exporters:hip_program",
        "//formats/exporters:perfetto",
        "//formats/exporters:promela",
        "//formats/json:reader",
        "//model:notation",
    ],
)
