exports_files(
    glob(["*.jsonl"]),
    visibility = ["//proptests/suites:__subpackages__"],
)

filegroup(
    name = "held_out",
    srcs = glob(["*.dot"]),
    visibility = ["//proptests/suites:__subpackages__"],
)
