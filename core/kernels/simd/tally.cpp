#include <stdexcept>
#include <type_traits>

#include "core/base/instruction_set.hpp"
#include "core/kernels/simd/simd.hpp"

#ifdef VOXSPAN_X86
#include <immintrin.h>
#endif

namespace voxspan::simd {
namespace {

#ifdef VOXSPAN_X86
using Ints [[gnu::vector_size(64)]] = std::int32_t;
using Longs [[gnu::vector_size(64)]] = std::int64_t;

/// The lowest of 32 unsigned lanes.
VOXSPAN_TARGET_AVX512 inline int lowest_lane(__m512i lanes) {
  const __m256i half = _mm256_min_epu16(_mm512_maskz_extracti64x4_epi64(0xF, lanes, 0),
                                        _mm512_maskz_extracti64x4_epi64(0xF, lanes, 1));
  const __m128i quarter =
      _mm_min_epu16(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
  return _mm_cvtsi128_si32(_mm_minpos_epu16(quarter)) & 0xFFFF;
}

VOXSPAN_TARGET_AVX512 inline Index sum_of_lanes(Longs lanes) {
  const auto half = __builtin_shufflevector(lanes, lanes, 0, 1, 2, 3) +
                    __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7);
  const auto quarter =
      __builtin_shufflevector(half, half, 0, 1) + __builtin_shufflevector(half, half, 2, 3);
  return quarter[0] + quarter[1];
}

/// Adds neighbouring unsigned lanes into lanes twice as wide.
VOXSPAN_TARGET_AVX512 inline Longs widened(__m512i lanes) {
  return (Longs(lanes) & 0xFFFFFFFF) + (Longs(lanes) >> 32 & 0xFFFFFFFF);
}

template <class T>
VOXSPAN_TARGET_AVX512 Tally<Index> tally_with_avx512(const T* values, Word mask) {
  // Products of pairs take signed lanes, and the search for a minimum unsigned ones.
  constexpr int bias = std::is_same_v<T, std::uint16_t> ? 0x8000 : 0;
  const __m512i top = _mm512_set1_epi16(INT16_MIN);
  const __m512i ones = _mm512_set1_epi16(1);
  __m512i lowest = _mm512_set1_epi16(-1);
  __m512i highest = _mm512_setzero_si512();
  Ints sums{};
  Longs squares{};
  for (int x = 0; x < word_bits; x += 32) {
    const auto chosen = static_cast<__mmask32>(mask >> x);
    __m512i some = sizeof(T) == 1
                       ? _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8(chosen, values + x))
                       : _mm512_maskz_loadu_epi16(chosen, values + x);
    if (bias != 0) some = _mm512_maskz_sub_epi16(chosen, some, top);
    sums += Ints(_mm512_madd_epi16(some, ones));
    squares += widened(_mm512_madd_epi16(some, some));
    lowest = _mm512_mask_min_epu16(lowest, chosen, lowest, some ^ top);
    highest = _mm512_mask_max_epu16(highest, chosen, highest, some ^ top);
  }
  const Index sum = sum_of_lanes((Longs(sums) << 32 >> 32) + (Longs(sums) >> 32));
  const Index count = count_bits(mask);
  return {sum + bias * count, sum_of_lanes(squares) + bias * (2 * sum + bias * count),
          lowest_lane(lowest) + bias - 0x8000, 0xFFFF - lowest_lane(~highest) + bias - 0x8000};
}
#endif

}  // namespace

bool can_tally() { return instruction_set() == InstructionSet::avx512; }

template <class T>
Tally<Index> tally_masked([[maybe_unused]] const T* values, [[maybe_unused]] Word mask) {
#ifdef VOXSPAN_X86
  return tally_with_avx512(values, mask);
#else
  throw std::logic_error("tally_masked needs AVX-512");
#endif
}

template Tally<Index> tally_masked(const std::uint8_t*, Word);
template Tally<Index> tally_masked(const std::uint16_t*, Word);
template Tally<Index> tally_masked(const std::int16_t*, Word);

}  // namespace voxspan::simd
