#!/usr/bin/env bash
# ./bazelw run //tools:lint -- [--fix | --tidy] [FILE...]
# Checks the layout of C++, Bazel and Python files, and runs shellcheck, ruff and mypy. --fix rewrites the layout
# instead; --tidy runs clang-tidy instead. Without files, it takes all that git does not ignore.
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
python='\.py$'
nvidia_only='^hip_backend/api/nvidia\.cc$'
needs_hip_headers='^hip_backend/api/headers_check\.cc$'

# Takes files on standard input, and extra compiler flags as arguments.
tidy() {
  xargs -r -P "$(nproc)" -I{} clang-tidy --quiet {} -- -std=c++23 -I. -isystem "$FENCELINE_PREFIX/include" \
    --target=x86_64-conda-linux-gnu --sysroot="$FENCELINE_PREFIX/x86_64-conda-linux-gnu/sysroot" \
    -fno-caret-diagnostics "$@"
}

tidy_if_present() {
  if [[ -e $1 ]]; then tidy "${@:2}"; else sed "s|.*|SKIPPED: clang-tidy of &, which needs $1|"; fi
}

case $mode in
--check)
  files_matching "$cpp" | xargs -r clang-format --dry-run --Werror
  files_matching "$starlark" | xargs -r buildifier -mode=check -lint=warn -warnings=-native-sh-binary,-native-sh-test,-native-sh-library
  files_matching '\.(sh|sbatch)$|^bazelw$|^\.ci/run$' | xargs -r shellcheck --external-sources
  files_matching "$python" | xargs -r ruff format --quiet --no-cache --check
  files_matching "$python" | xargs -r ruff check --quiet --no-cache
  files_matching "$python" | xargs -r mypy --strict --no-error-summary --cache-dir=/dev/null
  ;;
--fix)
  files_matching "$cpp" | xargs -r clang-format -i
  files_matching "$starlark" | xargs -r buildifier
  files_matching "$python" | xargs -r ruff check --quiet --no-cache --fix-only
  files_matching "$python" | xargs -r ruff format --quiet --no-cache
  ;;
--tidy)
  files_matching '\.cc$' | { grep -Ev "$nvidia_only|$needs_hip_headers" || true; } | tidy
  # These two include headers that the pinned environment lacks.
  headers=${XDG_CACHE_HOME:-$HOME/.cache}/fenceline/runtimes/7.2.4/usr/include
  files_matching "$needs_hip_headers" | tidy_if_present "$headers/hip" -D__HIP_PLATFORM_AMD__ -idirafter "$headers"
  cuda=${CUDA_PATH:-/usr/local/cuda}/include hip=${HIP_PATH:-/usr}/include
  [[ -e $cuda/cuda.h ]] || hip=$cuda
  files_matching "$nvidia_only" |
    tidy_if_present "$hip/hip/nvidia_detail" -D__HIP_PLATFORM_NVIDIA__ -isystem "$cuda" -idirafter "$hip"
  ;;
*)
  echo "lint: unknown option $mode" >&2
  exit 2
  ;;
esac
