load("//tools:cc.bzl", "library")

library(
    name = "compare",
    deps = [
        "//base:threads",
        "//hip_backend/gpu",
        "//model/timing:bounds",
        "//proptests:judge",
        "//proptests:symptom",
        "//workflows/policies",
    ],
)

library(
    name = "output",
    visibility = ["//:jobs_and_above"],
    deps = [
        ":compare",
        "//formats/json:writer",
        "//report:page",
        "//workflows:example_text",
        "@deps//:fmt",
    ],
)
