# What the build needs. environment.lock.txt is what gets installed: run tools/relock.sh after an edit.
channels: [conda-forge, nodefaults]
dependencies:
  - bazel=7.7.1
  - gxx=14
  - sysroot_linux-64=2.28
  - benchmark
  - cli11
  - fmt
  - gmock
  - graphviz
  - gtest
  - hip-runtime-amd=6.3.3
  - libboost-devel
  - rapidcheck
  - simdjson
  # Compiles the GPU kernels, and lints.
  - clang-22
  - clang-tools=22
  - lld=22
  - buildifier
  - patchelf
  - shellcheck
