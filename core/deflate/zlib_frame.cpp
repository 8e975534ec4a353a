#include "core/deflate/zlib_frame.hpp"

namespace voxspan::deflate {

void begin_stream(BitWriter& writer) {
  writer.put(Bits{0x78, 8} + Bits{0x01, 8});  // Deflate with a 32 KiB window, at the fastest level.
}

void put_stored_block(ByteSpan bytes, bool last, BitWriter& writer) {
  writer.put({last ? 1U : 0U, 3});
  writer.pad_to_byte();
  writer.put(Bits{bytes.size(), 16} + Bits{bytes.size() ^ UINT16_MAX, 16});
  if (!bytes.empty()) writer.put_bytes(bytes.data(), bytes.size());
}

void end_stream(std::uint32_t adler32, BitWriter& writer) {
  put_stored_block({}, true, writer);
  writer.put({__builtin_bswap32(adler32), 32});
}

}  // namespace voxspan::deflate
