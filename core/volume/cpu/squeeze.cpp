// A group's kind is how many times 8 bytes it keeps. Loops have no branch that depends on it.

#include "core/volume/cpu/squeeze.hpp"

#define HWY_TARGET_INCLUDE "core/volume/cpu/squeeze.cpp"
#include "core/simd/per_target.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxspan::HWY_NAMESPACE {
namespace {

using Group = hn::Full128<std::uint8_t>;
constexpr std::uint8_t zero = 0x80;

/// For each kind, where its bytes come from.
alignas(16) constexpr std::uint8_t narrowing[3][16] = {
    {}, {0, 2, 4, 6, 8, 10, 12, 14}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
alignas(16) constexpr std::uint8_t widening[3][16] = {
    {zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero,
     zero},
    {0, zero, 1, zero, 2, zero, 3, zero, 4, zero, 5, zero, 6, zero, 7, zero},
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};

HWY_INLINE void move_group(const std::uint8_t* from, const std::uint8_t* order, std::uint8_t* to) {
  hn::StoreU(hn::TableLookupBytesOr0(hn::LoadU(Group{}, from), hn::Load(Group{}, order)), Group{},
             to);
}

Index squeeze_units(const std::uint8_t* from, Index units, std::uint8_t* kinds) {
  std::uint8_t* to = kinds + units;
  for (Index unit = 0; unit < units; ++unit) {
    unsigned four = 0;
    for (unsigned group = 0; group < 4; ++group, from += 16) {
      std::uint8_t zeros[8];
      hn::StoreMaskBits(Group{}, hn::Eq(hn::LoadU(Group{}, from), hn::Zero(Group{})), zeros);
      const unsigned set = (zeros[0] & zeros[1]) ^ 0xFFU;
      const unsigned kind = (set != 0 ? 1U : 0U) + ((set & 0xAAU) != 0 ? 1U : 0U);
      move_group(from, narrowing[kind], to);
      to += std::size_t{8} * kind;
      four |= kind << 2 * group;
    }
    kinds[unit] = static_cast<std::uint8_t>(four);
  }
  return to - kinds;
}

void unsqueeze_units(const std::uint8_t* kinds, Index units, std::uint8_t* to) {
  const std::uint8_t* from = kinds + units;
  for (Index unit = 0; unit < units; ++unit) {
    for (unsigned group = 0, four = kinds[unit]; group < 4; ++group, four >>= 2U, to += 16) {
      move_group(from, widening[four & 3U], to);
      from += std::size_t{8} * (four & 3U);
    }
  }
}

}  // namespace
}  // namespace voxspan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxspan {

Index squeeze(const std::byte* from, Index bytes, std::byte* to) {
  return VOXSPAN_DISPATCH(squeeze_units)(reinterpret_cast<const std::uint8_t*>(from),
                                         bytes / squeezed_unit,
                                         reinterpret_cast<std::uint8_t*>(to));
}

void unsqueeze(const std::byte* from, Index bytes, std::byte* to) {
  VOXSPAN_DISPATCH(unsqueeze_units)
  (reinterpret_cast<const std::uint8_t*>(from), bytes / squeezed_unit,
   reinterpret_cast<std::uint8_t*>(to));
}

}  // namespace voxspan
#endif
