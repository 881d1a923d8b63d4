#pragma once

#include "kernels/device/buffer.hpp"

namespace tetrefine::BACKEND {

/// One word for each cell: a stamp above a payload. Only words with the current stamp count,
/// and they exceed all others, so the words need no clearing between uses.
struct ClaimsView {
  static constexpr int payload_bits = 52;

  Span<Word> words;
  /// The least word with the current stamp.
  Word stamp = 0;

  [[nodiscard]] DEVICE Word stamped(Word payload) const { return stamp | payload; }
  [[nodiscard]] DEVICE bool is_current(Word word) const { return word >= stamp; }
};

/// The words in which buckets claim cells, and in which winners then note their rewrite.
class Claims {
 public:
  /// Forgets all claims, and makes room for those of `cell_count` cells. The mesh has room for
  /// `cell_capacity`.
  [[nodiscard]] ClaimsView renew(Device& device, size_t cell_count, size_t cell_capacity = 0) {
    constexpr Word stamps = Word{1} << (64 - ClaimsView::payload_bits);
    if (cell_count > words_.size()) {
      // A mesh that grows by little in a round has many rounds to come.
      const bool grows_slowly = cell_count < words_.size() + words_.size() / 4;
      const size_t wanted = cell_count + (grows_slowly ? cell_count : cell_count / 16);
      words_ = {};
      words_ = zeros<Word>(device, std::max(cell_count, std::min(cell_capacity, wanted)));
      stamp_ = 0;
    } else if (stamp_ + 1 == stamps) {
      words_.fill_bytes(0);
      stamp_ = 0;
    }
    return {words_.span(), ++stamp_ << ClaimsView::payload_bits};
  }

 private:
  Buffer<Word> words_;
  Word stamp_ = 0;
};

}  // namespace tetrefine::BACKEND
