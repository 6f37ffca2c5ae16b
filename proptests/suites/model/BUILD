load("//tools:cc.bzl", "unit_test")

unit_test(
    name = "judges_test",
    env = {"RC_PARAMS": "seed=1 max_success=3000"},
    deps = [
        "//model:backend",
        "//model:checker",
        "//model:notation",
        "//model:simulator",
        "//model:testing",
        "//proptests:rapidcheck",
        "@deps//:rapidcheck",
    ],
)
