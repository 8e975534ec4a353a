// The voxels that each number shares with each value of another volume.

#include "core/relate/device/tally_by_key.hpp"
#include "core/volume/pack.hpp"

namespace voxspan::relate {

struct CountOverlaps {
  static constexpr bool gives_names = true;
  static constexpr bool is_sparse = false;

  Spans spans;
  const Id* numbers;
  /// Only its bits and starts.
  Spans other;
  const void* values;
  std::size_t value_bytes;

  template <class Cache>
  VOXSPAN_INLINE void operator()(const Place& place, Cache& cache) const {
    const Word theirs = other.bits[place.word];
    if (theirs == 0) return;
    spans.for_each_piece(place.word, all_bits, [&](Id piece, Word mask) {
      for (Word left = mask & theirs; left != 0;) {
        const Word later = other.starts[place.word] & ~(left ^ (left - 1));
        const Word before_next = ~later & (later - 1);
        const Word value = value_at(place.first_voxel(spans.grid) + lowest_bit(left));
        cache[pair_key(cache.name_of(value), numbers[piece])].at[0] +=
            count_bits(left & before_next);
        left &= ~before_next;
      }
    });
  }

 private:
  [[nodiscard]] VOXSPAN_INLINE Word value_at(Index voxel) const {
    if (value_bytes == 1) return static_cast<const std::uint8_t*>(values)[voxel];
    if (value_bytes == 2) return static_cast<const std::uint16_t*>(values)[voxel];
    if (value_bytes == 4) return static_cast<const std::uint32_t*>(values)[voxel];
    return static_cast<const Word*>(values)[voxel];
  }
};

void count_overlaps(const NumberedScene& scene, Dense other, const ValueSet& counted,
                    const TakeRows<Overlap>& take) {
  constexpr Index usual_overlaps = 4;
  const Spans& spans = scene.scene.spans;
  const ValueBits packed = pack_values(spans.grid, other, counted, nullptr);
  const CountOverlaps count{spans,
                            scene.numbers,
                            {spans.grid, packed.bits.data(), packed.starts.data()},
                            other.data,
                            size_of(other.type)};
  tally_by_key<decltype(Overlap::counts)>(
      "voxspan::relate::overlaps", spans.grid, usual_overlaps * scene.largest, count,
      [&](const auto& found) {
        Buffer<Overlap> overlaps;
        overlaps.reserve(found.all.size());
        for (const auto& [key, counts] : found.all) {
          const Word value = found.named[(key >> 32U) - 1];
          overlaps.push_back({{static_cast<Id>(key), static_cast<Index>(value)}, counts});
        }
        take(std::move(overlaps));
      });
}

}  // namespace voxspan::relate
