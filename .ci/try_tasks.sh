#!/usr/bin/env bash
# Tries each task of ./run on the build that `./run test` has left. What would take too long, or
# needs ParaView or the peers, meets the programs in stand-ins/.
# usage: try_tasks.sh [TASK...]
set -euo pipefail
cd "$(dirname "$0")/.."

readonly root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Puts these stand-ins first on the path.
stand_in() {
  local folder name
  folder=$(mktemp -d -p "$scratch")
  for name in "$@"; do ln -s "$root/.ci/stand-ins/$name" "$folder/"; done
  PATH=$folder:$PATH
}

# expect WORDS COMMAND...
expect() {
  "${@:2}" | tee "$scratch/output"
  grep -qF "$1" "$scratch/output" || { echo "${*:2} does not say: $1" >&2; exit 1; }
}

try_demo() {
  rm -rf build/demo
  ./run demo
  ls build/demo/{insertion.pvd,ground.vtu,nodes.csv}
}

try_pictures() {
  stand_in pvpython xvfb-run
  DISPLAY='' expect "ParaView has its files" ./run pictures
}

# The real clang-tidy has run in `./run test`.
try_lint() {
  stand_in clang-tidy
  expect "The linters pass" ./run lint
}

# Has pip's builds copy the objects under these BUILD:FOLDER, and compile the others unoptimised.
reuse() {
  local launchers=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER="$root/.ci/stand-ins/reuse-object")
  export REUSE="$*" CMAKE_ARGS="${launchers[*]}" CXXFLAGS=-O0 SKBUILD_CMAKE_BUILD_TYPE=None
}

# In a copy, so that no later wheel is made of these objects.
try_wheel() {
  mkdir "$scratch/wheel"
  git ls-files -z | xargs -0 cp --parents -t "$scratch/wheel"
  reuse "$root/build:"{kernels,engine,io,apps}
  grep -q '\.cu"' build/compile_commands.json || export TETREFINE_CUDA=OFF
  expect "The wheel works" "$scratch/wheel/run" wheel
}

# FetchContent compiles the engine again, and pip the rest, with the libraries that it brings.
try_package() {
  reuse "$root/build:"{kernels,engine/CMakeFiles} "$scratch/wheel/build-wheel:bindings/python"
  TETREFINE_CUDA=OFF expect "The packages work" ./run package
}

try_consumers() { echo "Skipped, since it downloads over 1 GB."; }

# In another folder, so that no stand-in stays among the real peers.
try_compare() {
  stand_in micromamba cmake time-gmsh
  mkdir "$scratch/checkout"
  ln -s "$root"/{run,apps,CMakeLists.txt} "$scratch/checkout/"
  FINISHED_BUILD=$root/build expect "| Gmsh stand-in" \
    "$scratch/checkout/run" compare uniform --threads 1 --repeats 1 --scale 1e-5
  FINISHED_BUILD=$root/build expect "| refine |" \
    "$scratch/checkout/run" compare adapt --repeats 1 --scale 2e-3
}

tasks=("$@")
((${#tasks[@]})) || mapfile -t tasks < <(sed -n 's/^task_\(.*\)() {$/\1/p' run | grep -vx test)
((${#tasks[@]})) || { echo "./run seems to have no tasks" >&2; exit 1; }
for task in "${tasks[@]}"; do
  declare -F "try_$task" >/dev/null || { echo "$0 has no try_$task for ./run $task" >&2; exit 1; }
  printf '\n==== ./run %s\n' "$task"
  ("try_$task")
done
printf '\nThese tasks work: %s\n' "${tasks[*]}"
