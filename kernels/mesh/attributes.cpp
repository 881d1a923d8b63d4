#include "kernels/mesh/attributes.hpp"

#include <limits>

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

struct ListedSource {
  Span<const Index> sources;
  DEVICE Index operator()(Index item) const { return sources[item]; }
};

struct RepeatedSource {
  Index times;
  DEVICE Index operator()(Index item) const { return item / times; }
};

template <class T, class Source>
void copy_rows(Device& device, Span<const T> from, size_t width, Source source_of, Span<T> to) {
  for_each(device, "inherit", to.size() / width, [=] DEVICE(Index row) {
    const size_t source = source_of(row);
    for (size_t k = 0; k < width; ++k) to[row * width + k] = from[source * width + k];
  });
}

template <class T>
void scatter_rows(Device& device, const Buffer<T>& values, size_t width, Span<const Index> slots,
                  Buffer<T>& column, size_t count) {
  column.resize(count * width);
  const Span<const T> from = values.view();
  const Span<T> to = column.span();
  for_each(device, "overwrite", slots.size(), [=] DEVICE(Index row) {
    for (size_t k = 0; k < width; ++k) to[slots[row] * width + k] = from[row * width + k];
  });
}

struct RowsView {
  size_t width;
  Span<const Index> sources;
  Span<const double> weights;

  /// Calls `visit(source, weight)` for the entries of a row that count.
  template <class Visit>
  DEVICE void for_each_entry(Index row, Visit visit) const {
    for (size_t i = row * width; i < (row + 1) * width; ++i) {
      const double weight = weights.empty() ? 1 / static_cast<double>(width) : weights[i];
      if (sources[i] != no_index && weight != 0) visit(size_t{sources[i]}, weight);
    }
  }
};

void interpolate(Device& device, RowsView rows, Span<const double> from, size_t width,
                 Span<double> to) {
  for_each(device, "interpolate", to.size() / width, [=] DEVICE(Index row) {
    for (size_t k = 0; k < width; ++k) {
      double sum = 0;
      double common = 0;
      double least = std::numeric_limits<double>::infinity();
      bool is_first = true;
      bool is_constant = true;
      rows.for_each_entry(row, [&](size_t source, double weight) {
        const double value = from[source * width + k];
        sum += weight * value;
        is_constant = is_constant && (is_first || value == common);
        common = value;
        least = std::min(least, value);
        is_first = false;
      });
      // Quadratic weights can overshoot, which must not make a size or a density negative.
      if (least > 0 && sum <= 0) sum = least;
      // A constant must stay that constant, and NaN has a different sign on each back end.
      to[row * width + k] = is_constant  ? common
                            : sum == sum ? sum
                                         : std::numeric_limits<double>::quiet_NaN();
    }
  });
}

void interpolate(Device& device, RowsView rows, Span<const std::int64_t> from, size_t width,
                 Span<std::int64_t> to) {
  for_each(device, "interpolate", to.size() / width, [=] DEVICE(Index row) {
    // Ties go to the lower value, which does not depend on the numbering.
    const auto is_lower = [&](size_t a, size_t b) {
      size_t k = 0;
      while (k + 1 < width && from[a * width + k] == from[b * width + k]) ++k;
      return from[a * width + k] < from[b * width + k];
    };
    size_t best = rows.sources[row * rows.width];
    double heaviest = 0;
    rows.for_each_entry(row, [&](size_t source, double weight) {
      if (weight > heaviest || (weight == heaviest && is_lower(source, best))) {
        best = source;
        heaviest = weight;
      }
    });
    for (size_t k = 0; k < width; ++k) to[row * width + k] = from[best * width + k];
  });
}

/// Lengthens the buffer, and returns the new part.
template <class T>
Span<T> extend(Buffer<T>& buffer, size_t count) {
  const size_t old_size = buffer.size();
  buffer.resize(old_size + count);
  return buffer.span().subspan(old_size, count);
}

}  // namespace

template <class Self, class Visit>
void Attributes::for_each_column(Self& self, Visit visit) {
  for (auto& field : self.fields_) {
    std::visit([&](auto& values) { visit(values, size_t{field.width}); }, field.values);
  }
  for (auto& label : self.labels_) {
    if (!label.empty()) visit(label, size_t{1});
  }
}

Attributes::Attributes(Device& device, size_t count, const std::vector<Field>& fields)
    : device_(&device), count_(count) {
  for (const Field& field : fields) {
    DeviceField& copy = fields_.emplace_back();
    copy.name = field.name;
    copy.width = static_cast<Index>(field.width);
    std::visit([&](const auto& values) { copy.values = Buffer(device, values); }, field.values);
  }
}

size_t Attributes::bytes_per_item() const {
  size_t bytes = 0;
  for_each_column(
      *this, [&](const auto& values, size_t width) { bytes += width * sizeof(*values.data()); });
  return bytes;
}

std::vector<Field> Attributes::fields_to_host() const {
  std::vector<Field> result;
  for (const DeviceField& field : fields_) {
    Field& copy = result.emplace_back();
    copy.name = field.name;
    copy.width = static_cast<int>(field.width);
    std::visit([&](const auto& values) { copy.values = values.to_host(); }, field.values);
  }
  return result;
}

void Attributes::reserve(size_t capacity) {
  for_each_column(*this, [&](auto& values, size_t width) { values.reserve(capacity * width); });
}

void Attributes::append_copies(Span<const Index> sources) {
  for_each_column(*this, [&](auto& values, size_t width) {
    const auto appended = extend(values, sources.size() * width);
    copy_rows(*device_, values.view(), width, ListedSource{sources}, appended);
  });
  count_ += sources.size();
}

void Attributes::append_interpolated(const VertexRows& rows) {
  const RowsView view{rows.width, rows.sources.view(), rows.weights.view()};
  for_each_column(*this, [&]<class T>(Buffer<T>& values, size_t width) {
    const Span<T> appended = extend(values, rows.size() * width);
    if constexpr (std::is_same_v<T, Index>) {
      device_->fill_bytes(appended.data(), 0, appended.size() * sizeof(T));
    } else {
      interpolate(*device_, view, values.view(), width, appended);
    }
  });
  count_ += rows.size();
}

void Attributes::overwrite(Span<const Index> slots, const Attributes& values, size_t count) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    std::visit(
        [&]<class T>(Buffer<T>& column) {
          scatter_rows(*device_, std::get<Buffer<T>>(values.fields_[i].values), fields_[i].width,
                       slots, column, count);
        },
        fields_[i].values);
  }
  for (size_t i = 0; i < labels_.size(); ++i) {
    if (!labels_[i].empty()) scatter_rows(*device_, values.labels_[i], 1, slots, labels_[i], count);
  }
  count_ = count;
}

template <class Source>
Attributes Attributes::copies(size_t count, Source source_of) const {
  const auto copy = [&]<class T>(const Buffer<T>& from, size_t width) {
    Buffer<T> to(*device_, count * width);
    copy_rows(*device_, from.view(), width, source_of, to.span());
    return to;
  };
  Attributes result(*device_, count);
  for (const DeviceField& field : fields_) {
    std::visit(
        [&](const auto& values) {
          result.fields_.push_back({field.name, field.width, copy(values, field.width)});
        },
        field.values);
  }
  for (size_t i = 0; i < labels_.size(); ++i) {
    if (!labels_[i].empty()) result.labels_[i] = copy(labels_[i], 1);
  }
  return result;
}

Attributes Attributes::gathered(Span<const Index> sources) const {
  return copies(sources.size(), ListedSource{sources});
}

Attributes Attributes::repeated(Index times) const {
  return copies(count_ * times, RepeatedSource{times});
}

}  // namespace tetrefine::BACKEND
