# What the build needs. environment.lock.txt is what gets installed: run tools/relock.sh after an edit.
# A package without a version is the newest that solves.
channels: [conda-forge, nodefaults]
dependencies:
  # Bazel 9 no longer reads WORKSPACE, which users' workspaces depend on, and conda-forge's 8.7.0 does not install.
  - bazel=7.7.1
  - gxx=16
  # The oldest glibc that the program runs on. A newer one would shut out RHEL 8, which ROCm still supports.
  - sysroot_linux-64=2.28
  - benchmark
  - cli11
  # For libdw, which puts names and lines to the frames of a runtime that crashed.
  - elfutils
  - fmt
  - graphviz
  # RapidCheck's package holds GoogleTest at 1.17.
  - gmock
  - gtest
  # The newest that conda-forge has. It is the default runtime, so stored baselines name it.
  - hip-runtime-amd=6.3.3
  - libboost-devel
  - rapidcheck
  - simdjson
  # Compiles the GPU kernels, and lints. 22 is the newest release with clang-tools.
  - clang-22
  - clang-tools=22
  - lld=22
  - buildifier
  - mypy
  - patchelf
  - ruff
  - shellcheck
