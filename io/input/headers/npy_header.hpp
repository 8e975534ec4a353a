#pragma once

#include <string_view>
#include <vector>

#include "io/input/headers/header_error.hpp"
#include "io/input/volume_spec.hpp"

namespace voxspan::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr Index longest_npy_header = Index{128} << 10;

struct NpyHeader {
  std::vector<Index> shape;
  DataType type = DataType::uint8;
  ByteOrder order = ByteOrder::little;
  bool fortran_order = false;
  Index data_offset = 0;
};

/// `head` is the start of the file. Throws HeaderError.
NpyHeader parse_npy_header(std::string_view head);

}  // namespace voxspan::io
