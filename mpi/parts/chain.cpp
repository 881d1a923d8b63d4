#include "mpi/parts/chain.hpp"

#include <numeric>
#include <unordered_map>

#include "mpi/parts/arrays.hpp"
#include "mpi/parts/call.hpp"

namespace tetrefine::mpi {
namespace {

/// Calls `change(bytes, bytes a row)` on the host.
template <class Change>
Matrix through_host(const Context& context, const Matrix& values, const Change& change) {
  const std::size_t width = detail::bytes_of(values.scalar(), 1, values.columns());
  std::vector<std::uint8_t> bytes(values.rows() * width);
  const auto as_matrix = [&] {
    MatrixSpan span(bytes.data(), bytes.size() / width, values.columns());
    span.scalar = values.scalar();
    return span;
  };
  values.copy_to(as_matrix());
  change(bytes, width);
  return context.copy(as_matrix());
}

class ChainTransfer final : public detail::TransferBackend {
 public:
  ChainTransfer(std::shared_ptr<Ranks> ranks, const Context& context, Chain chain)
      : ranks_(std::move(ranks)), context_(context), chain_(std::move(chain)) {}

  void lock() const override { detail::Access::backend_of(context_).lock(); }
  void unlock() const noexcept override { detail::Access::backend_of(context_).unlock(); }
  void fail_together(const std::function<void()>& work) const override { ranks_->together(work); }

  [[nodiscard]] Matrix vertex_values(const MatrixView& old_values) const override {
    return ranks_->together([&] {
      return replay(Domain::vertices, old_values, chain_.old_vertex_count, "old vertices");
    });
  }
  [[nodiscard]] Matrix cell_values(const MatrixView& old_values) const override {
    return ranks_->together(
        [&] { return replay(Domain::cells, old_values, chain_.old_cell_count, "old cells"); });
  }

  [[nodiscard]] Array<Index> vertex_map() const override {
    if (const Transfer* own = only_own()) return own->vertex_map();
    return in_context(context_, find_ids(chain_.new_ids, chain_.old_ids));
  }

  [[nodiscard]] Array<Index> cell_parents() const override {
    if (const Transfer* own = only_own()) return own->cell_parents();
    return ranks_->together([&] {
      std::vector<Index> positions;
      for (const auto& [rank, position] : parents()) {
        if (rank != static_cast<Index>(ranks_->rank())) refuse("cell_parents");
        positions.push_back(position);
      }
      return in_context(context_, positions);
    });
  }

  [[nodiscard]] Summary children_per_parent() const override {
    return ranks_->together([&] {
      const Transfer* own = only_own();
      Summary total;
      for (const Summary& part :
           ranks_->each(own != nullptr ? own->children_per_parent() : count_children()))
        add_to(total, part);
      return total;
    });
  }

  [[nodiscard]] SparseRows vertex_weights() const override {
    if (only_own() == nullptr) refuse("vertex_weights");
    return only_own()->vertex_weights();
  }

 private:
  [[noreturn]] static void refuse(const std::string& what) {
    throw InvalidInput("cells have changed ranks, so there is no " + what +
                       "; vertex_values and cell_values carry any array");
  }

  /// Null unless the parts have run in step.
  [[nodiscard]] const Transfer* only_own() const {
    if (chain_.links.empty() || !std::holds_alternative<Sharing>(chain_.links.back()))
      return nullptr;
    return &std::get<0>(chain_.links.front()).value();
  }

  Matrix replay(Domain domain, const MatrixView& given, std::size_t count,
                const char* items) const {
    Call("transfer").with("the values", items).compare(*ranks_, context_);
    if (given.rows + count > 0)
      static_cast<void>(detail::with_rows(given, count, items, "the old values"));
    // An empty array may well have lost its width and its type.
    const std::vector<MatrixView> all = ranks_->each(given);
    const MatrixView form = std::ranges::max(all, {}, &MatrixView::rows);
    if (count > 0 && (given.scalar != form.scalar || given.columns != form.columns))
      throw InvalidInput("the old values are not of the same type and width on all ranks");
    const Matrix old =
        count > 0 ? context_.copy(given) : context_.zeros(form.scalar, 0, form.columns);
    Matrix values = old;
    for (const Link& link : chain_.links) {
      const auto* resampling = std::get_if<Resampling>(&link);
      if (resampling == nullptr) {
        values = carry(*ranks_, context_, link, domain, values);
      } else if (domain == Domain::vertices && detail::is_real(form.scalar)) {
        values = resampling->apply(*ranks_, context_, old, values);
      }
    }
    return values;
  }

  /// The rank and the position of each.
  [[nodiscard]] std::vector<std::array<Index, 2>> parents() const {
    std::vector<std::array<Index, 2>> places;
    for (Index cell = 0; cell < chain_.old_cell_count; ++cell)
      places.push_back({static_cast<Index>(ranks_->rank()), cell});
    const Matrix found = replay(Domain::cells, places, places.size(), "old cells");
    places.resize(found.rows());
    found.copy_to(places);
    return places;
  }

  [[nodiscard]] Summary count_children() const {
    Lists<Index> outgoing(ranks_->size());
    for (const auto& [rank, position] : parents()) outgoing[rank].push_back(position);
    std::vector<double> counts(chain_.old_cell_count);
    for (const Index parent : joined(ranks_->exchange(outgoing))) ++counts[parent];
    Summary total;
    for (const double count : counts) add_to(total, {1, count, count, count});
    return total;
  }

  std::shared_ptr<Ranks> ranks_;
  Context context_;
  Chain chain_;
};

}  // namespace

Matrix Resampling::apply(Ranks& ranks, const Context& context, const MatrixView& old,
                         const MatrixView& present) const {
  const std::vector<double> sent = terms.send(ranks, on_host<double>(context, old), old.columns);
  return detail::Access::backend_of(context).with_sums(
      present, sums, {sent.data(), sent.size() / old.columns, old.columns});
}

Matrix carry(Ranks& ranks, const Context& context, const Link& link, Domain domain,
             const Matrix& values) {
  const bool on_vertices = domain == Domain::vertices;
  if (const auto* shipment = std::get_if<Shipment>(&link)) {
    return through_host(context, values, [&](std::vector<std::uint8_t>& bytes, std::size_t width) {
      bytes = (on_vertices ? shipment->vertices : shipment->cells).send(ranks, bytes, width);
    });
  }
  if (const auto* sharing = std::get_if<Sharing>(&link)) {
    // Both sides take the same mean of reals, but either end's integers.
    if (!on_vertices || detail::is_real(values.scalar())) return values;
    return through_host(context, values, [&](std::vector<std::uint8_t>& bytes, std::size_t width) {
      sharing->take_from_owners(bytes, width);
    });
  }
  const std::optional<Transfer>& own = std::get<0>(link);
  if (!own || values.rows() == 0) return values;
  return on_vertices ? own->vertex_values(values) : own->cell_values(values);
}

Transfer transfer_of(std::shared_ptr<Ranks> ranks, const Context& context, Chain chain) {
  return detail::Maker::make<Transfer>(
      std::make_shared<const ChainTransfer>(std::move(ranks), context, std::move(chain)));
}

std::vector<Index> find_ids(const std::vector<std::int64_t>& ids,
                            const std::vector<std::int64_t>& wanted) {
  std::unordered_map<std::int64_t, Index> positions(ids.size());
  for (Index i = 0; i < ids.size(); ++i) positions[ids[i]] = i;
  std::vector<Index> found;
  found.reserve(wanted.size());
  for (const std::int64_t id : wanted) {
    const auto entry = positions.find(id);
    found.push_back(entry == positions.end() ? no_index : entry->second);
  }
  return found;
}

}  // namespace tetrefine::mpi
