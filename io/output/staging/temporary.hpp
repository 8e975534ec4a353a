#pragma once

#include <filesystem>

namespace voxspan::io {

/// Removes a file, or a folder of files, when it is destroyed or `remove_temporary_files` runs.
class Temporary {
 public:
  explicit Temporary(std::filesystem::path path);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// From now on only the destructor removes it.
  void hide_from_signals();
  /// From now on nothing removes it.
  void keep();

 private:
  std::filesystem::path path_;
  /// In the list that a signal handler sees, or -1.
  int slot_ = -1;
  bool kept_ = false;
};

/// Removes a file, or a folder of files, as far as it can. Async-signal-safe.
void remove_quietly(const char* path) noexcept;

}  // namespace voxspan::io
