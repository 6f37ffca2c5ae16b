load("//workflows:gate.bzl", "fenceline_gate")

package(default_visibility = ["//:jobs_and_above"])

exports_files(["rocm_upgrade.sh"])

# ./bazelw test //examples/gate holds the example scheduler to its baseline.
# ./bazelw run //examples/gate:gate.update accepts what it does now.
fenceline_gate(
    name = "gate",
    size = "small",
    baseline = "baseline.json",
    args = ["--cases=100"],
    data = ["//examples/exec:scheduler"],
    graphs = ["//examples/graphs:googlenet.dot"],
    policy = "exec:$(rootpath //examples/exec:scheduler)",
    shard_count = 2,
)
