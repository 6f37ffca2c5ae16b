load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//:above_formats"])

library(
    name = "limits",
    deps = ["@deps//:fmt"],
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
        ":limits",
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
        ":json_edges",
        ":json_reader",
        ":json_writer",
        ":limits",
        ":node_rules",
        ":text",
        "//model:policy",
        "@deps//:fmt",
    ],
)

library(
    name = "json_edges",
    srcs = [],
    deps = [
        ":json_reader",
        ":node_rules",
        ":text",
    ],
)

library(
    name = "palette",
    srcs = [],
)

library(
    name = "op_index",
    deps = ["//model:schedule"],
)

library(
    name = "dot",
    srcs = glob(["dot/*"]),
    visibility = ["//visibility:public"],
    deps = [
        ":document",
        ":file",
        ":json_reader",
        ":json_writer",
        ":limits",
        ":node_rules",
        ":op_index",
        ":palette",
        ":text",
        "@deps//:cgraph",
        "@deps//:fmt",
    ],
)

library(
    name = "dagbench",
    deps = [
        ":document",
        ":json_edges",
        ":json_reader",
        ":limits",
    ],
)

library(
    name = "torch_trace",
    deps = [
        ":document",
        ":json_reader",
        ":limits",
        ":text",
        "//model:checker",
        "@deps//:fmt",
    ],
)

library(
    name = "read",
    visibility = ["//visibility:public"],
    deps = [
        ":dagbench",
        ":document",
        ":dot",
        ":file",
        ":json",
        ":text",
        ":torch_trace",
    ],
)

library(
    name = "promela",
    deps = [
        ":limits",
        ":op_index",
        "//model:owed",
        "//model:schedule",
        "@deps//:fmt",
    ],
)

library(
    name = "perfetto",
    deps = [
        ":json_writer",
        ":op_index",
        ":overlap_rows",
        "//model:checker",
        "//model:timing",
    ],
)

library(
    name = "hip_program",
    srcs = [
        "hip_program.cc",
        "hip_program_text.h",
    ],
    deps = [
        ":op_index",
        ":text",
        "//model:owed",
        "//model:schedule",
        "@deps//:fmt",
    ],
)

library(
    name = "convert",
    visibility = ["//visibility:public"],
    deps = [
        ":document",
        ":dot",
        ":hip_program",
        ":json",
        ":perfetto",
        ":promela",
        ":text",
        "//model:timing",
        "@deps//:fmt",
    ],
)

library(
    name = "overlap_rows",
    deps = [
        ":op_index",
        "//model:checker",
    ],
)

filegroup(
    name = "testdata",
    testonly = True,
    srcs = glob([
        "testdata/*.dot",
        "testdata/*.json",
    ]),
)

library(
    name = "testing",
    testonly = True,
    srcs = [],
    deps = [":read"],
)

unit_test(
    name = "json_test",
    deps = [
        ":json",
        ":testing",
        "//model:notation",
    ],
)

unit_test(
    name = "read_test",
    data = [":testdata"],
    deps = [
        ":dot",
        ":json",
        ":limits",
        ":read",
        ":testing",
        "//model:checker",
        "//model:notation",
    ],
)

unit_test(
    name = "write_test",
    deps = [
        ":convert",
        ":hip_program",
        ":json_reader",
        ":limits",
        ":perfetto",
        ":promela",
        "//model:notation",
    ],
)
