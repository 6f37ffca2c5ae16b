load("//tools:cc.bzl", "library")

library(
    name = "check",
    visibility = ["//:jobs_and_above"],
    deps = [
        "//base:invariant",
        "//formats:document",
        "//model:finding",
        "//proptests:judge",
        "//workflows/policies",
    ],
)
