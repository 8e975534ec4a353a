// Labelling on a GPU, in five launches over one array that has an entry for each span:
//
//   number_spans   a scan over the words gives each its first span
//   link           a span's first contact upwards becomes its parent, by a plain store
//   unite          the other contacts, by compare-and-swap
//   number_roots   a compaction replaces each root's entry by its piece
//   resolve        the others follow their parents to a piece
//
// The forms for a CPU are in cpu/, and the functions at the end choose between the two.

#include "core/label/label.hpp"

#include "core/exec/launch.hpp"
#include "core/exec/primitives/compact.hpp"
#include "core/exec/primitives/scan.hpp"
#include "core/label/contacts.hpp"
#include "core/label/cpu/in_blocks.hpp"
#include "core/label/forest.hpp"
#include "core/support/check.hpp"

namespace voxspan {
namespace on_device {

KOKKOS_INLINE_FUNCTION Word comes_in(const Spans& spans, Index word) {
  const auto column =
      static_cast<std::uint32_t>(word) % static_cast<std::uint32_t>(spans.grid.row_words);
  return spans.comes_in(word, all_bits_if(column > 0));
}

/// Scans the spans that end in each word. The one that goes on is the next word's first.
Index number_spans(const Spans& spans, Id* first) {
  const Index words = spans.grid.words();
  return transform_exclusive_scan(
      kernel_space(), "voxspan::label::number_spans", words + 1,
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
  Adjacency slab;
  Strips strips;
  Lanes lanes;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const Spans& spans = slab.spans;
    const Word lane = lanes.bits_of(thread);
    Id first_above = 0;
    Id count_above = 0;
    strips.walk(spans.grid, lanes.strip_of(thread), [&](const Place& place) {
      const Sides sides = Sides::of(spans.grid, place);
      const Word entries = spans.entries(place.word);
      const Word starts = entries ^ spans.comes_in(place.word, sides.left);
      const Word links = Rule::at(slab, place.word, sides).link;
      const Word own = starts & lane;
      const Id first =
          spans.first[place.word] + static_cast<Id>(count_bits(entries & ~own & (own - 1)));
      const Index word_above = place.word - (spans.grid.row_words & static_cast<Index>(sides.up));
      const WordSpans row_above = spans.in_word(word_above);
      Id span = first;
      for (Word left = own; left != 0; left = without_lowest_bit(left), ++span) {
        const Word after_start = ~(left ^ (left - 1));
        const Word later = starts & after_start;
        const Word link = links & (after_start | left) & ~later & (later - 1);
        Id entry = span ^ Forest::parent_mark;
        if (link != 0) {
          const Id above = row_above.span_at(lowest_bit(link));
          entry =
              above - first_above < count_above ? spans.piece[above] : above ^ Forest::parent_mark;
        }
        spans.piece[span] = entry;
      }
      first_above = first;
      count_above = span - first;
    });
  }
};

/// A thread's unions wait for the end of its strip, so that a warp's threads do theirs side by
/// side.
class Unions {
 public:
  KOKKOS_INLINE_FUNCTION explicit Unions(Forest forest) : forest_(forest) {}

  KOKKOS_INLINE_FUNCTION void add(Id a, Id b) {
    if (count_ == room) carry_out();
    waiting_[count_++] = {a, b};
  }

  KOKKOS_INLINE_FUNCTION void carry_out() {
    for (int i = 0; i < count_; ++i) {
      // From the parents: a span is seldom asked for twice, so a shorter path would not repay a
      // store.
      forest_.unite(forest_.parent(waiting_[i].a), forest_.parent(waiting_[i].b));
    }
    count_ = 0;
  }

 private:
  static constexpr int room = 32;

  struct alignas(8) Pair {
    Id a;
    Id b;
  };

  Forest forest_;
  int count_ = 0;
  Pair waiting_[room];
};

template <class Rule>
struct UniteKernel {
  Adjacency slab;
  Strips strips;

  /// One loop for all rows, which keeps a warp's threads together.
  KOKKOS_INLINE_FUNCTION void unite_all(Index word, Contacts& found, Unions& unions) const {
    const Spans& spans = slab.spans;
    const WordSpans own = spans.in_word(word);
    WordSpans others[Rule::united_rows] = {};
    for (int row = 0; row < Rule::united_rows; ++row) {
      if (found.unite[row] == 0) continue;
      others[row] = spans.in_word(word - rows_before(spans.grid, row) * spans.grid.row_words);
    }
    for (;;) {
      Word contacts = 0;
      WordSpans other{};
      for (int row = 0; row < Rule::united_rows; ++row) {
        if (contacts != 0) continue;
        contacts = found.unite[row];
        other = others[row];
        found.unite[row] = without_lowest_bit(contacts);
      }
      if (contacts == 0) return;
      unions.add(own.span_at(lowest_bit(contacts)), other.span_at(lowest_bit(contacts)));
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index strip) const {
    Unions unions(Forest{slab.spans.piece});
    strips.walk(slab.spans.grid, strip, [&](const Place& place) { unite_word(place, unions); });
    unions.carry_out();
  }

  KOKKOS_INLINE_FUNCTION void unite_word(const Place& place, Unions& unions) const {
    const Index word = place.word;
    const Forest forest{slab.spans.piece};
    Contacts found = Rule::at(slab, word, Sides::of(slab.spans.grid, place));
    if ((found.unite[0] | found.unite[1] | found.unite[2] | found.unite[3]) != 0) {
      unite_all(word, found, unions);
    }
    for (int row = 0; row != Rule::compared_rows; ++row) {
      for (Word left = found.compare[row]; left != 0; left = without_lowest_bit(left)) {
        slab.for_each_touch(word, lowest_bit(left), row,
                            (row <= back ? Rule::straight : Rule::diagonal) > 0,
                            [&](Voxel a, Voxel b) {
                              if (slab.values.value(a.index) == slab.values.value(b.index))
                                forest.unite(a.span, b.span);
                            });
      }
    }
  }
};

void unite_spans(const Adjacency& slab, Index spans, Connectivity connectivity) {
  const Grid& grid = slab.spans.grid;
  // Longer strips give flatter trees, and fewer threads to hide the latency.
  const Strips linking{32};
  // Where words hold many spans, as in noise, a thread that stored them all would share no memory
  // transaction with its neighbours, and one word has unions enough. Elsewhere a few rows even out
  // the unions among a warp's threads.
  const bool crowded = spans > 6 * grid.words();
  const Lanes lanes{crowded ? 2 : 0};
  const Strips uniting{crowded ? 1 : 8};
  with_rule(slab, connectivity, [&]<class Rule>(Rule) {
    for_each("voxspan::label::link", lanes.threads_for(linking.count(grid)),
             LinkKernel<Rule>{slab, linking, lanes});
    for_each("voxspan::label::unite", uniting.count(grid), UniteKernel<Rule>{slab, uniting});
  });
}

/// Follows each span's parents up to an entry that holds a piece.
struct ResolveKernel {
  static constexpr int per_thread = 4;
  using Share = Interleaved<per_thread>;

  Id* entries;
  Index spans;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    Id entry[per_thread];
    Id marks = 0;
    for (int k = 0; k < per_thread; ++k) {
      entry[k] = Share::item(thread, k) < spans ? load_shared(entries + Share::item(thread, k)) : 0;
      marks |= entry[k];
    }
    while (marks >= Forest::parent_mark) {
      Id next[per_thread];
      for (int k = 0; k < per_thread; ++k) {
        const Id parent = entry[k] ^ Forest::parent_mark;
        next[k] = parent < Forest::parent_mark ? load_shared(entries + parent) : entry[k];
      }
      marks = 0;
      for (int k = 0; k < per_thread; ++k) {
        // Each step is stored, so that threads shorten each other's paths.
        if (next[k] != entry[k]) store_shared(entries + Share::item(thread, k), next[k]);
        marks |= entry[k] = next[k];
      }
    }
  }
};

Index number_pieces(Id* entries, Index spans) {
  const Index pieces = compact_indices(
      kernel_space(), "voxspan::label::number_roots", spans,
      KOKKOS_LAMBDA(Index span) { return (entries[span] ^ Forest::parent_mark) == span; },
      KOKKOS_LAMBDA(Index span, Index piece) { entries[span] = static_cast<Id>(piece); });
  for_each("voxspan::label::resolve", ResolveKernel::Share::threads_for(spans),
           ResolveKernel{entries, spans});
  return pieces;
}

}  // namespace on_device

namespace {

void find_pieces(Slab& slab, Adjacency adjacency, Connectivity connectivity) {
  slab.piece = DeviceArray<Id>(number_spans(slab));
  if (slab.piece.size() == 0) return;
  adjacency.spans = slab.spans();
  if (work_in_blocks()) {
    in_blocks::unite_spans(slab, adjacency, connectivity);
    slab.pieces = in_blocks::number_pieces(slab);
  } else {
    on_device::unite_spans(adjacency, slab.piece.size(), connectivity);
    slab.pieces = on_device::number_pieces(slab.piece.data(), slab.piece.size());
  }
  VOXSPAN_ASSERT(slab.pieces > 0 && slab.pieces <= slab.piece.size());
}

}  // namespace

Index number_spans(Slab& slab) {
  VOXSPAN_ASSERT(slab.grid.voxels() <= max_slab_voxels);
  slab.first = DeviceArray<Id>(slab.grid.words() + 1);
  return work_in_blocks() ? in_blocks::number_spans(slab)
                          : on_device::number_spans(slab.spans(), slab.first.data());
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
  find_pieces(slab, {{}, packed.same_up.data(), packed.same_back.data(), Samples::of(values)},
              connectivity);
  return slab;
}

void find_piece_values(Slab& slab, Dense values) {
  slab.values = DeviceArray<std::uint64_t>::zeros(slab.pieces);
  std::uint64_t* const of_piece = slab.values.data();
  const Samples dense = Samples::of(values);
  const Spans spans = slab.spans();
  for_each(
      "voxspan::label::piece_values", slab.grid.words(), KOKKOS_LAMBDA(Index word) {
        spans.for_each_piece(word, all_bits, [&](Id piece, Word mask) {
          // Spares most of a second pass over the values. Racing threads store the same.
          if (load_shared(of_piece + piece) != 0) return;
          const Index voxel =
              Place::of(spans.grid, word).first_voxel(spans.grid) + lowest_bit(mask);
          if (const auto value = dense.value(voxel); value != 0) {
            store_shared(of_piece + piece, value);
          }
        });
      });
}

void add_pieces(const Slab& slab, const Buffer<std::uint8_t>& chosen, Word* bits) {
  const auto on_device = DeviceArray<std::uint8_t>::copy_of(chosen);
  const std::uint8_t* const flags = on_device.data();
  const Spans spans = slab.spans();
  for_each(
      "voxspan::label::add_pieces", slab.grid.words(), KOKKOS_LAMBDA(Index word) {
        spans.for_each_piece(word, all_bits, [&](Id piece, Word mask) {
          if (flags[piece] != 0) bits[word] |= mask;
        });
      });
}

}  // namespace voxspan
