#include "kernels/metric/metric_field.hpp"

#include "kernels/device/words.hpp"
#include "kernels/measure/size_survey.hpp"
#include "kernels/topology/star.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// One point of an anchor list.
struct Anchor {
  Site site;
  Simplex vertices;
  Four<double> weights;
  Index nearest;

  DEVICE Anchor(const Point& position, Index cell, const RowsView& rows, size_t row)
      : site{position, cell} {
    int heaviest = 0;
    for (int k = 0; k < 4; ++k) {
      vertices.set(k, rows.sources[4 * row + k]);
      weights.set(k, rows.weights[4 * row + k]);
      if (weights[k] > weights[heaviest]) heaviest = k;
    }
    nearest = vertices[heaviest];
  }
};

/// The least size that any of the cells at a point gives it.
DEVICE OUT_OF_LINE double least_size_round(const SizeFunction& size, const Anchor& at) {
  HalfFace scratch[Star::capacity];
  const Star star(LoneThread{}, scratch, size.mesh, at.nearest, at.site.cell);
  double least = any_size;
  for (Index i = 0; star.is_whole() && i < star.size() && is_valid_size(least); ++i) {
    const Index cell = cell_of(star[i]);
    bool touches = true;
    for (int k = 0; k < 4; ++k) {
      touches = touches &&
                (at.weights[k] == 0 || size.mesh.cells[cell].vertices.contains(at.vertices[k]));
    }
    if (!touches) continue;
    const double its =
        size.exactly_between({at.site.position, cell}, at.vertices, at.weights, at.nearest);
    if (!(its >= least)) least = its;
  }
  return least;
}

Buffer<Tensor> logarithms_of(Device& device, Span<const Tensor> tensors) {
  return tabulate<Tensor>(device, "metric", tensors.size(), [=] DEVICE(Index i) {
    const Eigensystem system(tensors[i]);
    // Rounding must not make the least value 0.
    const double floor = 0x1p-52 * (tensors[i].xx + tensors[i].yy + tensors[i].zz);
    return system.with([&](double value) { return elementary::log(std::max(value, floor)); });
  });
}

/// Each component has a thread of its own, since a small round waits for the slowest.
Buffer<Tensor> evaluate_components(Device& device, Span<const FormulaView> components,
                                   Span<const Point> points, const Anchors& anchors) {
  Buffer<Tensor> result(device, components.empty() ? 0 : points.size());
  auto* values = reinterpret_cast<double*>(result.data());
  const Span<const Index> cells = anchors.cells.view();
  const RowsView rows = anchors.rows.view();
  for_each<size_t>(device, "metric", 6 * result.size(), [=] DEVICE(size_t item) {
    const size_t i = item % points.size();
    const size_t k = item / points.size();
    if (cells[i] == no_index) return;
    const Anchor at(points[i], cells[i], rows, i);
    values[6 * i + k] = components[k].at(at.site, [&](const FieldView& field, Index column) {
      return components[k].read_between(at.site, field, column, at.vertices, at.weights,
                                        at.nearest);
    });
  });
  return result;
}

/// Samples in fine zones that the corners of their cells do not show.
Buffer<SizeSource> find_hidden_zones(Device& device, const SizeFunction& size, double least) {
  const Index invalid =
      find_first(device, "sizes", 4 * size.mesh.cells.size(), [=] DEVICE(HalfFace corner) {
        const Index vertex = size.mesh.cells[cell_of(corner)].vertices.values[face_of(corner)];
        return !is_valid_size(size.at_corner(vertex, cell_of(corner)));
      });
  if (invalid != no_index) return {};
  const SizeSurvey survey(device, size);
  if (const std::optional<Point> zero = least > 0 ? std::nullopt : survey.find_zero(size)) {
    throw InvalidInput({"the size tends to 0 at " + in_words(*zero) + ", so no mesh can meet it; ",
                        "min_size", " gives it a lower bound"});
  }
  const Span<const SizeSurvey::Sample> seeds = survey.seeds();
  const Buffer<Index> listed = select(device, "sizes", seeds.size(), [=] DEVICE(Index i) {
    const SizeSource seed{seeds[i].position, std::max(seeds[i].size, least)};
    bool is_hidden = false;
    for (const Index vertex : size.mesh.cells[seeds[i].cell].vertices.values) {
      is_hidden = is_hidden || seed.is_too_steep_towards(size.mesh.points[vertex],
                                                         size.at_corner(vertex, seeds[i].cell));
    }
    return is_hidden;
  });
  const Span<const Index> hidden = listed.view();
  return tabulate<SizeSource>(device, "sizes", hidden.size(), [=] DEVICE(Index i) {
    return SizeSource{seeds[hidden[i]].position, std::max(seeds[hidden[i]].size, least)};
  });
}

}  // namespace

MetricField::MetricField(DeviceMesh& background, MetricRequest request)
    : background_(background),
      sources_(background.device),
      range_(request.range),
      size_request_{request.size.target, request.size.points, request.given.sizes.view()},
      measure_(background, size_request_),
      size_(measure_.function()),
      logarithms_(logarithms_of(background.device, request.given.tensors.view())) {
  std::vector<FormulaView> views;
  for (const std::string& text : request.expressions)
    views.push_back(formulas_.emplace_back(background, text, Domain::vertices).view());
  if (!views.empty()) components_ = {background.device, views};
  if (measure_.can_dip()) sources_.add(find_hidden_zones(background.device, size_, range_.least));
}

bool MetricField::add_sources(DeviceMesh& mesh, const ConstraintsView& constraints,
                              const MetricView& metric) {
  Device& device = background_.device;
  // Smaller cells would be at the mercy of the coordinates' rounding.
  const double least = std::max(range_.least, 0x1p12 * constraints.flatness.least);
  const auto add = [&](const Buffer<SizeSource>& found) {
    if (pass_ != nullptr) {
      const std::vector<SizeSource> listed = found.to_host();
      std::ranges::copy(std::as_bytes(std::span(listed)), std::back_inserter(pass_->new_sources));
    }
    return sources_.add(found);
  };
  const bool has_features =
      stretch == 1 && add(find_small_features(device, constraints, metric, least));
  const bool has_bends = stretch == 1 && add(find_tight_bends(mesh, metric, least));
  const bool may_be_steep = is_isotropic() && !is_given();
  return (may_be_steep && add(find_steep_places(device, metric, stretch))) || has_features ||
         has_bends;
}

void MetricField::resume(detail::Peers::Pass& pass) {
  pass_ = &pass;
  stretch = pass.stretch;
  sources_.add({background_.device, detail::from_bytes<SizeSource>(pass.sources)});
}

Buffer<Frame> MetricField::at(Span<const Point> points, const Anchors& anchors) {
  Device& device = background_.device;
  const Span<const Index> cells = anchors.cells.view();
  const RowsView rows = anchors.rows.view();
  Buffer<Frame> result(device, points.size());
  const Span<Frame> frames = result.span();
  const SizeFunction size = size_;
  const SizeSourcesView near = sources_.view(stretch);
  const SizeRange range = range_;
  const bool by_cell = measure_.depends_on_cell();
  const double scale = 1 / stretch;
  // A size that is no valid one is left for the message.
  const Buffer<Index> bad_sizes = select(device, "sizes", points.size(), [=] DEVICE(Index i) {
    frames[i] = Frame::isotropic(1);
    if (cells[i] == no_index) return false;
    const Anchor at(points[i], cells[i], rows, i);
    double value = size.exactly_between(at.site, at.vertices, at.weights, at.nearest);
    if (by_cell && at.weights.contains(0) && is_valid_size(value)) {
      const double least = least_size_round(size, at);
      if (!(least >= value)) value = least;
    }
    const bool is_valid = is_valid_size(value) || (value == 0 && range.least > 0);
    frames[i] = Frame::isotropic(is_valid ? scale / range(near.lower(points[i], value)) : value);
    return !is_valid;
  });
  const auto place_of = [&](Index i) {
    return in_words(copy_of(device, points.subspan(i, 1)).read(0));
  };
  if (!bad_sizes.empty()) {
    const Index bad_size = bad_sizes.read(0);
    throw InvalidInput("the size is " + in_words(result.read(bad_size).xx) + " at " +
                       place_of(bad_size) + ", but must be positive and finite");
  }
  if (is_isotropic()) return result;

  const Span<const Tensor> logarithms = logarithms_.view();
  const Buffer<Tensor> evaluated = evaluate_components(device, components_.view(), points, anchors);
  const Span<const Tensor> components = evaluated.view();
  const Buffer<Index> bad_tensors = select(device, "metric", points.size(), [=] DEVICE(Index i) {
    if (cells[i] == no_index) return false;
    Tensor metric{};
    if (!components.empty()) {
      metric = components[i];
      if (!Frame::of(metric).is_valid()) {
        frames[i] = bits_as<Frame>(metric);
        return true;
      }
    }
    if (!logarithms.empty()) {
      Tensor mean{};
      rows.for_each_entry(
          i, [&](size_t source, double weight) { mean = mean + weight * logarithms[source]; });
      const Tensor given = Eigensystem(mean).with([](double x) { return elementary::exp(x); });
      metric = components.empty() ? given : intersection(metric, given);
    }
    const Frame frame =
        Frame::of((scale * scale) * SizeRange{range.least, scale / frames[i].xx}(metric));
    frames[i] = frame.is_valid() ? frame : bits_as<Frame>(metric);
    return !frame.is_valid();
  });
  if (bad_tensors.empty()) return result;
  const Index bad_tensor = bad_tensors.read(0);
  throw InvalidInput("the metric at " + place_of(bad_tensor) + " " +
                     not_a_metric(bits_as<Tensor>(result.read(bad_tensor))));
}

}  // namespace tetrefine::BACKEND
