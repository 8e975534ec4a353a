#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace voxspan::deflate {

/// A string of bits, the first in the lowest place.
struct Bits {
  std::uint64_t value = 0;
  std::uint64_t length = 0;

  friend Bits operator+(Bits first, Bits second) {
    return {first.value | second.value << first.length, first.length + second.length};
  }
};

/// Appends bits to a buffer without a branch, for which it needs `slack` spare bytes at the end.
/// A copy marks a position to go back to.
class BitWriter {
 public:
  static constexpr std::uint64_t most_bits = 56;
  static constexpr std::size_t slack = sizeof(std::uint64_t);

  explicit BitWriter(std::byte* buffer) : next_(buffer) {}

  /// At most `most_bits` at once.
  void put(Bits bits) {
    static_assert(std::endian::native == std::endian::little);
    pending_ |= bits.value << count_;
    count_ += bits.length;
    std::memcpy(next_, &pending_, sizeof pending_);
    next_ += count_ / 8;
    pending_ >>= count_ & most_bits;
    count_ %= 8;
  }

  void pad_to_byte() { put({0, (8 - count_) % 8}); }

  /// Only on a byte boundary.
  void put_bytes(const std::byte* bytes, std::size_t size) {
    std::memcpy(next_, bytes, size);
    next_ += size;
  }

  [[nodiscard]] std::size_t bits_since(const BitWriter& earlier) const {
    return 8 * static_cast<std::size_t>(next_ - earlier.next_) + count_ - earlier.count_;
  }

 private:
  std::byte* next_;
  std::uint64_t pending_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace voxspan::deflate
