// ASan does not see the writes of a library that was built without it. So each of our blocks ends
// in a mark, which must still be there when the block is freed.

#include <cstdlib>
#include <new>
#include <string_view>

#include <malloc.h>
#include <sanitizer/asan_interface.h>

constexpr std::string_view mark = "unspoilt";

void* operator new(std::size_t bytes) {
  auto* block = static_cast<char*>(std::malloc(bytes + mark.size()));
  if (block == nullptr) throw std::bad_alloc();
  mark.copy(block + bytes, mark.size());
  __asan_poison_memory_region(block + bytes, mark.size());
  return block;
}

void operator delete(void* block) noexcept {
  if (block == nullptr) return;
  // Under ASan, that is the size that was asked for.
  char* end = static_cast<char*>(block) + ::malloc_usable_size(block) - mark.size();
  __asan_unpoison_memory_region(end, mark.size());
  if (std::string_view(end, mark.size()) != mark) {
    __sanitizer_print_stack_trace();
    std::abort();
  }
  std::free(block);
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(bytes);
}
void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
