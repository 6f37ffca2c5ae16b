load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "scheduler_test",
    size = "small",
    srcs = ["scheduler_test.cc"],
    deps = [
        "@deps//:gtest",
        "@deps//:rapidcheck",
        "@fenceline//proptests:property",
    ],
)
