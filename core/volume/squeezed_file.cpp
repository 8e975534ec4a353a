#include "core/volume/squeezed_file.hpp"

#include <algorithm>
#include <array>

#include "core/exec/device.hpp"
#include "core/support/check.hpp"
#include "core/support/hash_table.hpp"
#include "core/volume/cpu/squeeze.hpp"

namespace voxspan {
namespace {

using BlockRoom = std::array<std::byte, squeezed_room(SqueezedFile::largest_block)>;

}  // namespace

SqueezedFile::SqueezedFile(const std::string& folder, Index line_bytes, Index block_bytes)
    : line_bytes_(line_bytes < block_bytes ? uncut : line_bytes),
      block_bytes_(line_bytes < block_bytes ? uncut : block_bytes) {
  VOXSPAN_ASSERT(block_bytes > 0 && block_bytes <= largest_block);
  constexpr int most_files = 8;
  const int files = line_bytes < block_bytes ? 1 : std::min(host_threads(), most_files);
  while (std::ssize(files_) < files) files_.emplace_back(folder);
}

void SqueezedFile::grow_to(Index end) {
  const Index lines = (end - 1) / line_bytes_ + 1;
  sizes_.resize(static_cast<std::size_t>(lines * ((line_bytes_ - 1) / block_bytes_ + 1)), 0);
}

template <class Visit>
void SqueezedFile::for_each_part(Index offset, Index bytes, const Visit& visit) const {
  const Index in_line = (line_bytes_ - 1) / block_bytes_ + 1;
  const Index files = std::ssize(files_);
  for (Index done = 0; done < bytes;) {
    const Index at = offset + done;
    const Index column = at % line_bytes_ / block_bytes_;
    const Index number = at / line_bytes_ * in_line + column;
    const Index size = std::min(block_bytes_, line_bytes_ - column * block_bytes_);
    // Each round begins at a file of its own, or the blocks of a column could all fall into one.
    const Index file = (number + scrambled(static_cast<std::uint64_t>(number / files))) % files;
    const Block block{static_cast<std::size_t>(number), size,
                      files_[static_cast<std::size_t>(file)], number / files * block_bytes_};
    const Index first = at % line_bytes_ % block_bytes_;
    const Range part{first, first + std::min(size - first, bytes - done)};
    visit(block, part, done);
    done += part.size();
  }
}

void SqueezedFile::read_whole(const Block& block, std::byte* to) const {
  BlockRoom squeezed;
  block.file.read(block.place, squeezed.data(), sizes_[block.number]);
  unsqueeze(squeezed.data(), block.bytes, to);
}

void SqueezedFile::write_whole(const Block& block, const std::byte* from) {
  BlockRoom squeezed;
  const Index size =
      block.bytes % squeezed_unit == 0 ? squeeze(from, block.bytes, squeezed.data()) : block.bytes;
  const bool gains = size < block.bytes;
  block.file.write(block.place, gains ? squeezed.data() : from, gains ? size : block.bytes);
  sizes_[block.number] = static_cast<std::uint16_t>(gains ? size : 0);
}

void SqueezedFile::make_plain(const Block& block) {
  const std::scoped_lock alone(making_plain_);
  if (sizes_[block.number] == 0) return;
  BlockRoom plain;
  read_whole(block, plain.data());
  block.file.write(block.place, plain.data(), block.bytes);
  sizes_[block.number] = 0;
}

void SqueezedFile::read(Index offset, std::byte* to, Index bytes) const {
  for_each_part(offset, bytes, [&](const Block& block, Range part, Index done) {
    if (sizes_[block.number] == 0)
      return block.file.read(block.place + part.begin, to + done, part.size());
    if (part.size() == block.bytes) return read_whole(block, to + done);
    BlockRoom plain;
    read_whole(block, plain.data());
    std::copy_n(plain.begin() + part.begin, part.size(), to + done);
  });
}

void SqueezedFile::write(Index offset, const std::byte* from, Index bytes) {
  for_each_part(offset, bytes, [&](const Block& block, Range part, Index done) {
    if (part.size() == block.bytes) return write_whole(block, from + done);
    make_plain(block);
    block.file.write(block.place + part.begin, from + done, part.size());
  });
}

}  // namespace voxspan
