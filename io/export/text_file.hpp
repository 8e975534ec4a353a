#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>

namespace voxspan::io {

/// A file written from start to end. Throws std::system_error as soon as a write fails.
class TextFile {
 public:
  explicit TextFile(std::filesystem::path path)
      : path_(std::move(path)), stream_(path_, std::ios::binary) {
    check();
  }

  void write(std::string_view text) {
    stream_.write(text.data(), std::ssize(text));
    check();
  }

  /// A full disk may show only here.
  void close() {
    stream_.close();
    check();
  }

 private:
  void check() const {
    if (stream_.good()) return;
    const int reason = errno;
    throw std::system_error(reason, std::generic_category(), "cannot write " + path_.string());
  }

  std::filesystem::path path_;
  std::ofstream stream_;
};

}  // namespace voxspan::io
