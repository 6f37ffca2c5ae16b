#!/usr/bin/env bash
# ./bazelw run //:release [-- FOLDER]
# Writes fenceline-VERSION-linux-x86_64.tar.gz, which runs wherever it is unpacked. It holds no HIP runtime: the program
# fetches the pinned one on first use, or takes one by --runtime.
set -euo pipefail
program=$(readlink -f "$1")
cd "$BUILD_WORKING_DIRECTORY"
destination=${2:-.}
name=fenceline-$("$program" --version | awk '{print $NF}')-linux-x86_64
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/$name

install -D -s --strip-program="$FENCELINE_PREFIX/bin/x86_64-conda-linux-gnu-strip" "$program" "$root/bin/fenceline"
# shellcheck disable=SC2016  # $ORIGIN is for the dynamic loader.
run_path='$ORIGIN/../lib'
patchelf --set-rpath "$run_path" "$root/bin/fenceline"
ldd "$program" | awk -v prefix="$FENCELINE_PREFIX/" 'index($3, prefix) == 1 {print $1, $3}' | while read -r soname path; do
  install -D -s --strip-program="$FENCELINE_PREFIX/bin/x86_64-conda-linux-gnu-strip" "$path" "$root/lib/$soname"
  patchelf --set-rpath "$run_path" "$root/lib/$soname"
done
git -C "$BUILD_WORKSPACE_DIRECTORY" ls-files -z README.md CHANGELOG.md docs examples/graphs |
  tar -C "$BUILD_WORKSPACE_DIRECTORY" --null -T - -c | tar -C "$root" -x

mkdir -p "$destination"
tar -C "$scratch" -czf "$destination/$name.tar.gz.partial" "$name"
mv "$destination/$name.tar.gz.partial" "$destination/$name.tar.gz"
readlink -f "$destination/$name.tar.gz"
