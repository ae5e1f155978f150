# What .ci/run and .ci/full share. Each defines its steps as step_NAME functions.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export BLOOMLAB_WERROR=ON

# sources PATTERN...: the checkout's files that match, ended by NULs.
sources() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}

# check_preset NAME CMAKE_ARGS...: configures, builds and tests a preset.
check_preset() {
  ./lab exec cmake --preset "$@"
  ./lab exec cmake --build --preset "$1"
  ./lab exec ctest --preset "$1" --parallel "$(nproc)"
}

# run_steps "ALL STEPS" [CHOSEN...]
run_steps() {
  local step start
  for step in "${@:2}"; do
    [[ " $1 " == *" $step "* ]] || { echo "No step '$step'. Choose from: $1" >&2 && exit 2; }
  done
  (($# == 1)) || shift
  for step in $*; do
    echo "=== $step"
    start=$SECONDS
    "step_${step//-/_}"
    echo "=== $step passed in $((SECONDS - start)) s"
  done
}
