load("//tools:cc.bzl", "library")

library(
    name = "baseline",
    deps = [
        ":outcome",
        "//model:notation",
        "//model:policy",
        "//proptests:generators",
        "@deps//:boost",
        "@deps//:fmt",
    ],
)

library(
    name = "gate",
    deps = [
        ":baseline",
        ":rules",
        "//base:threads",
        "//proptests:shrink",
        "//workflows:shard",
        "//workflows/policies:trial",
    ],
)

library(
    name = "job",
    deps = [
        ":gate",
        "//base:text",
        "//formats:read",
        "//workflows:shard_files",
        "//workflows/policies",
        "@deps//:fmt",
    ],
)

library(
    name = "outcome",
    deps = [
        "//formats/json",
        "//model:finding",
        "//model/timing:plain_schedule",
        "//model/timing:timeline",
        "//proptests:symptom",
        "@deps//:fmt",
    ],
)

library(
    name = "output",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":job",
        ":summary",
        "//base:text",
        "//formats/json",
        "//report:escape",
        "//report:json",
        "//report:names",
        "//report:page",
        "//workflows:example_text",
        "//workflows:shard_files",
        "@deps//:fmt",
    ],
)

library(
    name = "rules",
    deps = [
        ":outcome",
        "//base:invariant",
        "//proptests:generators",
    ],
)

library(
    name = "summary",
    deps = [
        ":job",
        "//base:text",
        "//report:names",
        "//workflows:example_text",
        "@deps//:fmt",
    ],
)
