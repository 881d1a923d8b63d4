#!/usr/bin/env bash
# Builds and runs the programs in consumer/, outside the checkout, by each route to tetrefine.
set -euo pipefail

usage() {
  cat <<'END'
usage: check.sh BUILD [ROUTE...]   BUILD is a finished build; the default is every route
  installed  cmake --install into a prefix, which is then moved
  archive    CPack's archive, unpacked; also a caller with CUDA code, if BUILD has that back end
  fetched    FetchContent of the last commit, which compiles the engine again, for the back ends
             of BUILD or those of TETREFINE_CUDA in the environment
END
}

fail() { printf 'check.sh: %s\n' "$*" >&2; exit 1; }

[[ -f ${1-}/CMakeCache.txt ]] || { usage >&2; exit 2; }
build=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$here/consumer" "$scratch/"

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# Options that make as if the packages were not installed.
without() { printf -- '-DCMAKE_DISABLE_FIND_PACKAGE_%s=ON ' "$@"; }

# consume NAME LANGUAGES PROGRAMS OPTION...
consume() {
  local folder=$scratch/$1
  printf '\n== %s\n' "$1"
  cmake -S "$scratch/consumer" -B "$folder" -G "$(cached CMAKE_GENERATOR)" --no-warn-unused-cli \
    -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" -DLANGUAGES="$2" -DPROGRAMS="$3" "${@:4}"
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-2}"
  ctest --test-dir "$folder" --output-on-failure --no-tests=error
}

# check_prefix NAME PREFIX
check_prefix() {
  local name=$1 prefix=$2 programs=arrays.cpp options
  read -ra options <<<"$(without VTK fmt nlohmann_json Eigen3 TBB CUDAToolkit)"
  options+=(-DCMAKE_PREFIX_PATH="$prefix")

  if grep -rlF -e "$build" -e "$(cached CMAKE_HOME_DIRECTORY)" --include='*.cmake' "$prefix"; then
    fail "the package points back at the build or the sources"
  fi
  if ldd "$prefix"/lib*/libtetrefine_engine.so | grep -E 'lib(cuda|vtk|fmt)'; then
    fail "the engine needs a library that it should not"
  fi

  [[ -f $prefix/include/tetrefine/io.hpp ]] && programs+=';files.cpp'
  [[ -f $prefix/include/tetrefine/job.hpp ]] && programs+=';job.cpp'
  [[ $(cached TETREFINE_VTK) == ON ]] && export FORMAT=vtu
  consume "$name-c++" CXX "$programs" "${options[@]}"

  if [[ $(cached TETREFINE_MPI) == ON ]]; then
    HWLOC_COMPONENTS=-gl OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self \
      consume "$name-mpi" CXX ranks.cpp "${options[@]}" -DCOMPONENTS=mpi
  fi
  if [[ $(cached TETREFINE_C) == ON ]]; then
    consume "$name-c" C arrays.c "${options[@]}"
    if nm -D --defined-only "$prefix"/lib*/libtetrefine_c.so | grep -v ' tetrefine_'; then
      fail "the C library exports more than its API"
    fi
  fi
  if [[ -f $build/refine ]]; then "$prefix/bin/refine" --version; fi
}

route_installed() {
  cmake --install "$build" --prefix "$scratch/first" >/dev/null
  mv "$scratch/first" "$scratch/moved"
  check_prefix installed "$scratch/moved"
}

route_archive() {
  local prefix=$scratch/unpacked runtime
  cpack --config "$build/CPackConfig.cmake" -B "$scratch/cpack"
  mkdir "$prefix"
  tar -xzf "$scratch"/cpack/*.tar.gz -C "$prefix" --strip-components=1
  check_prefix archive "$prefix"

  if [[ -z $(cached CUDA_cudart_LIBRARY) ]]; then
    echo "The build has no CUDA back end, so the caller with CUDA code is skipped."
    return
  fi
  for runtime in Static Shared; do
    consume "archive-cuda-$runtime" 'CXX;CUDA' kernel.cu -DCMAKE_PREFIX_PATH="$prefix" \
      -DCMAKE_CUDA_COMPILER="$(cached CMAKE_CUDA_COMPILER)" -DCMAKE_CUDA_RUNTIME_LIBRARY=$runtime
  done
}

route_fetched() {
  local root options
  root=$(git -C "$here" rev-parse --show-toplevel)
  read -ra options <<<"$(without VTK fmt Eigen3)"
  consume fetched 'C;CXX' 'arrays.c;arrays.cpp' "${options[@]}" -DORIGIN="file://$root" \
    -DTETREFINE_UNITY=ON -DCOMMIT="$(git -C "$root" rev-parse HEAD)" \
    -DTETREFINE_CUDA="${TETREFINE_CUDA:-$(cached TETREFINE_CUDA)}"
}

routes=("${@:2}")
((${#routes[@]})) || routes=(installed archive fetched)
for route in "${routes[@]}"; do
  [[ $(type -t "route_$route") == function ]] || { usage >&2; exit 2; }
  "route_$route"
done
printf '\nThese routes work: %s\n' "${routes[*]}"
