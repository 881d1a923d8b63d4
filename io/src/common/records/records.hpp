#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "common/files/pipeline.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::io {

enum class RecordForm {
  binary,
  /// Text with one record to a line.
  rows,
  /// Text in which lines may end anywhere.
  words
};

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/// So that a fuzzer's small files are also read in parallel.
inline constexpr std::size_t records_per_batch = 8;
#else
inline constexpr std::size_t records_per_batch = 4096;
#endif

template <typename Value>
void append(std::vector<Value>& values, const std::vector<Value>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

template <typename Batch, typename Input, typename Parse>
Batch parse_batch(Input& input, RecordForm form, std::size_t count, const Parse& parse_record) {
  Batch batch;
  for (std::size_t i = 0; i < count; ++i) {
    if (form == RecordForm::rows) input.begin_row();
    parse_record(input, batch);
    if (form == RecordForm::rows) input.end_row();
  }
  return batch;
}

/// Reads full batches for as long as each line is one sound record, and returns the count read.
/// Finding the ends of lines is far quicker than parsing them, so one thread feeds many.
template <typename Batch, typename Input, typename Parse, typename Take>
std::size_t read_rows_in_parallel(Input& input, std::size_t count, const Parse& parse_record,
                                  const Take& take) {
  Input ahead = input;
  const auto cut = [&]() -> std::optional<Input> {
    if (count < records_per_batch) return std::nullopt;
    const Input start = ahead;
    ahead.skip_lines(records_per_batch);
    count -= records_per_batch;
    return start;
  };
  const auto parse = [&](Input& rows) {
    auto batch = parse_batch<Batch>(rows, RecordForm::rows, records_per_batch, parse_record);
    return std::pair(std::move(batch), rows.bytes_left());
  };
  std::size_t done = 0;
  try {
    convert_in_order(cut, parse, [&](const std::pair<Batch, std::size_t>& parsed) {
      take(parsed.first);
      input.skip_bytes(input.bytes_left() - parsed.second);
      done += records_per_batch;
    });
  } catch (const InvalidInput&) {
    // The caller goes on from this batch, and meets the fault again if it is one.
  }
  return done;
}

/// Reads records from a `Scanner` or its heir. `parse_record(input, batch)` adds one to a batch,
/// and may run on several threads; `take(batch)` gets the batches in the file's order. Faults and
/// irregular lines are left to one thread, so the outcome does not depend on how many there are.
template <typename Batch, typename Input, typename Parse, typename Take>
void read_records(Input& input, RecordForm form, std::size_t count, const Parse& parse_record,
                  const Take& take) {
  const bool is_long_text = form != RecordForm::binary && count > records_per_batch;
  std::size_t done =
      is_long_text ? read_rows_in_parallel<Batch>(input, count, parse_record, take) : 0;
  for (; done < count; done += records_per_batch) {
    take(parse_batch<Batch>(input, form, std::min(count - done, records_per_batch), parse_record));
  }
}

}  // namespace tetrefine::io
