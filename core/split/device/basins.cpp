// Every voxel takes one step uphill, and notes where to. The voxels that take none, at a peak or in
// the halo, are numbered by a scan. Pointer jumping then gives each voxel the number at its path's
// end, in the same array.

#include "core/split/basins.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/primitives/scan.hpp"
#include "core/split/cpu/rows.hpp"

namespace voxspan::split {
namespace on_device {

template <class T>
struct ClimbKernel {
  Relief relief;
  Ascent ascent;
  Columns columns;

  KOKKOS_INLINE_FUNCTION void operator()(Index column) const {
    columns.walk(relief, column, [&](int /*i*/, Index voxel, const Around& around) {
      ascent.climb<T>(relief, around, voxel);
    });
  }
};

template <class T>
void climb(const Relief& relief, const Ascent& ascent) {
  const Columns columns{relief.own_rows(), 8};
  for_each("voxspan::split::climb", columns.count(relief.grid),
           ClimbKernel<T>{relief, ascent, columns});
}

/// Ends the paths in `voxels`, which lie in the halo.
template <class T>
void stop_in_halo(const Relief& relief, const Ascent& ascent, Range voxels) {
  // A CPU makes vectors of the loop.
  constexpr Index per_thread = on_host ? 1024 : 1;
  const T* const heights = static_cast<const T*>(relief.heights.data) + voxels.begin;
  Step* const steps = ascent.steps + voxels.begin;
  const Index count = voxels.size();
  for_each(
      "voxspan::split::halo", divide_up(count, per_thread),
      KOKKOS_LAMBDA(Index thread) {
        const T* const from = heights + thread * per_thread;
        Step* const to = steps + thread * per_thread;
        const Index left = count - thread * per_thread;
        const Index own = left < per_thread ? left : per_thread;
        for (Index i = 0; i < own; ++i) to[i] = from[i] != 0 ? in_halo : in_background;
      },
      in_rows::fewest_voxels / per_thread);
}

/// Those of the halo, and of the padding past it.
void stop_paths(const Relief& relief, const Ascent& ascent) {
  const Range own = relief.own_voxels();
  const Index all = relief.grid.voxels();
  for (const Range halo : {Range{0, own.begin}, Range{own.end, all}}) {
    if (halo.empty()) continue;
    clear_device(ascent.paths + halo.begin, bytes_of<Id>(halo.size()));
    (relief.heights.bytes == 2   ? stop_in_halo<std::uint16_t>
     : relief.heights.bytes == 4 ? stop_in_halo<std::uint32_t>
                                 : stop_in_halo<std::uint64_t>)(relief, ascent, halo);
  }
  for_each(
      "voxspan::split::padding", Basins::padding,
      KOKKOS_LAMBDA(Index i) { ascent.stop(all + i, in_background); }, in_rows::fewest_voxels);
}

void number_ends(const Relief& relief, Index words, Basins& basins) {
  constexpr Word end_bits = Word{path_end} * 0x0101010101010101U;
  constexpr int parts = word_bits / sizeof(Word);
  const auto* const steps = reinterpret_cast<const Word*>(basins.steps.data());
  const DeviceArray<Id> earlier(words + 1);
  Id* const before = earlier.data();
  const Index count = transform_exclusive_scan(
      kernel_space(), "voxspan::split::count_ends", words + 1,
      KOKKOS_LAMBDA(Index word)->Id {
        Word ends = 0;
        for (int i = 0; i < parts && word < words; ++i) {
          ends |= (steps[word * parts + i] & end_bits) >> i;
        }
        return static_cast<Id>(count_bits(ends));
      },
      KOKKOS_LAMBDA(Index word, Id sum) { before[word] = sum; });
  basins.ends = DeviceArray<Id>::zeros(count + 1);
  basins.heights = DeviceArray<Height>::zeros(count + 1);
  Id* const of_voxel = basins.of_voxel.data();
  Id* const ends = basins.ends.data();
  Height* const heights = basins.heights.data();
  const Samples samples = relief.heights;
  for_each(
      "voxspan::split::number_ends", words, KOKKOS_LAMBDA(Index word) {
        Id id = before[word];
        for (Index part = word * parts; id != before[word + 1]; ++part) {
          for (Word left = steps[part] & end_bits; left != 0; left = without_lowest_bit(left)) {
            const Index voxel = part * 8 + lowest_bit(left) / 8;
            of_voxel[voxel] = ++id;
            ends[id] = static_cast<Id>(voxel);
            heights[id] = samples[voxel];
          }
        }
      });
}

Range peaks_among(const DeviceArray<Id>& ends, Range own_voxels) {
  const DeviceArray<Index> found(2);
  Index* const bounds = found.data();
  const Id* const voxels = ends.data();
  const Range all{1, ends.size()};
  for_each(
      "voxspan::split::own_peaks", 2, KOKKOS_LAMBDA(Index i) {
        const Index limit = i == 0 ? own_voxels.begin : own_voxels.end;
        bounds[i] = first_where(all, [&](Index end) { return voxels[end] >= limit; });
      });
  const Buffer<Index> both = download(found);
  return {both[0], both[1]};
}

/// Each entry takes over that of the voxel which it points to, up to `jumps` times. Threads start
/// roughly in order, so a sweep shortens the paths that run against it.
struct FollowKernel {
  static constexpr int per_thread = 4;
  using Share = Interleaved<per_thread>;

  Id* paths;
  Index count;
  bool backwards;
  int jumps;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    Id* entry[per_thread];
    Id path[per_thread];
    Id marks = 0;
    for (int k = 0; k < per_thread; ++k) {
      const Index item = Share::item(thread, k);
      entry[k] = paths + (item >= count ? 0 : backwards ? count - 1 - item : item);
      marks |= path[k] = item < count ? load_shared(entry[k]) : 0;
    }
    for (int jump = 0; marks >= on_the_way && jump < jumps; ++jump) {
      Id next[per_thread];
      for (int k = 0; k < per_thread; ++k) {
        next[k] = path[k] >= on_the_way ? load_shared(paths + (path[k] ^ on_the_way)) : path[k];
      }
      marks = 0;
      for (int k = 0; k < per_thread; ++k) {
        if (next[k] != path[k]) store_shared(entry[k], next[k]);
        marks |= path[k] = next[k];
      }
    }
  }
};

void follow_paths(Id* paths, Index count) {
  const Index threads = FollowKernel::Share::threads_for(count);
  for_each("voxspan::split::shorten", threads, FollowKernel{paths, count, false, 4});
  for_each("voxspan::split::follow", threads, FollowKernel{paths, count, true, INT32_MAX});
}

void translate(Id* ids, Index count, const Id* table) {
  constexpr int per_thread = 4;
  using Share = Interleaved<per_thread>;
  for_each(
      "voxspan::split::translate", Share::threads_for(count), KOKKOS_LAMBDA(Index thread) {
        Id id[per_thread];
        for (int k = 0; k < per_thread; ++k) {
          id[k] = Share::item(thread, k) < count ? ids[Share::item(thread, k)] : 0;
        }
        for (Id& old : id) old = table[old];
        for (int k = 0; k < per_thread; ++k) {
          if (Share::item(thread, k) < count) ids[Share::item(thread, k)] = id[k];
        }
      });
}

}  // namespace on_device

Basins find_ends(const Relief& relief) {
  const Index words = divide_up(relief.grid.voxels(), word_bits);
  const Index padded = relief.grid.voxels() + Basins::padding;
  Basins basins{DeviceArray<Step>(padded), DeviceArray<Id>(padded), {}, {}, {}};
  const Ascent ascent{basins.steps.data(), basins.of_voxel.data()};
  if (relief.heights.bytes == 8) {
    on_device::climb<std::uint64_t>(relief, ascent);
  } else if (work_in_blocks()) {
    in_rows::climb(relief, ascent);
  } else if (relief.heights.bytes == 4) {
    on_device::climb<std::uint32_t>(relief, ascent);
  } else {
    on_device::climb<std::uint16_t>(relief, ascent);
  }
  on_device::stop_paths(relief, ascent);
  on_device::number_ends(relief, words, basins);
  basins.peaks = on_device::peaks_among(basins.ends, relief.own_voxels());
  return basins;
}

void follow_to_ends(const Relief& relief, Basins& basins) {
  const Range own = relief.own_voxels();
  const Range words{own.begin / word_bits, divide_up(own.end, word_bits)};
  if (work_in_blocks()) return in_rows::follow_paths(basins.of_voxel.data(), words);
  on_device::follow_paths(basins.of_voxel.data(), words.end * word_bits);
}

void translate(Id* ids, Index count, const Id* table) {
  (work_in_blocks() ? in_rows::translate : on_device::translate)(ids, count, table);
}

}  // namespace voxspan::split
