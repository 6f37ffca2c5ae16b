load("//tools:cc.bzl", "library", "unit_test")

package(default_visibility = ["//visibility:public"])

library(
    name = "error",
    srcs = [],
)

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
        ":error",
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
    name = "hip_nodes",
    deps = [":graph"],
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
    deps = [":graph"],
)

library(
    name = "owed",
    deps = [":paths"],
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
    name = "timing",
    srcs = [],
    deps = [":schedule"],
)

library(
    name = "bounds",
    deps = [
        ":owed",
        ":timing",
    ],
)

library(
    name = "checker",
    srcs = [
        "checker.cc",
        "masked_faults.cc",
        "timeline.cc",
    ] + glob(["checking/*"]),
    hdrs = [
        "checker.h",
        "masked_faults.h",
        "timeline.h",
    ],
    deps = [
        ":bounds",
        ":finding",
        ":lifetimes",
        ":node_order",
        ":owed",
        ":timing",
        "@deps//:boost",
        "@deps//:fmt",
    ],
)

library(
    name = "plain_schedule",
    deps = [
        ":owed",
        ":timing",
    ],
)

library(
    name = "simulator",
    srcs = ["simulator.cc"] + glob(["simulation/*"]),
    deps = [
        ":finding",
        ":node_order",
        ":random",
        "@deps//:boost",
    ],
)

library(
    name = "policy",
    srcs = [],
    deps = [
        ":finding",
        ":timing",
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
        srcs = [
            name + ".cc",
            "schedules_test.h",
        ],
        deps = [
            ":backend",
            ":checker",
            ":hip_nodes",
            ":notation",
            ":plain_schedule",
            ":segments",
        ],
    )
    for name in [
        "backend_test",
        "bounds_test",
        "checker_test",
        "explanation_test",
        "graph_test",
        "hip_nodes_test",
        "known_faults_test",
        "limits_test",
        "masked_faults_test",
        "owed_test",
        "plain_schedule_test",
        "random_test",
        "report_test",
        "schedule_test",
        "simulator_test",
        "verdict_test",
    ]
]
