sh_test(
    name = "local_test",
    srcs = ["local_test.sh"],
    args = ["$(rootpath //:fenceline)"],
    data = [
        "fuzz_shard.sbatch",
        "submit.sh",
        "//:fenceline",
    ],
    tags = [
        "local",
        "manual",
    ],
)
