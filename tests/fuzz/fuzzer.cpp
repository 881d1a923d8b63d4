// The entry points for libFuzzer. TETREFINE_FUZZ_TARGET names the target.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <functional>
#include <random>
#include <span>

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>

#include "tests/fuzz/targets.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer and the linker choose these names.
extern "C" std::uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);
extern "C" [[noreturn]] void __real__exit(int status);

namespace {

const std::string_view target = [] {
  const char* name = std::getenv("TETREFINE_FUZZ_TARGET");
  tetrefine::fuzz::require(name != nullptr, "TETREFINE_FUZZ_TARGET is set");
  return name;
}();

/// A child process reads these, through a library that finds its data by their offsets.
const bool is_container = target == "exodus" || target == "cgns";

const std::span<std::uint8_t> coverage(__start___sancov_cntrs, __stop___sancov_cntrs);
const std::span child_coverage(
    static_cast<std::uint8_t*>(::mmap(nullptr, coverage.size(), PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
    coverage.size());

}  // namespace

/// A child keeps the handlers that report where it crashed.
extern "C" void* __wrap_signal(int /*number*/, void* /*handler*/) { return nullptr; }

extern "C" [[noreturn]] void __wrap__exit(int status) {
  if (std::current_exception()) __sanitizer_print_stack_trace();
  std::ranges::copy(coverage, child_coverage.begin());
  __real__exit(status);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  tetrefine::fuzz::run(target, {reinterpret_cast<const char*>(bytes), size});
  if (!is_container) return 0;
  std::ranges::transform(coverage, child_coverage, coverage.begin(), std::bit_or());
  std::ranges::fill(child_coverage, 0);
  return 0;
}

/// In a container it changes one word, so that the offsets still hold.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size,
                                               std::size_t room, unsigned seed) {
  constexpr std::size_t word = 4;
  if (!is_container || size < word) return LLVMFuzzerMutate(bytes, size, room);
  LLVMFuzzerMutate(bytes + std::minstd_rand(seed)() % (size - word + 1), word, word);
  return size;
}
// NOLINTEND(readability-identifier-naming)
