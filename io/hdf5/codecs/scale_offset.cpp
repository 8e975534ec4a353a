#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "core/base/data_type.hpp"
#include "io/hdf5/codecs/codecs.hpp"

namespace voxspan::io::hdf5 {
namespace {

/// Positions among the filter's parameters.
enum Parameter : std::uint8_t {
  stated_bits = 1,
  element_count = 2,
  is_floating = 3,
  element_size = 4,
  is_big_endian = 6,
  has_fill = 7,
  fill_low = 8,
  fill_high = 9,
};

/// Reads numbers of up to 32 bits, most significant bit first. The caller has checked the length.
class BitReader {
 public:
  explicit BitReader(const std::byte* bytes) : next_(bytes) {}

  std::uint64_t take(unsigned bits) {
    for (; held_ < bits; held_ += 8) window_ = window_ << 8U | std::to_integer<unsigned>(*next_++);
    held_ -= bits;
    return window_ >> held_ & ((std::uint64_t{1} << bits) - 1);
  }

 private:
  const std::byte* next_;
  std::uint64_t window_ = 0;
  unsigned held_ = 0;
};

template <class T>
void unpack(BitReader reader, unsigned bits, std::uint64_t minimum,
            std::optional<std::uint64_t> fill, std::span<std::byte> out) {
  const std::uint64_t all_ones = (std::uint64_t{1} << bits) - 1;
  const std::uint64_t value_of_all_ones = fill.value_or(all_ones + minimum);
  for (std::size_t at = 0; at < out.size(); at += sizeof(T)) {
    const std::uint64_t high = sizeof(T) == 8 && bits > 32 ? reader.take(bits - 32) << 32U : 0;
    const std::uint64_t code = high | reader.take(std::min(bits, 32U));
    const auto value = static_cast<T>(code == all_ones ? value_of_all_ones : code + minimum);
    std::memcpy(&out[at], &value, sizeof value);
  }
}

}  // namespace

bool can_decode_scale_offset(FilterParameters parameters) {
  return std::endian::native == std::endian::little && parameters.size() > fill_high &&
         parameters[is_floating] == 0 && parameters[is_big_endian] == 0 &&
         std::has_single_bit(parameters[element_size]) && parameters[element_size] <= 8;
}

std::size_t decode_scale_offset(ByteSpan in, std::span<std::byte> out,
                                FilterParameters parameters) {
  const std::size_t width = parameters[element_size];
  const std::size_t count = parameters[element_count];
  if (count * width > out.size()) return count * width;
  out = out.first(count * width);

  std::size_t bits = parameters[stated_bits];
  std::uint64_t minimum = 0;
  if (bits != 8 * width) {
    ByteSpan header = take_bytes(in, 21);
    bits = take_little_endian(header, 4);
    minimum = take_little_endian(header, std::min<std::size_t>(take_little_endian(header, 1), 8));
  }
  if (bits > 8 * width) throw DamagedChunk("its scale-offset header is invalid");
  const ByteSpan packed = take_bytes(in, (count * bits + 7) / 8);
  if (bits == 8 * width) {
    std::copy(packed.begin(), packed.end(), out.begin());
    return out.size();
  }
  std::optional<std::uint64_t> fill;
  if (parameters[has_fill] == 1) {
    fill = std::uint64_t{parameters[fill_high]} << 32U | parameters[fill_low];
  }
  with_unsigned_of_size(width, [&](auto zero) {
    unpack<decltype(zero)>(BitReader(packed.data()), static_cast<unsigned>(bits), minimum, fill,
                           out);
  });
  return out.size();
}

}  // namespace voxspan::io::hdf5
