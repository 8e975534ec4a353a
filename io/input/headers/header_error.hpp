#pragma once

#include <stdexcept>

namespace voxspan::io {

/// What is wrong with a header, worded to follow the name of its file: "its shape is missing".
class HeaderError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace voxspan::io
