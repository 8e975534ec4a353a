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
    : line_bytes_(line_bytes), block_bytes_(block_bytes) {
  VOXSPAN_ASSERT(block_bytes >= squeezed_unit && block_bytes <= largest_block);
  constexpr int most_files = 8;
  const int files = is_cut() ? std::min(host_threads(), most_files) : 1;
  while (std::ssize(files_) < files) files_.emplace_back(folder);
}

void SqueezedFile::grow_to(Index end) {
  if (!is_cut()) return;
  places_.resize(
      static_cast<std::size_t>(divide_up(end, line_bytes_) * divide_up(line_bytes_, block_bytes_)));
}

template <class Visit>
void SqueezedFile::for_each_part(Index offset, Index bytes, const Visit& visit) const {
  const Index in_line = divide_up(line_bytes_, block_bytes_);
  for (Index done = 0; done < bytes;) {
    const Index at = offset + done;
    const Index column = at % line_bytes_ / block_bytes_;
    const auto number = static_cast<std::size_t>(at / line_bytes_ * in_line + column);
    // In turn, the blocks of a column could all fall into one file.
    const Block block{number, scrambled(number) % files_.size(),
                      std::min(block_bytes_, line_bytes_ - column * block_bytes_)};
    const Index first = into_block(at);
    const Range part{first, std::min(block.bytes, first + bytes - done)};
    visit(block, part, done);
    done += part.size();
  }
}

void SqueezedFile::load(const Block& block, Range part, std::byte* to) const {
  const ScratchFile& file = files_[block.file].scratch;
  const Places& places = places_[block.number];
  const Index cut = std::clamp(places.first.size(), part.begin, part.end);
  file.read(places.first.begin + part.begin, to, cut - part.begin);
  file.read(places.second + cut - places.first.size(), to + (cut - part.begin), part.end - cut);
}

void SqueezedFile::save(const Block& block, Range part, const std::byte* from) {
  const ScratchFile& file = files_[block.file].scratch;
  const Places& places = places_[block.number];
  const Index cut = std::clamp(places.first.size(), part.begin, part.end);
  file.write(places.first.begin + part.begin, from, cut - part.begin);
  file.write(places.second + cut - places.first.size(), from + (cut - part.begin), part.end - cut);
}

Index SqueezedFile::make_room(const Block& block, Index bytes) {
  Places& places = places_[block.number];
  std::atomic<Index>& end = files_[block.file].end;
  if (places.first.empty()) {
    // Leaves it a little to grow, and the largest blocks on whole pages.
    const Index page = block_bytes_ / 16;
    const Index room = std::min(divide_up(bytes, page) * page, block.bytes);
    const Index begin = end.fetch_add(room);
    places.first = {begin, begin + room};
  }
  if (bytes <= places.first.size() || places.second >= 0) return bytes;
  places.second = end.fetch_add(block.bytes - places.first.size());
  return block.bytes;
}

void SqueezedFile::read_whole(const Block& block, std::byte* to) const {
  BlockRoom squeezed;
  load(block, {0, places_[block.number].squeezed}, squeezed.data());
  unsqueeze(squeezed.data(), block.bytes, to);
}

void SqueezedFile::write_whole(const Block& block, const std::byte* from) {
  BlockRoom squeezed;
  const Index size = block.bytes % squeezed_unit == 0
                         ? std::min(squeeze(from, block.bytes, squeezed.data()), block.bytes)
                         : block.bytes;
  const Index written = make_room(block, size);
  std::fill(squeezed.begin() + size, squeezed.begin() + written, std::byte{});
  save(block, {0, written}, size < block.bytes ? squeezed.data() : from);
  places_[block.number].squeezed = size < block.bytes ? size : 0;
}

void SqueezedFile::make_plain(const Block& block) {
  const std::scoped_lock alone(making_plain_);
  make_room(block, block.bytes);
  if (places_[block.number].squeezed == 0) return;
  BlockRoom plain;
  read_whole(block, plain.data());
  save(block, {0, block.bytes}, plain.data());
  places_[block.number].squeezed = 0;
}

void SqueezedFile::read(Index offset, std::byte* to, Index bytes) const {
  if (!is_cut()) return files_.front().scratch.read(offset, to, bytes);
  for_each_part(offset, bytes, [&](const Block& block, Range part, Index done) {
    if (places_[block.number].squeezed == 0) return load(block, part, to + done);
    if (part.size() == block.bytes) return read_whole(block, to + done);
    BlockRoom plain;
    read_whole(block, plain.data());
    std::copy_n(plain.begin() + part.begin, part.size(), to + done);
  });
}

void SqueezedFile::write(Index offset, const std::byte* from, Index bytes) {
  if (!is_cut()) return files_.front().scratch.write(offset, from, bytes);
  for_each_part(offset, bytes, [&](const Block& block, Range part, Index done) {
    if (part.size() == block.bytes) return write_whole(block, from + done);
    make_plain(block);
    save(block, part, from + done);
  });
}

}  // namespace voxspan
