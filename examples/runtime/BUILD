exports_files(
    ["test_my_runtime.sh"],
    visibility = ["//:jobs_and_above"],
)
