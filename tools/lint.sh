#!/usr/bin/env bash
# ./bazelw run //tools:lint -- [--fix | --tidy] [FILE...]
# Checks the layout of C++ and Bazel files and runs shellcheck. --fix rewrites the layout instead;
# --tidy runs clang-tidy instead. Without files, it takes all that git does not ignore.
set -euo pipefail
cd "$BUILD_WORKSPACE_DIRECTORY"

mode=--check
if [[ ${1:-} == --* ]]; then
  mode=$1
  shift
fi
chosen=("$@")

files_matching() {
  git ls-files --cached --others --exclude-standard -- "${chosen[@]}" | { grep -E "$1" || true; } |
    while read -r file; do [[ ! -e $file ]] || echo "$file"; done
}
cpp='\.(cc|h|cl)$'
starlark='(^|/)(BUILD|WORKSPACE)$|\.bzl$'

case $mode in
--check)
  files_matching "$cpp" | xargs -r clang-format --dry-run --Werror
  files_matching "$starlark" | xargs -r buildifier -mode=check -lint=warn -warnings=-native-sh-binary,-native-sh-test,-native-sh-library
  files_matching '\.(sh|sbatch)$|^bazelw$|^\.ci/run$' | xargs -r shellcheck --external-sources
  ;;
--fix)
  files_matching "$cpp" | xargs -r clang-format -i
  files_matching "$starlark" | xargs -r buildifier
  ;;
--tidy)
  files_matching '\.cc$' | xargs -r -P "$(nproc)" -I{} clang-tidy --quiet {} -- -std=c++23 -I. \
    -isystem "$FENCELINE_PREFIX/include" --target=x86_64-conda-linux-gnu \
    --sysroot="$FENCELINE_PREFIX/x86_64-conda-linux-gnu/sysroot" -fno-caret-diagnostics
  ;;
*)
  echo "lint: unknown option $mode" >&2
  exit 2
  ;;
esac
