#pragma once

// Scratch space that moves fewer bytes than it holds, on several threads.
//
// It is a row of lines, such as planes, and each is cut into blocks. A block has a fixed place, and
// is squeezed there (cpu/squeeze.hpp) if it is written whole. One that is written in parts stays
// plain, so narrow parts do not move it again and again. The blocks go round several files, since
// a system lets only one thread at a time write to each.

#include <mutex>
#include <vector>

#include "core/support/bytes.hpp"
#include "core/volume/scratch_file.hpp"

namespace voxspan {

class SqueezedFile {
 public:
  static constexpr Index largest_block = Index{1} << 16U;

  /// Lines that are shorter than a block are neither cut nor squeezed.
  SqueezedFile(const std::string& folder, Index line_bytes, Index block_bytes);

  /// Before any use of the bytes up to `end`.
  void grow_to(Index end);

  /// How far this offset lies into a block that could be squeezed.
  [[nodiscard]] Index into_block(Index offset) const {
    return line_bytes_ == uncut ? 0 : offset % line_bytes_ % block_bytes_;
  }

  /// Several threads may call them at once, if none reads a block that another writes.
  void read(Index offset, std::byte* to, Index bytes) const;
  void write(Index offset, const std::byte* from, Index bytes);

 private:
  static constexpr Index uncut = INT64_MAX;

  struct Block {
    std::size_t number;
    Index bytes;
    const ScratchFile& file;
    Index place;
  };

  /// Calls visit(block, bytes of it, bytes before them since `offset`).
  template <class Visit>
  void for_each_part(Index offset, Index bytes, const Visit& visit) const;

  void read_whole(const Block& block, std::byte* to) const;
  void write_whole(const Block& block, const std::byte* from);
  void make_plain(const Block& block);

  Index line_bytes_;
  Index block_bytes_;
  std::vector<ScratchFile> files_;
  /// For each block, its squeezed size. 0 if it is plain.
  Counted<std::uint16_t> sizes_;
  std::mutex making_plain_;
};

}  // namespace voxspan
