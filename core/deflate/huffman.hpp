#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/deflate/bit_writer.hpp"

namespace voxspan::deflate {

/// A complete canonical code of at most `longest` bits for the symbols whose count is not 0.
/// There must be at least two of those.
std::vector<Bits> huffman_code(std::span<const std::uint32_t> counts, unsigned longest);

/// What starts a block, not the last of its stream, that uses these codes (RFC 1951, 3.2.7).
std::vector<Bits> block_header(std::span<const Bits> literals_and_lengths,
                               std::span<const Bits> distances);

}  // namespace voxspan::deflate
