load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//visibility:public"])

library(
    name = "random",
    srcs = [],
)

library(
    name = "graph",
    srcs = [
        "flatten.cc",
        "graph.cc",
        "graph_builder.cc",
    ],
    deps = [
        "//base:error",
        "//base:invariant",
        "@deps//:boost",
    ],
)

library(
    name = "boost_graph",
    srcs = [],
    deps = [
        ":graph",
        "@deps//:boost",
    ],
)

library(
    name = "segments",
    srcs = [],
    deps = [":graph"],
)

library(
    name = "schedule",
    deps = [":graph"],
)

library(
    name = "paths",
    deps = [
        ":graph",
        "//base:invariant",
    ],
)

library(
    name = "owed",
    deps = [
        ":graph",
        ":paths",
    ],
)

library(
    name = "finding",
    deps = [":schedule"],
)

library(
    name = "lifetimes",
    deps = [
        ":finding",
        ":owed",
    ],
)

library(
    name = "node_order",
    deps = [":schedule"],
)

library(
    name = "checker",
    srcs = [
        "checker.cc",
        "masked_faults.cc",
    ],
    hdrs = [
        "checker.h",
        "masked_faults.h",
    ],
    deps = [
        ":finding",
        ":lifetimes",
        ":node_order",
        "//base:invariant",
        "//model/checking",
        "//model/timing",
        "//model/timing:bounds",
        "//model/timing:timeline",
        "@deps//:fmt",
    ],
)

library(
    name = "simulator",
    deps = [
        ":finding",
        ":node_order",
        ":random",
        "//model/simulation",
    ],
)

library(
    name = "policy",
    srcs = [],
    deps = [
        ":finding",
        "//model/timing",
    ],
)

library(
    name = "backend",
    deps = [
        ":finding",
        ":simulator",
    ],
)

library(
    name = "notation",
    deps = [
        ":finding",
        "@deps//:fmt",
    ],
)

library(
    name = "testing",
    testonly = True,
    srcs = [],
    visibility = [
        ":__subpackages__",
        "//proptests/suites/model:__pkg__",
    ],
    deps = [
        ":backend",
        ":checker",
        ":notation",
        ":simulator",
        "@deps//:gtest",
    ],
)

unit_test(
    name = "backend_test",
    deps = [
        ":backend",
        ":testing",
    ],
)

unit_test(
    name = "checker_test",
    deps = [
        ":backend",
        ":checker",
        ":testing",
        "//model/timing:timeline",
    ],
)

unit_test(
    name = "explanation_test",
    deps = [":testing"],
)

unit_test(
    name = "graph_test",
    deps = [
        ":graph",
        ":notation",
        ":segments",
    ],
)

unit_test(
    name = "known_faults_test",
    deps = [
        ":backend",
        ":checker",
        ":notation",
        ":simulator",
        ":testing",
    ],
)

unit_test(
    name = "limits_test",
    deps = [":testing"],
)

unit_test(
    name = "masked_faults_test",
    deps = [
        ":checker",
        ":testing",
    ],
)

unit_test(
    name = "owed_test",
    deps = [
        ":lifetimes",
        ":owed",
        ":paths",
        ":random",
        ":testing",
    ],
)

unit_test(
    name = "random_test",
    deps = [":random"],
)

unit_test(
    name = "report_test",
    deps = [
        ":testing",
        "//model/timing:timeline",
    ],
)

unit_test(
    name = "schedule_test",
    deps = [
        ":schedule",
        ":testing",
    ],
)

unit_test(
    name = "simulator_test",
    deps = [
        ":simulator",
        ":testing",
    ],
)

unit_test(
    name = "verdict_test",
    deps = [":testing"],
)
