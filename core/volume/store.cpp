#include "core/volume/store.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/exec/blocks.hpp"
#include "core/volume/squeezed_file.hpp"

namespace voxspan {

namespace {

VolumeInfo info_of(Shape shape, DataType type, std::optional<Index> row_length) {
  shape.x = row_length.value_or(shape.x);
  return {.shape = shape, .type = type, .fill_value = {}};
}

/// No wider than the bands of columns that a pass along z takes, if it can be.
Index block_bytes(Index planes, DataType type) {
  if (kernel_form.blocks > 0) return 64 * kernel_form.blocks;
  const auto columns = std::bit_floor(static_cast<std::size_t>(
      std::max<Index>((Index{1} << 26U) / std::max<Index>(planes, 1), 4096)));
  return std::min(static_cast<Index>(columns * size_of(type)), SqueezedFile::largest_block);
}

}  // namespace

VolumeStore::VolumeStore(RankContext& context, DataType type, std::optional<Index> row_length)
    : VolumeStore(info_of(context.frame.shape, type, row_length), context.own_planes(),
                  context.own_planes().size(), context.store_room, context.job.resources.scratch) {}

VolumeStore::VolumeStore(const VolumeInfo& info, Range planes, Index most_planes, StoreRoom& room,
                         const std::string& scratch)
    : info_(info), planes_(planes) {
  const auto bytes = static_cast<std::size_t>(planes_.size() * plane_bytes());
  share_ = static_cast<std::size_t>(most_planes * plane_bytes());
  is_resident_ = share_ <= room.with_kernels;
  if (is_resident_) {
    device_ = DeviceArray<std::byte>(static_cast<Index>(bytes));
    if (kernels_on_host()) touch_pages(device_.data(), bytes, host_threads());
    room_ = &room.with_kernels;
  } else if (share_ <= room.on_host) {
    host_.resize(bytes);
    room_ = &room.on_host;
  } else {
    file_ =
        std::make_unique<SqueezedFile>(scratch, plane_bytes(), block_bytes(most_planes, info.type));
    file_->grow_to(static_cast<Index>(bytes));
  }
  if (room_ != nullptr) *room_ -= share_;
}

VolumeStore::~VolumeStore() {
  if (room_ != nullptr) *room_ += share_;
}

void VolumeStore::read_on_host(Index z, Index offset, std::span<std::byte> to) const {
  offset += (z - planes_.begin) * plane_bytes();
  if (file_) return file_->read(offset, to.data(), std::ssize(to));
  if (is_resident_ && !kernels_on_host())
    return copy_to_host(to.data(), device_.data() + offset, to.size());
  std::memcpy(to.data(), (is_resident_ ? device_.data() : host_.data()) + offset, to.size());
}

void VolumeStore::write_on_host(Index z, ByteSpan from) {
  const Index offset = (z - planes_.begin) * plane_bytes();
  if (file_) return file_->write(offset, from.data(), std::ssize(from));
  if (is_resident_) return copy_to_device(device_.data() + offset, from.data(), from.size());
  std::ranges::copy(from, host_.begin() + offset);
}

std::byte* VolumeStore::resident(Index z) const {
  return device_.size() == 0 ? nullptr : device_.data() + (z - planes_.begin) * plane_bytes();
}

DenseSlab VolumeStore::values(Range planes) {
  if (const std::byte* place = resident(planes.begin)) return {{place, info_.type}, {}};
  DeviceArray<std::byte> storage(planes.size() * plane_bytes());
  read(planes, storage.data());
  return {{storage.data(), info_.type}, std::move(storage)};
}

void VolumeStore::fill(Range planes, const Work& work) {
  if (std::byte* place = resident(planes.begin)) return work(place);
  const DeviceArray<std::byte> storage(planes.size() * plane_bytes());
  work(storage.data());
  write(planes, storage.data());
}

void VolumeStore::update(Range planes, const Work& work) {
  fill(planes, [&](void* values) {
    if (resident(planes.begin) == nullptr) read(planes, values);
    work(values);
  });
}

VolumeStore::Pieces VolumeStore::pieces_of(Range planes, Range columns) const {
  const auto size = static_cast<Index>(size_of(info_.type));
  const Index offset = (planes.begin - planes_.begin) * plane_bytes() + columns.begin * size;
  if (columns == all_columns()) return {1, planes.size() * plane_bytes(), offset};
  return {planes.size(), columns.size() * size, offset};
}

void VolumeStore::for_each_part(const Pieces& pieces,
                                const std::function<void(Index, Index, Index)>& move) const {
  const Index total = pieces.count * pieces.bytes;
  const Index stride = plane_bytes();
  const Index blocks = block_count(total, Index{1} << 20U);
  const auto stored = [&](Index at) {
    return pieces.offset + at / pieces.bytes * stride + at % pieces.bytes;
  };
  // Threads share none of a file's blocks.
  const auto cut_before = [&](Index at) {
    if (!file_ || at == total) return at;
    return at - std::min(file_->into_block(stored(at)), at % pieces.bytes);
  };
  for_each_block("voxspan::store", blocks, [&](Index block) {
    const Range share = even_share(total, blocks, block);
    const Range own{cut_before(share.begin), cut_before(share.end)};
    for (Index at = own.begin, bytes = 0; at < own.end; at += bytes) {
      bytes = std::min(own.end - at, pieces.bytes - at % pieces.bytes);
      move(stored(at), at, bytes);
    }
  });
}

void VolumeStore::read(Range planes, Range columns, void* to) const {
  if (planes.empty() || columns.empty()) return;
  const Pieces pieces = pieces_of(planes, columns);
  auto* const bytes = static_cast<std::byte*>(to);
  if (device_.size() > 0 && !kernels_on_host()) {
    return copy_strided(bytes, pieces.bytes, device_.data() + pieces.offset, plane_bytes(),
                        pieces.bytes, pieces.count);
  }
  const std::byte* const memory = host_.empty() ? device_.data() : host_.data();
  fill_from_host(bytes, pieces.count * pieces.bytes, [&](std::byte* host) {
    for_each_part(pieces, [&](Index stored, Index packed, Index count) {
      if (file_) return file_->read(stored, host + packed, count);
      std::memcpy(host + packed, memory + stored, static_cast<std::size_t>(count));
    });
  });
}

void VolumeStore::write(Range planes, Range columns, const void* from) {
  if (planes.empty() || columns.empty()) return;
  const Pieces pieces = pieces_of(planes, columns);
  const auto* const bytes = static_cast<const std::byte*>(from);
  if (device_.size() > 0 && !kernels_on_host()) {
    return copy_strided(device_.data() + pieces.offset, plane_bytes(), bytes, pieces.bytes,
                        pieces.bytes, pieces.count);
  }
  std::byte* const memory = host_.empty() ? device_.data() : host_.data();
  const HostCopy<std::byte> host(bytes, pieces.count * pieces.bytes);
  for_each_part(pieces, [&](Index stored, Index packed, Index count) {
    if (file_) return file_->write(stored, host.data() + packed, count);
    std::memcpy(memory + stored, host.data() + packed, static_cast<std::size_t>(count));
  });
}

}  // namespace voxspan
