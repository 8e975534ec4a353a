#include "io/output/write_failure.hpp"

#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace voxspan::io {

void fail_to_write(const std::filesystem::path& target, const std::string& reason) {
  const std::string start = "cannot write " + target.string() + ": ";
  for (const int code : {ENOSPC, EDQUOT, EFBIG}) {
    if (reason.ends_with(std::strerror(code))) {
      throw std::runtime_error(start + std::strerror(code) + ". Make room, or write elsewhere");
    }
  }
  throw std::runtime_error(start + reason);
}

}  // namespace voxspan::io
