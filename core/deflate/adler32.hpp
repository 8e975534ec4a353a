#pragma once

#include <cstdint>

#include "core/base/bytes.hpp"

namespace voxspan::deflate {

/// The checksum that ends a zlib stream. zlib's own would take longer than the encoding.
std::uint32_t adler32_of(ByteSpan bytes);

}  // namespace voxspan::deflate
