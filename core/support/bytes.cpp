#include "core/support/bytes.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "core/support/budget.hpp"
#include "core/support/mappings.hpp"

namespace voxspan {
namespace {

constexpr std::align_val_t cache_line{64};

#ifdef VOXSPAN_SANITIZED
constexpr std::size_t smallest_mapped_block = SIZE_MAX;  // The sanitizer only guards the heap.
#else
constexpr std::size_t smallest_mapped_block = huge_page;
#endif

std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

/// A mapping's last huge page is resident as a whole.
std::size_t resident_bytes(std::size_t bytes) {
  return bytes < smallest_mapped_block ? bytes : round_up(bytes, huge_page);
}

/// About what the heap keeps resident of the small blocks that were freed.
std::atomic<std::size_t> idle_on_heap = 0;

/// A large block cannot reuse those, so they go back to the system once the budget has no room.
void trim_heap(std::size_t room) {
  constexpr std::size_t worth_it = 2 * huge_page;
  if (idle_on_heap < std::max(room, worth_it)) return;
  idle_on_heap = 0;
  malloc_trim(0);
}

void* take_from_heap(std::size_t bytes) {
  // Threads may lose each other's changes, which an estimate can bear.
  const std::size_t idle = idle_on_heap.load(std::memory_order_relaxed);
  idle_on_heap.store(idle - std::min(idle, bytes), std::memory_order_relaxed);
  return ::operator new(bytes, cache_line);
}

/// Arrays that all began on a page's border would meet in the same sets of a CPU's caches, element
/// for element. So each begins some lines in, as far as its last page has room.
void* take_pages(std::size_t bytes) {
  constexpr std::size_t line = 64;
  static std::atomic<std::size_t> taken = 0;
  const std::size_t lines = 5 * taken++ % 64;
  const std::size_t offset = std::min(lines, (resident_bytes(bytes) - bytes) / line) * line;
  return static_cast<std::byte*>(mappings::take(resident_bytes(bytes))) + offset;
}

}  // namespace

void* allocate_block(std::size_t bytes) {
  Budget::host().draw(resident_bytes(bytes));
  try {
    void* const block = bytes < smallest_mapped_block ? take_from_heap(bytes) : take_pages(bytes);
    const std::size_t room = Budget::host().room();
    trim_heap(room);
    mappings::trim(room - std::min<std::size_t>(room, idle_on_heap));
    return block;
  } catch (const std::bad_alloc&) {
    Budget::host().give_back(resident_bytes(bytes));
    throw;
  }
}

void free_block(void* block, std::size_t bytes) noexcept {
  Budget::host().give_back(resident_bytes(bytes));
  if (bytes < smallest_mapped_block) {
    ::operator delete(block, cache_line);
    idle_on_heap += bytes;
  } else {
    mappings::put(
        static_cast<std::byte*>(block) - reinterpret_cast<std::uintptr_t>(block) % huge_page,
        resident_bytes(bytes));
  }
}

std::string describe_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024; size /= 1024) ++unit;
  const auto tenths = static_cast<int>(std::ceil(size * 10));
  const std::string decimal = tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10);
  return std::to_string(tenths / 10) + decimal + " " + units.at(unit);
}

void ByteWriter::append(const void* data, std::size_t size) {
  if (size == 0) return;
  bytes_.resize(bytes_.size() + size);
  std::memcpy(bytes_.data() + bytes_.size() - size, data, size);
}

ByteSpan ByteReader::next(std::size_t count, std::size_t size) {
  if (count > rest_.size() / size) throw std::runtime_error("a message or checkpoint ends early");
  const ByteSpan bytes = rest_.first(count * size);
  rest_ = rest_.subspan(bytes.size());
  return bytes;
}

}  // namespace voxspan
