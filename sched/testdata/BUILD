exports_files(
    glob(["*.jsonl"]),
    visibility = ["//proptests/suites:__subpackages__"],
)
