#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/text/text.hpp"

namespace tetrefine::io {

/// Names for a message: printable, and each once, in the order in which they first come.
class DistinctNames {
 public:
  void add(std::string_view name) {
    const auto [entry, is_new] = seen_.insert(printable(name));
    if (is_new) names_.push_back(*entry);
  }

  [[nodiscard]] bool empty() const { return names_.empty(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::string list() const { return listed(names_); }

 private:
  std::set<std::string> seen_;
  std::vector<std::string> names_;
};

}  // namespace tetrefine::io
