#include "core/kernels/label/label.hpp"

#include "core/kernels/label/contacts.hpp"
#include "core/kernels/label/forest.hpp"
#include "core/kernels/label/in_blocks.hpp"
#include "core/kernels/launch.hpp"
#include "core/kernels/primitives/compact.hpp"
#include "core/kernels/primitives/scan.hpp"

namespace voxspan {
namespace on_threads {

KOKKOS_INLINE_FUNCTION Word comes_in(const Spans& spans, Index word) {
  const auto column =
      static_cast<std::uint32_t>(word) % static_cast<std::uint32_t>(spans.grid.row_words);
  return spans.comes_in(word, all_bits_if(column > 0));
}

/// Scans the spans that end in each word. The one that goes on is the next word's first.
Index number_spans(const Spans& spans, Id* first) {
  const Index words = spans.grid.words();
  return transform_exclusive_scan(
      Space(), "voxspan::label::number_spans", words + 1,
      KOKKOS_LAMBDA(Index word)->Id {
        if (word == words) return 0;
        const Word goes_on = word + 1 < words ? comes_in(spans, word + 1) : 0;
        return static_cast<Id>(count_bits(spans.entries(word))) - static_cast<Id>(goes_on);
      },
      KOKKOS_LAMBDA(Index word, Id before) { first[word] = before; });
}

/// Gives each span its first parent, without atomics. A thread walks down a strip, so that a span
/// can take the parent of the one above it, and the strip's trees stay one step deep.
template <class Rule>
struct LinkKernel {
  /// Longer strips give flatter trees, and fewer threads to hide the latency.
  using Shares = Strips<32>;

  Adjacency slab;

  KOKKOS_INLINE_FUNCTION void operator()(Index strip) const {
    const Spans& spans = slab.spans;
    Id written_above = ~Id{0};
    Shares::walk(spans.grid, strip, [&](const Place& place) {
      const Sides sides = Sides::of(spans.grid, place);
      const Word incoming = spans.comes_in(place.word, sides.left);
      const Word links = Rule::at(slab, place.word, sides).link;
      const Id first_written = spans.first[place.word] + static_cast<Id>(incoming);
      Id span = first_written;
      for (Word starts = spans.entries(place.word) ^ incoming; starts != 0; ++span) {
        const Word later = without_lowest_bit(starts);
        const Word own_link = links & ~((starts & ~later) - 1) & ~later & (later - 1);
        Id entry = span ^ Forest::parent_mark;
        if (own_link != 0) {
          const Id above = spans.span_at(place.word - spans.grid.row_words, lowest_bit(own_link));
          entry = above >= written_above ? spans.piece[above] : above ^ Forest::parent_mark;
        }
        spans.piece[span] = entry;
        starts = later;
      }
      written_above = first_written;
    });
  }
};

template <class Rule>
struct UniteKernel {
  Adjacency slab;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Spans& spans = slab.spans;
    const Forest forest{spans.piece};
    Contacts found = Rule::at(slab, word, Sides::of(spans.grid, Place::of(spans.grid, word)));
    // One loop for all rows, so that a warp's threads do their unions side by side.
    for (;;) {
      int neighbour = -1;
      int bit = 0;
      for (int row = 0; row < Rule::united_rows; ++row) {
        if (neighbour >= 0 || found.unite[row] == 0) continue;
        neighbour = row;
        bit = lowest_bit(found.unite[row]);
        found.unite[row] = without_lowest_bit(found.unite[row]);
      }
      if (neighbour < 0) break;
      const Index other = word - rows_before(spans.grid, neighbour) * spans.grid.row_words;
      forest.unite(spans.span_at(word, bit), spans.span_at(other, bit));
    }
    for (int row = 0; row != Rule::compared_rows; ++row) {
      for (Word left = found.compare[row]; left != 0; left = without_lowest_bit(left)) {
        slab.compare(word, lowest_bit(left), row,
                     (row <= back ? Rule::straight : Rule::diagonal) > 0,
                     [&](Id a, Id b) { forest.unite(a, b); });
      }
    }
  }
};

void unite_spans(const Adjacency& slab, Connectivity connectivity) {
  const Grid& grid = slab.spans.grid;
  with_rule(slab, connectivity, [&]<class Rule>(Rule) {
    for_each("voxspan::label::link", LinkKernel<Rule>::Shares::count(grid), LinkKernel<Rule>{slab});
    for_each("voxspan::label::unite", grid.words(), UniteKernel<Rule>{slab});
  });
}

Index number_pieces(Id* entries, Index spans) {
  const Index pieces = compact_indices(
      Space(), "voxspan::label::number_roots", spans,
      KOKKOS_LAMBDA(Index span) { return (entries[span] ^ Forest::parent_mark) == span; },
      KOKKOS_LAMBDA(Index span, Index piece) { entries[span] = static_cast<Id>(piece); });
  for_each(
      "voxspan::label::resolve", spans, KOKKOS_LAMBDA(Index span) {
        // Each step is stored, so that threads shorten each other's paths.
        for (Id entry = load_shared(entries + span); entry >= Forest::parent_mark;) {
          entry = load_shared(entries + (entry ^ Forest::parent_mark));
          store_shared(entries + span, entry);
        }
      });
  return pieces;
}

}  // namespace on_threads

namespace {

Adjacency with_values(Dense values) {
  Adjacency adjacency;
  adjacency.values = values.data;
  adjacency.value_bytes = static_cast<int>(size_of(values.type));
  adjacency.magnitude = magnitude_bits(values.type);
  return adjacency;
}

void find_pieces(Slab& slab, Adjacency adjacency, Connectivity connectivity) {
  slab.piece = DeviceArray<Id>(number_spans(slab));
  if (slab.piece.size() == 0) return;
  adjacency.spans = slab.spans();
  if (work_in_blocks()) {
    in_blocks::unite_spans(slab, adjacency, connectivity);
    slab.pieces = in_blocks::number_pieces(slab);
  } else {
    on_threads::unite_spans(adjacency, connectivity);
    slab.pieces = on_threads::number_pieces(slab.piece.data(), slab.piece.size());
  }
}

}  // namespace

Index number_spans(Slab& slab) {
  slab.first = DeviceArray<Id>(slab.grid.words() + 1);
  return work_in_blocks() ? in_blocks::number_spans(slab)
                          : on_threads::number_spans(slab.spans(), slab.first.data());
}

Slab label_bits(const Grid& grid, BitArray bits, Connectivity connectivity) {
  Slab slab;
  slab.grid = grid;
  slab.bits = std::move(bits);
  find_pieces(slab, {}, connectivity);
  return slab;
}

Slab label_values(const Grid& grid, ValueBits packed, Dense values, Connectivity connectivity) {
  Slab slab;
  slab.grid = grid;
  slab.bits = std::move(packed.bits);
  slab.starts = std::move(packed.starts);
  Adjacency adjacency = with_values(values);
  adjacency.same_up = packed.same_up.data();
  adjacency.same_back = packed.same_back.data();
  find_pieces(slab, adjacency, connectivity);
  return slab;
}

void find_piece_values(Slab& slab, Dense values) {
  slab.values = DeviceArray<std::uint64_t>::zeros(slab.pieces);
  std::uint64_t* const of_piece = slab.values.data();
  const Adjacency dense = with_values(values);
  const Spans spans = slab.spans();
  for_each(
      "voxspan::label::piece_values", slab.grid.words(), KOKKOS_LAMBDA(Index word) {
        spans.for_each_piece(word, all_bits, [&](Id piece, Word mask) {
          // Spares most of a second pass over the values. Racing threads store the same.
          if (load_shared(of_piece + piece) != 0) return;
          const Index voxel =
              Place::of(spans.grid, word).first_voxel(spans.grid) + lowest_bit(mask);
          if (const auto value = dense.value_at(voxel); value != 0) {
            store_shared(of_piece + piece, value);
          }
        });
      });
}

}  // namespace voxspan
