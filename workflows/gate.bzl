"""`fenceline gate` as a Bazel test."""

def _quoted(word):
    return "'" + word.replace("'", "'\\''") + "'"

def fenceline_gate(name, policy, baseline, graphs = [], args = [], data = [], shard_count = 4, **kwargs):
    """A sharded test that fails when `policy` regresses from `baseline`, and NAME.update, which rewrites that file.

    Args:
      name: The test's name.
      policy: As for `--policy`. `$(rootpath LABEL)` names a program or library listed in `data`.
      baseline: The baseline file. To start one, create it empty and run NAME.update.
      graphs: Your own graph files, gated beside the seeded ones.
      args: More options for `fenceline gate`, one word each.
      data: What the policy needs at run time.
      shard_count: Bazel runs the shards in parallel, on remote workers if it has them.
      **kwargs: Passed to the test, such as `size` and `tags`.
    """
    fenceline = Label("//:fenceline")
    words = ["$(rootpath %s)" % fenceline, "gate", "--policy", policy, "--baseline", "$(rootpath %s)" % baseline]
    common = {
        "data": [fenceline, baseline] + graphs + data,
        "srcs": [Label("//workflows:gate_test.sh")],
    }
    words = [_quoted(word) for word in words + args] + ["$(rootpaths %s)" % graph for graph in graphs]
    native.sh_test(name = name, args = words, shard_count = shard_count, **(common | kwargs))
    native.sh_binary(name = name + ".update", args = words + ["--update"], testonly = True, **common)
