#pragma once

// Lists in the kernels' memory.

#include <cstdint>
#include <vector>

#include "core/exec/device.hpp"

namespace voxspan {

/// Turns counts into the places at which so many begin, and returns the total.
Index place_in_order(const DeviceArray<Index>& counts);

/// The places of the first `count` marks that are not 0, ascending. `count` is below 2^32.
DeviceArray<std::uint32_t> list_marked(const std::uint8_t* marks, Index count);

template <class T>
DeviceArray<T> joined(std::vector<DeviceArray<T>> parts) {
  std::erase_if(parts, [](const DeviceArray<T>& part) { return part.size() == 0; });
  if (parts.size() == 1) return std::move(parts.front());
  Index size = 0;
  for (const DeviceArray<T>& part : parts) size += part.size();
  DeviceArray<T> all(size);
  for (T* next = all.data(); const DeviceArray<T>& part : parts) {
    copy_on_device(next, part.data(), part.bytes());
    next += part.size();
  }
  return all;
}

}  // namespace voxspan
