#include "core/deflate/chunk_frame.hpp"

#include <algorithm>
#include <functional>

namespace voxspan::deflate {

ChunkFrame::ChunkFrame(const RunCode& code) : end_of_block_(code.end_of_block) {
  BitWriter writer(opening_.data());
  begin_stream(writer);
  for (const Bits bits : code.header) writer.put(bits);
  opening_bits_ = static_cast<Index>(writer.bits_since(BitWriter(opening_.data())));
}

Index ChunkFrame::room_for(Index token_bits) const {
  return divide_up(opening_bits_ + token_bits + longest_code, 8) + Index{frame_bytes};
}

ByteSpan ChunkFrame::complete(std::byte* stream, Index token_bits, std::uint32_t adler32) const {
  std::transform(stream, stream + divide_up(opening_bits_, 8), opening_.begin(), stream,
                 std::bit_or<>());
  const auto end = static_cast<std::uint64_t>(opening_bits_ + token_bits);
  BitWriter writer(stream + end / 8);
  writer.put({std::to_integer<std::uint64_t>(stream[end / 8]), end % 8});
  writer.put(end_of_block_);
  end_stream(adler32, writer);
  return {stream, writer.bits_since(BitWriter(stream)) / 8};
}

}  // namespace voxspan::deflate
