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

[
    unit_test(
        name = name,
        deps = [
            ":backend",
            ":checker",
            ":graph",
            ":notation",
            ":simulator",
            "//model/timing:timeline",
        ],
    )
    for name in [
        "checker_test",
        "graph_test",
        "known_faults_test",
    ]
]
