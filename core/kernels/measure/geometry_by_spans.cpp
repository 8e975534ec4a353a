#include "core/kernels/measure/geometry_by_spans.hpp"

#include <array>

#include "core/kernels/measure/measurement.hpp"
#include "core/kernels/measure/reduce_blocks.hpp"
#include "core/kernels/simd/simd.hpp"

namespace voxspan {
namespace {

/// The first and last voxels of the spans in some words, which are cut at the ends of those words.
class SpanEnds {
 public:
  static constexpr int most_words = 512;

  void list(const Spans& spans, Range words, int first_column) {
    const auto count = static_cast<std::size_t>(words.size());
    const Word* const bits = spans.bits + words.begin;
    // Which voxels go on from the one before.
    if (spans.starts == nullptr) {
      for (std::size_t i = 0; i < count; ++i)
        ends_[i] = bits[i] & (bits[i] << 1U | (bits - 1)[i] >> 63U);
    } else {
      for (std::size_t i = 0; i < count; ++i) ends_[i] = bits[i] & ~(spans.starts + words.begin)[i];
    }
    const auto row_words = static_cast<std::size_t>(spans.grid.row_words);
    for (auto i = row_words - static_cast<std::size_t>(first_column); i < count; i += row_words) {
      ends_[i] &= ~Word{1};
    }
    ends_[0] &= ~Word{1};
    ends_[count] = 0;
    for (std::size_t i = 0; i < count; ++i) {
      starts_[i] = bits[i] & ~ends_[i];
      ends_[i] = bits[i] & ~(ends_[i] >> 1U | ends_[i + 1] << 63U);
    }
    size = simd::list_set_bits(starts_.data(), static_cast<int>(count), first.data());
    simd::list_set_bits(ends_.data(), static_cast<int>(count), last.data());
  }

  int size;
  std::array<std::uint16_t, (most_words + 1) * std::size_t{word_bits}> first, last;

 private:
  std::array<Word, most_words + 1> starts_, ends_;
};

struct SpanWalk {
  Spans spans;
  int z_begin;

  template <class SumsOf>
  void operator()(Range words, const SumsOf& sums_of) const {
    const Grid& grid = spans.grid;
    const std::unique_ptr<SpanEnds> ends(new SpanEnds);
    for (Index begin = words.begin; begin < words.end; begin += SpanEnds::most_words) {
      const Index end = std::min(begin + SpanEnds::most_words, words.end);
      Place place = Place::of(grid, begin);
      ends->list(spans, {begin, end}, place.column);
      const Id* const pieces = spans.piece + spans.first[begin];
      place.word -= place.column;
      for (Index span = 0; span < ends->size; place.to_next_row(grid)) {
        const Index next_row = place.word + grid.row_words;
        const Index row_end =
            next_row > end ? ends->size : spans.first[next_row] - spans.first[begin];
        const auto origin = static_cast<int>(place.word - begin) * word_bits;
        for (; span < row_end; ++span) {
          const auto i = static_cast<std::size_t>(span);
          add(sums_of(pieces[span]), z_begin + place.z, place.y, ends->first[i] - origin,
              ends->last[i] - origin);
        }
      }
    }
  }

  static void add(Geometry& sums, int z, int y, int first, int last) {
    const Index voxels = last - first + 1;
    sums.voxels += voxels;
    sums.sum[0] += voxels * z;
    sums.sum[1] += voxels * y;
    sums.sum[2] += voxels * (first + last) >> 1U;
    // The box of all but the smallest pieces seldom grows.
    if (z > sums.highest[0] || y > sums.highest[1] || last > sums.highest[2] ||
        y < sums.lowest[1] || first < sums.lowest[2]) [[unlikely]] {
      sums.fold({0, {}, {z, y, first}, {z, y, last}}, Plainly{});
    }
  }
};

}  // namespace

Bytes reduce_geometry_by_spans(const char* label, const Slab& slab, int z_begin) {
  return reduce_blocks<Geometry>(label, slab, SpanWalk{slab.spans(), z_begin});
}

}  // namespace voxspan
