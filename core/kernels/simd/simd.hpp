#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/shape.hpp"
#include "core/base/value_set.hpp"
#include "core/base/words.hpp"

/// The host's inner loops. Each picks AVX-512, AVX2 or portable code at run time.
namespace voxspan::simd {

/// Consecutive rows of a dense array. As bits, each row starts a new word.
struct Rows {
  Index count = 0;
  int length = 0;
  std::size_t element_bytes = 1;
};

/// Sets the bit of each value that is in `set`.
void pack_members(const void* values, Rows rows, std::span<const BitInterval> set, Word* bits);

/// Sets the bit of each value that equals its counterpart in `others`. Values with none of the
/// `magnitude` bits are all equal.
void pack_equal(const void* values, const void* others, Rows rows, std::uint64_t magnitude,
                Word* bits);

/// How far `expand_spans` may read past the last label.
inline constexpr std::size_t label_padding = 64;

/// Writes to each foreground voxel its span's label, and 0 to the others. `labels` begins with the
/// rows' first span. `starts` is null unless spans can abut.
void expand_spans(const Word* bits, const Word* starts, const void* labels, Rows rows, void* out);

/// The most words whose bit positions fit 16 bits.
inline constexpr int max_listed_words = 1024;

/// Lists the positions of the set bits, ascending, and returns their number. `positions` needs
/// room for 64 more than that.
int list_set_bits(const Word* words, int count, std::uint16_t* positions);

template <class Number>
struct Tally {
  Number sum;
  Number squares;
  Number lowest;
  Number highest;
};

/// Whether `tally_masked` may be called. It needs AVX-512, which loads only the chosen values.
bool can_tally();

/// Of the values whose bit is set, for uint8, uint16 and int16. `mask` must not be 0.
template <class T>
Tally<Index> tally_masked(const T* values, Word mask);

}  // namespace voxspan::simd
