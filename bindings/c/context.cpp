#include <cstddef>
#include <memory>

#include "calls.hpp"
#include "read_options.hpp"

using namespace tetrefine;
using namespace tetrefine::c;

namespace {

class CallbackAllocator final : public Allocator {
 public:
  explicit CallbackAllocator(const tetrefine_context_options& options) : options_(options) {
    required(options.allocate, "options.allocate");
    required(options.deallocate, "options.deallocate");
  }

  void* allocate(std::size_t bytes, Stream stream) override {
    return options_.allocate(bytes, stream, options_.user_data);
  }
  void deallocate(void* data, std::size_t bytes, Stream stream) noexcept override {
    options_.deallocate(data, bytes, stream, options_.user_data);
  }

 private:
  tetrefine_context_options options_;
};

ContextOptions context_options(const tetrefine_context_options& given) {
  auto options = read_options<ContextOptions>(given, "options");
  if (given.stream) options.stream = static_cast<Stream>(given.stream);
  if (given.allocate || given.deallocate) {
    options.allocator = std::make_shared<CallbackAllocator>(given);
  }
  return options;
}

}  // namespace

const char* tetrefine_version() { return version(); }

tetrefine_status tetrefine_context_create(const tetrefine_context_options* options,
                                          tetrefine_context** context) {
  return produce(context,
                 [&] { return Context(context_options(read_struct(options, "options"))); });
}

void tetrefine_context_destroy(tetrefine_context* context) { delete context; }

tetrefine_status tetrefine_context_gpu(const tetrefine_context* context, int32_t* gpu,
                                       void** stream) {
  return guarded([&] {
    store(gpu, engine_of(context).gpu());
    store(stream, engine_of(context).stream());
  });
}

tetrefine_status tetrefine_context_wait_for(const tetrefine_context* context, void* stream) {
  return guarded([&] { engine_of(context).wait_for(static_cast<Stream>(stream)); });
}

tetrefine_status tetrefine_context_memory_use(const tetrefine_context* context,
                                              tetrefine_memory_use* use) {
  return guarded([&] {
    const MemoryUse bytes = engine_of(context).memory_use();
    write_struct({.held = bytes.held,
                  .reserved = bytes.reserved,
                  .peak = bytes.peak,
                  .uploaded = bytes.uploaded,
                  .downloaded = bytes.downloaded},
                 use, "use");
  });
}

tetrefine_status tetrefine_copy(const tetrefine_context* context, tetrefine_view from,
                                tetrefine_view to) {
  return guarded([&] { engine_of(context).copy(read_view(from, "from"), read_span(to, "to")); });
}

tetrefine_status tetrefine_array_create(const tetrefine_context* context, tetrefine_view from,
                                        tetrefine_scalar scalar, tetrefine_array** array) {
  return produce(array, [&] {
    return engine_of(context).copy(read_view(from, "from"), read_scalar(scalar, "scalar"));
  });
}

tetrefine_status tetrefine_array_zeros(const tetrefine_context* context, tetrefine_scalar scalar,
                                       int64_t rows, int64_t columns, tetrefine_array** array) {
  return produce(array, [&] {
    return engine_of(context).zeros(read_scalar(scalar, "scalar"), read_count(rows, "rows"),
                                    read_count(columns, "columns"));
  });
}

tetrefine_status tetrefine_statistics_by_key(const tetrefine_context* context, tetrefine_view keys,
                                             tetrefine_view values, tetrefine_array** distinct_keys,
                                             tetrefine_array** counts, tetrefine_array** sum,
                                             tetrefine_array** mean, tetrefine_array** min,
                                             tetrefine_array** max) {
  return produce_arrays({distinct_keys, counts, sum, mean, min, max}, [&] {
    const KeyStatistics found =
        engine_of(context).statistics_by_key(read_view(keys, "keys"), read_view(values, "values"));
    return arrays_of(found.keys, found.counts, found.sum, found.mean, found.min, found.max);
  });
}
