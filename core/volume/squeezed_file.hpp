#pragma once

// Scratch space that moves fewer bytes than it holds, on several threads.
//
// It is a row of lines, such as planes, and each is cut into blocks. A block that is written whole
// is squeezed (cpu/squeeze.hpp). One that is written in parts stays plain, so narrow parts do not
// move it again and again. The blocks go round several files, since a system lets only one thread
// at a time write to each.
//
// A block takes what it first needs at its file's end, and if it ever needs more, all the rest in
// a second place. So the files never outgrow the plain bytes, and have no holes, which some file
// systems take very long to free.

#include <atomic>
#include <deque>
#include <mutex>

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
    return is_cut() ? offset % line_bytes_ % block_bytes_ : 0;
  }

  /// Several threads may call them at once, if none reads a block that another writes.
  void read(Index offset, std::byte* to, Index bytes) const;
  void write(Index offset, const std::byte* from, Index bytes);

 private:
  struct File {
    explicit File(const std::string& folder) : scratch(folder) {}

    ScratchFile scratch;
    std::atomic<Index> end = 0;
  };

  /// Where a block lies in its file.
  struct Places {
    Range first;
    /// Negative until it is needed.
    Index second = -1;
    /// 0 if it is plain.
    Index squeezed = 0;
  };

  struct Block {
    std::size_t number;
    std::size_t file;
    Index bytes;
  };

  [[nodiscard]] bool is_cut() const { return line_bytes_ >= block_bytes_; }

  /// Calls visit(block, bytes of it, bytes before them since `offset`).
  template <class Visit>
  void for_each_part(Index offset, Index bytes, const Visit& visit) const;

  /// For some of a block's bytes as they are stored.
  void load(const Block& block, Range part, std::byte* to) const;
  void save(const Block& block, Range part, const std::byte* from);

  /// Finds room for its first `bytes`. Returns how many must be written to leave no hole.
  Index make_room(const Block& block, Index bytes);

  void read_whole(const Block& block, std::byte* to) const;
  void write_whole(const Block& block, const std::byte* from);
  void make_plain(const Block& block);

  Index line_bytes_;
  Index block_bytes_;
  std::deque<File> files_;
  Counted<Places> places_;
  std::mutex making_plain_;
};

}  // namespace voxspan
