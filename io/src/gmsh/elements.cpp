#include "gmsh/elements.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "common/records/records.hpp"
#include "gmsh/element_types.hpp"

namespace tetrefine::io::gmsh {
namespace {

/// What a record says before its nodes.
struct ElementHead {
  std::int64_t number = 0;
  const ElementType* type = nullptr;
  std::int32_t group = 0;
  std::int32_t entity = 0;
  bool is_reversed = false;
  bool has_partition = false;
};

struct ElementBatch {
  std::vector<ElementHead> heads;
  std::vector<Index> vertices;
};

const ElementType& read_type(Input& input) {
  const std::int32_t code = input.int32();
  const ElementType* type = find_element_type(code);
  if (type == nullptr) input.fail("elements of Gmsh type {} cannot be read", code);
  return *type;
}

/// Version 2 lists a group, an entity and partitions, as far as the count goes.
void read_tags(Input& input, std::size_t count, ElementHead& head) {
  const std::int32_t group = count > 0 ? input.group() : 0;
  head.group = std::abs(group);
  head.is_reversed = group < 0;
  if (count > 1) head.entity = input.int32();
  for (std::size_t i = 2; i < count; ++i) head.has_partition |= input.int32() != 0;
}

ElementHead read_text_head(Input& input) {
  ElementHead head{input.size(), &read_type(input)};
  read_tags(input, input.version() == 1 ? 2 : input.count(1, "tag"), head);
  if (input.version() != 1) return head;
  if (const std::int64_t count = input.size(); std::cmp_not_equal(count, head.type->node_count)) {
    input.fail("element {} has {} nodes, but its type has {}", head.number, count,
               head.type->node_count);
  }
  return head;
}

/// As Gmsh does. The direction of a cell means nothing.
void turn_over(const ElementType& type, std::span<Index> nodes) {
  if (type.shape == CellShape::line) std::swap(nodes[0], nodes[1]);
  if (!type.shape || facts_of(*type.shape).dimension != 2) return;
  const ShapeFacts& facts = facts_of(*type.shape);
  std::ranges::reverse(nodes.subspan(1, facts.corners - 1));
  if (nodes.size() > facts.corners)
    std::ranges::reverse(nodes.subspan(facts.corners, facts.corners));
}

void read_vertices(Input& input, const NumberIndex& nodes, const ElementHead& head,
                   ElementBatch& batch) {
  for (std::size_t i = 0; i < head.type->node_count; ++i) {
    const std::int64_t node = input.size();
    const Index vertex = nodes.find(node);
    if (vertex == no_index) {
      input.fail("element {} uses node {}, which does not exist", head.number, node);
    }
    batch.vertices.push_back(vertex);
  }
  const auto element = std::span(batch.vertices).last(head.type->node_count);
  head.type->order.to_mesh(element);
  if (head.is_reversed) turn_over(*head.type, element);
  batch.heads.push_back(head);
}

/// Reads `count` records. An element for which `tag_of(head)` is `no_index` is skipped.
template <typename ReadHead, typename TagOf>
void read_elements(Input& input, std::size_t count, const NumberIndex& nodes, MeshBuilder& builder,
                   ReadHead read_head, TagOf tag_of) {
  const auto parse_element = [&](Input& record, ElementBatch& batch) {
    read_vertices(record, nodes, read_head(record), batch);
  };
  const auto take = [&](const ElementBatch& batch) {
    const Index* next = batch.vertices.data();
    for (const ElementHead& head : batch.heads) {
      const ElementType& type = *head.type;
      if (const Index tag = tag_of(head); tag == no_index) {
        builder.skip_element(head.number);
      } else if (type.shape) {
        builder.add_cell(*type.shape, {next, type.node_count}, tag, head.number);
      } else {
        builder.add_simplex(0, {next, 1}, tag, head.number);
      }
      next += type.node_count;
    }
  };
  read_records<ElementBatch>(input, input.form(), count, parse_element, take);
}

}  // namespace

void read_element_list(Input& input, const NumberIndex& nodes, MeshBuilder& builder) {
  const std::size_t announced = input.text_count(4, "element");
  builder.reserve(3, announced);  // most elements are cells
  bool has_partitions = false;
  const auto tag_of = [&](const ElementHead& head) {
    if (head.has_partition && !std::exchange(has_partitions, true)) {
      input.file().leave_out("the partitions");
    }
    return builder.tags().add(head.group, head.entity);
  };
  if (!input.is_binary()) {
    read_elements(input, announced, nodes, builder, read_text_head, tag_of);
    return;
  }
  // In binary, the type and the count of tags are given once for a run of elements.
  input.begin_values();
  std::size_t found = 0;
  while (found < announced) {
    const ElementType& type = read_type(input);
    const std::size_t count = input.count(1 + type.node_count, "element");
    const std::size_t tag_count = input.count(1, "tag");
    const auto read_head = [&](Input& record) {
      ElementHead head{record.size(), &type};
      read_tags(record, tag_count, head);
      return head;
    };
    read_elements(input, count, nodes, builder, read_head, tag_of);
    found += count;
  }
  input.check_total(announced, found, "element");
}

void read_element_blocks(Input& input, const NumberIndex& nodes, const Entities& entities,
                         MeshBuilder& builder) {
  const std::size_t before = builder.listed_count();
  const Input::BlockCounts counts = input.block_counts(2, "element");
  builder.reserve(3, counts.members);
  for (std::size_t block = 0; block < counts.blocks; ++block) {
    const int dimension = input.checked_dimension(input.int32());
    const Entity entity = entities.find(dimension, input.int32());
    const Index tag = entity.is_seam ? no_index : builder.tags().add(entity.tag);
    const ElementType& type = read_type(input);
    const std::size_t count = input.count(1 + type.node_count, "element");
    const auto read_head = [&](Input& record) {
      return ElementHead{.number = record.size(), .type = &type, .is_reversed = entity.is_reversed};
    };
    read_elements(input, count, nodes, builder, read_head, [=](const ElementHead&) { return tag; });
  }
  input.check_total(counts.members, builder.listed_count() - before, "element");
}

}  // namespace tetrefine::io::gmsh
