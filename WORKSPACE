workspace(name = "fenceline")

load("//tools:deps.bzl", "fenceline_workspace")

fenceline_workspace()
