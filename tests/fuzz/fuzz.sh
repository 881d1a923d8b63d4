#!/bin/bash
# Fuzzes the parsers with libFuzzer, under ASan and UBSan. Needs clang and libclang-rt-dev.
#
#   tests/fuzz/fuzz.sh [SECONDS [TARGET...]]     by default 600 seconds for each target
#
# Logs, the sanitizers' reports, corpora and findings go to build-fuzz/, and a line for each run
# to its results.tsv.
# Shrink a finding with the fuzzer's -minimize_crash=1, and keep it in findings/TARGET/.
# Exodus and CGNS are read in a child, which also leaves the inputs that only crash their libraries.
# FUZZER names a fuzzer that is already built.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "$here/../..")/build-fuzz
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(ls "$here/seeds")

build_fuzzer() {
  local flags=(-O1 -gline-tables-only '-fsanitize=address,undefined' -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  cmake -S "$here/../.." -B "$build" -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Fuzz \
    -DCMAKE_CXX_FLAGS="${flags[*]}" -DTETREFINE_CUDA=OFF -DTETREFINE_MPI=OFF -DTETREFINE_UNITY=ON -DTETREFINE_FUZZ=ON
  cmake --build "$build" --target fuzzer fuzz-seeds
  "$build/fuzz-seeds" "$build/corpus"
}

# The last number that follows the label in the log.
figure() { grep -aoP "$1 *\K[0-9]+" "$2" | tail -1; }

# In a child, a library may crash in its own code and memory, which comes from malloc. It is our
# fault if it touches our memory, or if the innermost frame that is either's is ours.
is_our_fault() {
  grep -qE 'operator new|stack-buffer' "$1" ||
    [[ $(grep -m1 -E " ${build%/*}/[a-z]+/|/lib(vtk|netcdf|hdf5)" "$1") == *" ${build%/*}/"* ]]
}

fuzz() {
  local target=$1 log=$build/$1.log verdict=clean times TIMEFORMAT=$'%0R\t%0U\t%0S'
  local corpora=("$build/corpus/$target") reports=$build/reports/$target
  local limits=(-max_len=8192 -timeout=5 -malloc_limit_mb=128) asan=log_path=$reports/process
  mkdir -p "$build/corpus/$target" "$build/findings/$target"
  for kept in "$here"/{seeds,findings}/"$target"; do [[ ! -d $kept ]] || corpora+=("$kept"); done
  # abaqus_deck also has the words of abaqus.
  for words in common "${target%_*}" "$target"; do
    [[ ! -f $here/dictionaries/$words.dict ]] || cat "$here/dictionaries/$words.dict"
  done | sort -u >"$build/$target.dict"
  if [[ $target == exodus || $target == cgns ]]; then
    # A child has its own limits of time and memory. A smaller heap makes it quicker to start.
    limits=(-max_len=32768 -timeout=20 -malloc_limit_mb=1000000)
    asan+=:allocator_may_return_null=1:quarantine_size_mb=8
  fi
  rm -rf "$reports" && mkdir -p "$reports"
  times=$({ time TETREFINE_FUZZ_TARGET=$target ASAN_OPTIONS=$asan \
    "${FUZZER:-$build/fuzzer}" "${corpora[@]}" "${limits[@]}" -len_control=100 \
    -dict="$build/$target.dict" -max_total_time="$seconds" \
    -print_final_stats=1 -artifact_prefix="$build/findings/$target/" \
    >"$log" 2>&1; } 2>&1) || verdict=finding
  for report in "$reports"/*; do
    if [[ -f $report ]] && is_our_fault "$report"; then echo "$report" && verdict=finding; fi
  done
  printf '%s\t%s\t%s\t%s\t%s\n' "$target" "$times" "$(figure executed_units: "$log")" \
    "$(figure cov: "$log")" $verdict | tee -a "$build/results.tsv"
  [[ $verdict == clean ]]
}

[[ -n ${FUZZER:-} ]] || build_fuzzer
[[ -f $build/results.tsv ]] ||
  printf 'target\tseconds\tuser\tsystem\texecutions\tedges\tverdict\n' >"$build/results.tsv"
export UBSAN_OPTIONS=print_stacktrace=1
status=0
for target in "${targets[@]}"; do fuzz "$target" || status=1; done
exit $status
