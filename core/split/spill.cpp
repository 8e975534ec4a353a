#include "core/split/spill.hpp"

#include "core/exec/blocks.hpp"

namespace voxspan::split {

void Spill::for_each_part(const Place& place,
                          const std::function<void(Index, Index, Index)>& move) {
  constexpr Index block = SqueezedFile::largest_block;
  const Index count = divide_up(place.size, block);
  const Index threads = block_count(count, 8);
  for_each_block("voxspan::split::spill", threads, [&](Index thread) {
    const Range own = even_share(count, threads, thread);
    const Index first = own.begin * block;
    move(place.in_file.begin + first, first, std::min(own.end * block, place.size) - first);
  });
}

Spill::~Spill() {
  for (const Place& place : places_) room_ += place.in_memory ? place.in_memory->capacity() : 0;
}

void Spill::put(std::size_t number, Bytes bytes) {
  Place& place = places_[number];
  if (place.in_memory) take(number);
  place.size = std::ssize(bytes);
  if (bytes.capacity() <= room_) {
    room_ -= bytes.capacity();
    place.in_memory = std::move(bytes);
    return;
  }
  constexpr Index block = SqueezedFile::largest_block;
  if (!file_) file_.emplace(folder_, block, block);
  if (place.in_file.size() < place.size) {
    // Its threads then share no block.
    if (place.size > block) file_end_ = divide_up(file_end_, block) * block;
    place.in_file = {file_end_, file_end_ + place.size};
    file_end_ = place.in_file.end;
    file_->grow_to(file_end_);
  }
  for_each_part(place, [&](Index stored, Index first, Index count) {
    file_->write(stored, bytes.data() + first, count);
  });
}

Bytes Spill::get(std::size_t number) const {
  const Place& place = places_[number];
  Bytes bytes(static_cast<std::size_t>(place.size));
  if (place.in_memory) {
    for_each_part(place, [&](Index /*stored*/, Index first, Index count) {
      std::copy_n(place.in_memory->begin() + first, count, bytes.begin() + first);
    });
  } else if (file_) {
    for_each_part(place, [&](Index stored, Index first, Index count) {
      file_->read(stored, bytes.data() + first, count);
    });
  }
  return bytes;
}

std::size_t Spill::bytes() const {
  Index total = 0;
  for (const Place& place : places_) total += place.size;
  return static_cast<std::size_t>(total);
}

Bytes Spill::take(std::size_t number) {
  std::optional<Bytes> held = std::exchange(places_[number].in_memory, std::nullopt);
  if (!held) return get(number);
  room_ += held->capacity();
  return std::move(*held);
}

}  // namespace voxspan::split
