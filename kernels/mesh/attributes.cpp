#include "kernels/mesh/attributes.hpp"

#include <algorithm>

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// With no `sources`, it copies each row in turn so many `times`.
template <class T>
void copy_rows(Device& device, Span<const T> from, size_t width, Span<const Index> sources,
               Index times, Span<T> to) {
  for_each(device, "inherit", to.size() / width, [=] DEVICE(Index row) {
    const size_t source = sources.empty() ? row / times : sources[row];
    for (size_t k = 0; k < width; ++k) to[row * width + k] = from[source * width + k];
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

template <class Visit, class Self, class... Others>
void Attributes::for_each_column(Visit visit, Self& self, Others&... others) {
  for (size_t i = 0; i < self.fields_.size(); ++i) {
    const size_t width = self.fields_[i].width;
    if (auto* reals = std::get_if<0>(&self.fields_[i].values)) {
      visit(width, *reals, std::get<0>(others.fields_[i].values)...);
    } else {
      visit(width, std::get<1>(self.fields_[i].values), std::get<1>(others.fields_[i].values)...);
    }
  }
  if (!self.given_sizes_.empty()) visit(1, self.given_sizes_, others.given_sizes_...);
  for (size_t i = 0; i < self.labels_.size(); ++i) {
    if (!self.labels_[i].empty()) visit(1, self.labels_[i], others.labels_[i]...);
  }
}

Attributes::Attributes(Device& device, size_t count, const std::vector<Field>& fields)
    : device_(&device), count_(count) {
  for (const Field& field : fields) {
    const auto upload = [&](const auto& values) -> DeviceField {
      return {field.name,
              static_cast<Index>(field.width),
              Buffer(device, values),
              field.kind,
              field.stored_as,
              field.time,
              field.highest_id};
    };
    fields_.push_back(std::visit(upload, field.values));
  }
}

size_t Attributes::bytes_per_item() const {
  size_t bytes = 0;
  for_each_column([&]<class T>(size_t width, const Buffer<T>&) { bytes += width * sizeof(T); },
                  *this);
  return bytes;
}

DeviceField* Attributes::find(const std::string& name) {
  const auto found = std::ranges::find(fields_, name, &DeviceField::name);
  return found == fields_.end() ? nullptr : &*found;
}

std::vector<Field> Attributes::fields_to_host() const {
  std::vector<Field> result;
  for (const DeviceField& field : fields_) {
    const auto download = [&](const auto& values) -> Field {
      return {field.name,       static_cast<int>(field.width),
              values.to_host(), field.kind,
              field.stored_as,  field.time,
              field.highest_id};
    };
    if (!field.is_outdated) result.push_back(std::visit(download, field.values));
  }
  return result;
}

bool Attributes::has_real_fields() const {
  return std::any_of(fields_.begin(), fields_.end(), [](const DeviceField& field) {
    return std::holds_alternative<Buffer<double>>(field.values);
  });
}

void Attributes::reserve(size_t capacity) {
  for_each_column([&](size_t width, auto& values) { values.reserve(capacity * width); }, *this);
}

void Attributes::append_copies(Span<const Index> sources) {
  const auto change = [&](size_t width, auto& values) {
    const auto appended = extend(values, sources.size() * width);
    copy_rows(*device_, values.view(), width, sources, 1, appended);
  };
  for_each_column(change, *this);
  count_ += sources.size();
}

void Attributes::append_interpolated(const VertexRows& rows) {
  const auto change = [&]<class T>(size_t width, Buffer<T>& values) {
    const Span<T> appended = extend(values, rows.size() * width);
    if constexpr (std::is_same_v<T, Index>) {
      device_->fill_bytes(appended.data(), 0, appended.size() * sizeof(T));
    } else {
      interpolate(*device_, rows.view(), values.view(), width, appended);
    }
  };
  for_each_column(change, *this);
  count_ += rows.size();
}

void Attributes::interpolate_anew(Span<const Index> items, const VertexRows& rows) {
  const auto change = [&]<class T>(size_t width, Buffer<T>& values) {
    if constexpr (std::is_same_v<T, double>)
      interpolate(*device_, rows.view(), values.view(), width, values.span(), items);
  };
  for_each_column(change, *this);
}

Attributes Attributes::interpolated(const VertexRows& rows) const {
  Attributes result(*device_, rows.size());
  for (const DeviceField& field : fields_) {
    const auto at_rows = [&]<class T>(const Buffer<T>& from) {
      Buffer<T> to(*device_, rows.size() * field.width);
      interpolate(*device_, rows.view(), from.view(), field.width, to.span());
      return field.with_values(std::move(to));
    };
    result.fields_.push_back(std::visit(at_rows, field.values));
  }
  return result;
}

void Attributes::resample(Span<const Index> items, const Attributes& values, size_t first_new,
                          size_t appended) {
  const auto append = [&]<class T>(size_t width, Buffer<T>& column) {
    const Span<T> added = extend(column, appended * width);
    if (!added.empty()) device_->fill_bytes(added.data(), 0, added.size() * sizeof(T));
  };
  for_each_column(append, *this);
  count_ += appended;
  for (size_t i = 0; i < values.fields_.size(); ++i) {
    const auto take = [&]<class T>(Buffer<T>& to) {
      scatter_rows(*device_, std::get<Buffer<T>>(values.fields_[i].values).view(), fields_[i].width,
                   items, to.span(), std::is_same_v<T, double> ? 0 : first_new);
    };
    std::visit(take, fields_[i].values);
  }
}

void Attributes::overwrite(Span<const Index> slots, const Attributes& values, size_t count) {
  const auto scatter = [&](size_t width, auto& to, const auto& from) {
    to.resize(count * width);
    scatter_rows(*device_, from.view(), width, slots, to.span());
  };
  for_each_column(scatter, *this, values);
  count_ = count;
}

Attributes Attributes::copies(size_t count, Span<const Index> sources, Index times) const {
  Attributes result(*device_, count);
  for (const DeviceField& field : fields_) {
    result.fields_.push_back(field.with_values({}));
    if (field.values.index() == 1) result.fields_.back().values = DeviceField::Integers();
  }
  const auto copy = [&](size_t width, const auto& from, auto& to) {
    to = {*device_, count * width};
    copy_rows(*device_, from.view(), width, sources, times, to.span());
  };
  for_each_column(copy, *this, result);
  return result;
}

Attributes Attributes::gathered(Span<const Index> sources) const {
  return copies(sources.size(), sources, 1);
}

Attributes Attributes::repeated(Index times) const { return copies(count_ * times, {}, times); }

}  // namespace tetrefine::BACKEND
