#include "core/kernels/pack.hpp"

#include <array>

#include "core/kernels/launch.hpp"
#include "core/kernels/simd/simd.hpp"

namespace voxspan {
namespace {

/// A GPU thread packs a quarter of a word: for bytes, one 16-byte load.
constexpr int quarter_bits = 16;
using Quarter [[gnu::may_alias]] = std::uint16_t;

/// Narrow values stay packed, or each would take a register of its own.
template <class T>
struct __attribute__((aligned(16), may_alias)) Sixteen {
  using Cell = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int in_cell = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

  Cell cells[quarter_bits / in_cell];

  KOKKOS_FORCEINLINE_FUNCTION T operator[](int i) const {
    return static_cast<T>(cells[i / in_cell] >> shift_of(i));
  }

  /// Pads with zeros.
  static KOKKOS_FORCEINLINE_FUNCTION Sixteen first_of(const T* values, int count) {
    Sixteen some{};
    for (int i = 0; i < quarter_bits; ++i) {
      if (i < count) some.cells[i / in_cell] |= Cell{values[i]} << shift_of(i);
    }
    return some;
  }

  static KOKKOS_FORCEINLINE_FUNCTION int shift_of(int i) {
    return i % in_cell * 8 * int{sizeof(T)};
  }
};

struct InInterval {
  BitInterval interval;

  template <class T>
  KOKKOS_INLINE_FUNCTION bool operator()(T value, Index /*voxel*/) const {
    return interval.holds(value);
  }
};

template <class T, class Test>
KOKKOS_FORCEINLINE_FUNCTION unsigned test_sixteen(const Test& test, const Sixteen<T>& some,
                                                  Index voxel) {
  unsigned found = 0;
  for (int i = 0; i < quarter_bits; ++i) found |= test(some[i], voxel + i) ? 1U << i : 0;
  return found;
}

/// Four bytes at a time, with borrows stopped by each byte's top bit. One by one, a GPU would take
/// twice as long to compare them as to load them.
KOKKOS_FORCEINLINE_FUNCTION unsigned test_sixteen(const InInterval& test,
                                                  const Sixteen<std::uint8_t>& some,
                                                  Index /*voxel*/) {
  constexpr unsigned tops = 0x80808080U;
  const unsigned low = static_cast<unsigned>(test.interval.low) * 0x01010101U;
  const unsigned width = static_cast<unsigned>(test.interval.width) * 0x01010101U;
  unsigned found = 0;
  for (int i = 0; i < quarter_bits; i += 4) {
    const auto four = some.cells[i / 4];
    const unsigned offset = ((four | tops) - (low & ~tops)) ^ ((four ^ ~low) & tops);
    const unsigned within =
        (~offset & width) | (~(offset ^ width) & ((width | tops) - (offset & ~tops)));
    found |= (within & tops) * 0x00204081U >> 28U << i;
  }
  return found;
}

/// Fills the quarter words with test(value, its flat index).
template <class T, class Test>
struct PackKernel {
  static constexpr int per_thread = sizeof(T) <= 2 ? 2 : 1;
  using Share = Interleaved<per_thread>;

  Grid grid;
  const T* values;
  bool aligned;
  Test test;
  Word* bits;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    Sixteen<T> some[per_thread];
    Index voxel[per_thread];
    int count[per_thread];
    for (int k = 0; k < per_thread; ++k) {
      const Index quarter = Share::item(thread, k);
      voxel[k] = quarter * quarter_bits;
      count[k] = quarter < 4 * grid.words() ? quarter_bits : 0;
      if (grid.width % word_bits != 0 && count[k] > 0) {
        const Place place = Place::of(grid, quarter / 4);
        const int offset = static_cast<int>(quarter % 4) * quarter_bits;
        voxel[k] = place.first_voxel(grid) + offset;
        count[k] = grid.width - place.x() - offset;
      }
      if (aligned && count[k] >= quarter_bits) {
        some[k] = *reinterpret_cast<const Sixteen<T>*>(values + voxel[k]);
      } else {
        some[k] = Sixteen<T>::first_of(values + voxel[k], count[k]);
      }
    }
    for (int k = 0; k < per_thread; ++k) {
      unsigned found = 0;
      if (count[k] > 0) {
        found = test_sixteen(test, some[k], voxel[k]);
        if (count[k] < quarter_bits) found &= (1U << count[k]) - 1;
      }
      const Index quarter = Share::item(thread, k);
      if (quarter < 4 * grid.words()) {
        reinterpret_cast<Quarter*>(bits)[quarter] = static_cast<std::uint16_t>(found);
      }
    }
  }
};

template <class T, class Test>
void pack_with(const char* label, const Grid& grid, const T* values, Test test, Word* bits) {
  const bool aligned =
      reinterpret_cast<std::uintptr_t>(values) % 16 == 0 && bytes_of<T>(grid.width) % 16 == 0;
  using Kernel = PackKernel<T, Test>;
  for_each(label, Kernel::Share::threads_for(4 * grid.words()),
           Kernel{grid, values, aligned, test, bits});
}

struct InSet {
  const BitInterval* intervals;
  int count;

  template <class T>
  KOKKOS_INLINE_FUNCTION bool operator()(T value, Index /*voxel*/) const {
    return set_holds(intervals, count, value);
  }
};

template <class T>
struct EqualsEarlier {
  const T* values;
  Index distance;
  Index voxels;
  T magnitude;

  KOKKOS_INLINE_FUNCTION bool operator()(T value, Index voxel) const {
    if (voxel < distance || voxel >= voxels) return false;
    const T other = values[voxel - distance];
    return value == other || ((value | other) & magnitude) == 0;
  }
};

/// Where each voxel equals the one `distance` before it.
struct Equality {
  Index distance;
  Word* bits;
};

void pack_on_threads(const Grid& grid, Dense dense, const ValueSet& set, Word* bits,
                     std::span<const Equality> equalities) {
  with_unsigned_of_size(size_of(dense.type), [&]<class T>(T) {
    const auto* values = static_cast<const T*>(dense.data);
    if (set.size() == 1) {
      pack_with("voxspan::pack::members", grid, values, InInterval{set[0]}, bits);
    } else {
      const auto intervals = DeviceArray<BitInterval>::copy_of(set);
      pack_with("voxspan::pack::members", grid, values,
                InSet{intervals.data(), static_cast<int>(set.size())}, bits);
    }
    for (const Equality& equality : equalities) {
      const auto magnitude = static_cast<T>(magnitude_bits(dense.type));
      pack_with("voxspan::pack::equal", grid, values,
                EqualsEarlier<T>{values, equality.distance, grid.voxels(), magnitude},
                equality.bits);
    }
  });
}

void pack_equal_rows(const Grid& grid, Dense dense, Range rows, const Equality& equality) {
  const std::size_t size = size_of(dense.type);
  const auto at = [&](Index voxel) {
    return static_cast<const std::byte*>(dense.data) + voxel * static_cast<Index>(size);
  };
  const auto pack = [&](Range some, const std::byte* others) {
    simd::pack_equal(at(some.begin * grid.width), others, {some.size(), grid.width, size},
                     magnitude_bits(dense.type), equality.bits + some.begin * grid.row_words);
  };
  if (rows.begin == 0 && equality.distance < grid.width) {
    // Nothing may be read before the first voxel.
    std::vector<std::byte> shifted(size);
    shifted.insert(shifted.end(), at(0), at(grid.width - 1));
    pack({0, 1}, shifted.data());
  }
  // Earlier rows have no such neighbour, and are masked later.
  rows.begin = std::max(rows.begin, divide_up(equality.distance, grid.width));
  if (!rows.empty()) pack(rows, at(rows.begin * grid.width - equality.distance));
}

void pack_in_blocks(const Grid& grid, Dense dense, const ValueSet& set, Word* bits,
                    std::span<const Equality> equalities) {
  // So that the values are still in the first cache when they are compared.
  constexpr Index cached_bytes = Index{16} << 10U;
  constexpr Index fewest_voxels = Index{1} << 17U;
  const std::size_t size = size_of(dense.type);
  const Index row_bytes = grid.width * static_cast<Index>(size);
  const Index step = equalities.empty() ? grid.rows() : divide_up(cached_bytes, row_bytes);
  const Index blocks = block_count(grid.rows(), divide_up(fewest_voxels, grid.width));
  for_each_block("voxspan::pack", blocks, [&](Index block) {
    const Range own = even_share(grid.rows(), blocks, block);
    for (Index row = own.begin; row < own.end; row += step) {
      const Range rows{row, std::min(row + step, own.end)};
      simd::pack_members(static_cast<const std::byte*>(dense.data) + row * row_bytes,
                         {rows.size(), grid.width, size}, set, bits + row * grid.row_words);
      for (const Equality& equality : equalities) pack_equal_rows(grid, dense, rows, equality);
    }
  });
}

void pack(const Grid& grid, Dense dense, const ValueSet& set, Word* bits,
          std::span<const Equality> equalities) {
  (work_in_blocks() ? pack_in_blocks : pack_on_threads)(grid, dense, set, bits, equalities);
}

/// Equal values count only between two foreground voxels that are neighbours.
struct KeepForegroundPairs {
  Grid grid;
  const Word* bits;
  Word* starts;
  Word* same_up;
  Word* same_back;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Place place = Place::of(grid, word);
    const Word here = bits[word];
    const Word left = here << 1U | (place.column > 0 ? bits[word - 1] >> 63U : 0);
    starts[word] = here & ~(starts[word] & left);
    same_up[word] = place.y > 0 ? same_up[word] & here & bits[word - grid.row_words] : 0;
    same_back[word] = place.z > 0 ? same_back[word] & here & bits[word - grid.plane_words()] : 0;
  }
};

}  // namespace

BitArray pack_members(const Grid& grid, Dense values, const ValueSet& set) {
  BitArray bits(grid);
  pack(grid, values, set, bits.data(), {});
  return bits;
}

ValueBits pack_values(const Grid& grid, Dense values, const ValueSet& set, const Word* sample) {
  ValueBits packed{BitArray(grid), BitArray(grid), BitArray(grid), BitArray(grid)};
  const std::array equalities{Equality{1, packed.starts.data()},
                              Equality{grid.width, packed.same_up.data()},
                              Equality{Index{grid.width} * grid.height, packed.same_back.data()}};
  pack(grid, values, set, packed.bits.data(), equalities);
  keep_inside(grid, sample, packed.bits.data());
  for_each("voxspan::pack::foreground_pairs", grid.words(),
           KeepForegroundPairs{grid, packed.bits.data(), packed.starts.data(),
                               packed.same_up.data(), packed.same_back.data()});
  return packed;
}

void keep_inside(const Grid& grid, const Word* sample, Word* bits) {
  if (sample == nullptr) return;
  for_each(
      "voxspan::pack::keep_inside", grid.words(),
      KOKKOS_LAMBDA(Index word) { bits[word] &= sample[word]; });
}

BitArray background_of(const Grid& grid, const Word* sample, const Word* bits) {
  BitArray background(grid);
  Word* const out = background.data();
  for_each(
      "voxspan::pack::background", grid.words(), KOKKOS_LAMBDA(Index word) {
        out[word] = ~bits[word] &
                    (sample != nullptr ? sample[word] : grid.bits_in(Place::of(grid, word).column));
      });
  return background;
}

void add_pieces(const Slab& slab, const Buffer<std::uint8_t>& chosen, Word* bits) {
  const auto on_device = DeviceArray<std::uint8_t>::copy_of(chosen);
  const std::uint8_t* const flags = on_device.data();
  const Spans spans = slab.spans();
  for_each(
      "voxspan::pack::add_pieces", slab.grid.words(), KOKKOS_LAMBDA(Index word) {
        spans.for_each_piece(word, all_bits, [&](Id piece, Word mask) {
          if (flags[piece] != 0) bits[word] |= mask;
        });
      });
}

}  // namespace voxspan
