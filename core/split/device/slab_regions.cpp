// A slab numbers the ends of its paths in raster order: the halo below, its own peaks, the halo
// above. Ties between saddles go by the order of the peaks in the whole volume, so the ends in the
// halo are replaced by the peaks that they lead to. Those of other slabs are few: the host sorts
// them, and they take the ids before and after the slab's own, which keep their order.

#include "core/split/slab_regions.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/primitives/compact.hpp"
#include "core/split/region_slab.hpp"
#include "core/support/check.hpp"

namespace voxspan::split {
namespace on_device {

/// The keys of the peaks that a slab's paths lead to.
struct PeakOf {
  Faces faces;
  const Id* ends;
  Range peaks;
  Key first_key;
  /// The keys of the slab's own voxels.
  Range own;

  [[nodiscard]] VOXSPAN_INLINE bool is_own(Key key) const {
    return key >= own.begin && key < own.end;
  }

  VOXSPAN_INLINE Key operator()(Index end) const {
    if (end < peaks.begin) return end == 0 ? 0 : faces.keys[0][end - 1];
    return end < peaks.end ? first_key + ends[end] : faces.keys[3][end - peaks.end];
  }
};

/// Those outside the slab, ascending from the background's.
Buffer<Key> foreign_peaks(const PeakOf& peak_of) {
  Buffer<Key> all(1, 0);
  for (const int face : {0, 3}) {
    const Key* const keys = peak_of.faces.keys[face];
    const DeviceArray<Key> found(peak_of.faces.sizes[face]);
    Key* const runs = found.data();
    const Index count = compact_indices(
        kernel_space(), "voxspan::split::foreign_peaks", found.size(),
        KOKKOS_LAMBDA(Index i) {
          return !peak_of.is_own(keys[i]) && (i == 0 || keys[i] != keys[i - 1]);
        },
        KOKKOS_LAMBDA(Index i, Index place) { runs[place] = keys[i]; });
    const Buffer<Key> some = download(runs, count);
    all.insert(all.end(), some.begin(), some.end());
  }
  return distinct_keys(all);
}

/// The new id of each end: first come the foreign peaks below, then the slab's, then those above.
struct RenumberEnds {
  PeakOf peak_of;
  const Id* of_voxel;
  const Height* end_heights;
  const Key* foreign;
  Index foreign_count;
  Index foreign_below;
  Id* new_ids;
  Key* keys;
  Height* heights;
  Index ends;

  /// Ends that lie close mostly lead to the same few peaks, so a CPU remembers the latest.
  static constexpr Index per_thread = on_host ? 8192 : 1;
  static constexpr std::uint32_t remembered = on_host ? 1024 : 1;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    Key latest[remembered];
    Id their_ids[remembered] = {};
    for (Key& key : latest) key = -1;
    for (Index end = thread * per_thread; end < (thread + 1) * per_thread && end < ends; ++end) {
      const Key key = peak_of(end);
      const std::uint32_t slot = scrambled(static_cast<std::uint64_t>(key)) % remembered;
      Id& id = their_ids[slot];
      if (latest[slot] != key) {
        latest[slot] = key;
        id = id_of(end, key);
        store_shared(keys + id, key);
      }
      new_ids[end] = id;
      atomic_extreme<true>(heights + id, end_heights[end]);
    }
  }

  [[nodiscard]] VOXSPAN_INLINE Id id_of(Index end, Key key) const {
    const Range peaks = peak_of.peaks;
    Index id = foreign_below - peaks.begin;
    if (end >= peaks.begin && end < peaks.end) {
      id += end;
    } else if (peak_of.is_own(key)) {
      id += of_voxel[key - peak_of.first_key];
    } else {
      id = first_where({0, foreign_count}, [&](Index i) { return foreign[i] >= key; });
      VOXSPAN_ASSERT(id < foreign_count && foreign[id] == key);
      if (id >= foreign_below) id += peaks.size();
    }
    return static_cast<Id>(id);
  }
};

void number_ends_anew(const DeviceArray<Id>& ends, const DeviceArray<Id>& new_ids, Id* of_voxel) {
  const Id* const voxels = ends.data() + 1;
  const Id* const ids = new_ids.data() + 1;
  for_each(
      "voxspan::split::number_ends_anew", ends.size() - 1,
      KOKKOS_LAMBDA(Index end) { of_voxel[voxels[end]] = ids[end]; }, fewest_items);
}

/// Marks the basins of some voxels at a seam.
void open_basins(const Id* basins, Index voxels, State side, State* states) {
  for_each(
      "voxspan::split::open", voxels,
      KOKKOS_LAMBDA(Index voxel) {
        if (basins[voxel] == 0) return;
        const State state = load_shared(states + basins[voxel]);
        if ((state & side) == 0)
          store_shared(states + basins[voxel], static_cast<State>(state | side));
      },
      fewest_items);
}

/// Lists the basins that are open, or meet at a saddle, and their roots. Renumbers the saddles to
/// match, and leaves each one's place in the list in `places`.
DeviceArray<Id> list_undecided(const Regions& regions, Saddle* saddles, Index count, Id* places) {
  const Id* const roots = regions.roots.data();
  const State* const states = regions.states.data();
  for_each(
      "voxspan::split::mark_undecided", 2 * count,
      KOKKOS_LAMBDA(Index i) {
        const Id basin = i % 2 == 0 ? saddles[i / 2].first() : saddles[i / 2].second();
        store_shared(places + basin, Id{1});
        store_shared(places + roots[basin], Id{1});
      },
      fewest_items);
  const DeviceArray<Id> all(regions.roots.size());
  Id* const listed = all.data();
  DeviceArray<Id> shown(compact_indices(
      kernel_space(), "voxspan::split::list_undecided", all.size(),
      KOKKOS_LAMBDA(Index basin) {
        return basin == 0 || places[basin] != 0 || (states[basin] & open) != 0;
      },
      KOKKOS_LAMBDA(Index basin, Index place) {
        listed[place] = static_cast<Id>(basin);
        places[basin] = static_cast<Id>(place);
      }));
  copy_on_device(shown.data(), listed, shown.bytes());
  for_each(
      "voxspan::split::renumber_saddles", count,
      KOKKOS_LAMBDA(Index i) {
        const Saddle old = saddles[i];
        saddles[i] = Saddle::between(places[old.first()], places[old.second()], old.height);
      },
      fewest_items);
  return shown;
}

/// Without `has_keys`, a basin's id does for its key.
void name_by_seeds(const NeckRule& rule, const DeviceArray<Height>& marks, bool has_keys,
                   Key* keys) {
  const Height* const mark_of = marks.data();
  for_each(
      "voxspan::split::name_by_seeds", marks.size(),
      KOKKOS_LAMBDA(Index basin) {
        keys[basin] = rule.name_of(has_keys ? keys[basin] : basin, mark_of[basin]);
      },
      fewest_items);
}

template <class T>
DeviceArray<T> picked(const DeviceArray<T>& all, const DeviceArray<Id>& ids) {
  DeviceArray<T> some(ids.size());
  const T* const from = all.data();
  const Id* const at = ids.data();
  T* const to = some.data();
  for_each(
      "voxspan::split::pick", ids.size(), KOKKOS_LAMBDA(Index i) { to[i] = from[at[i]]; },
      fewest_items);
  return some;
}

}  // namespace on_device

SlabRegions::SlabRegions(const Relief& relief, Basins& basins, const Faces& faces)
    : has_seam_(relief.halo_below || relief.halo_above) {
  const DeviceArray<Id> ends = std::move(basins.ends);
  DeviceArray<Height> end_heights = std::move(basins.heights);
  if (!has_seam_) {
    follow_to_ends(relief, basins);
    regions_ = Regions::one_for_each(std::move(end_heights));
    return;
  }
  VOXSPAN_ASSERT(faces.sizes[0] + basins.peaks.size() + faces.sizes[3] + 1 == ends.size());
  const Range own = relief.own_voxels();
  const Key first = relief.first_key;
  const on_device::PeakOf peak_of{
      faces, ends.data(), basins.peaks, first, {first + own.begin, first + own.end}};
  const Buffer<Key> foreign = on_device::foreign_peaks(peak_of);
  const auto foreign_keys = DeviceArray<Key>::copy_of(foreign);
  keys_ = DeviceArray<Key>(foreign_keys.size() + basins.peaks.size());
  regions_ = Regions::one_for_each(DeviceArray<Height>::zeros(keys_.size()));
  const DeviceArray<Id> new_ids(ends.size());
  Id* const of_voxel = basins.of_voxel.data();
  constexpr Index per_thread = on_device::RenumberEnds::per_thread;
  for_each(
      "voxspan::split::renumber_ends", divide_up(ends.size(), per_thread),
      on_device::RenumberEnds{
          peak_of, of_voxel, end_heights.data(), foreign_keys.data(), foreign_keys.size(),
          std::lower_bound(foreign.begin(), foreign.end(), peak_of.own.begin) - foreign.begin(),
          new_ids.data(), keys_.data(), regions_.heights.data(), ends.size()},
      divide_up(fewest_items, per_thread));
  on_device::number_ends_anew(ends, new_ids, of_voxel);
  follow_to_ends(relief, basins);

  const Index plane = relief.plane_voxels();
  State* const states = regions_.states.data();
  // The ends are a halo's voxels without its background.
  const Range peaks = basins.peaks;
  if (relief.halo_below) {
    on_device::open_basins(new_ids.data(), peaks.begin, open_below, states);
    on_device::open_basins(of_voxel + own.begin, plane, open_below, states);
  }
  if (relief.halo_above) {
    on_device::open_basins(of_voxel + own.end - plane, plane, open_above, states);
    on_device::open_basins(new_ids.data() + peaks.end, ends.size() - peaks.end, open_above, states);
  }
}

Frontier SlabRegions::settle(DeviceArray<Saddle> saddles, const NeckRule& rule) {
  using on_device::picked;
  const Index left = split::settle(regions_, saddles, rule);
  Frontier near_seams;
  if (has_seam_) {
    const auto places = DeviceArray<Id>::zeros(keys_.size());
    shown_ = on_device::list_undecided(regions_, saddles.data(), left, places.data());
    near_seams = {download(picked(keys_, shown_)),
                  download(picked(places, picked(regions_.roots, shown_))),
                  download(picked(regions_.heights, shown_)),
                  download(picked(regions_.states, shown_)), download(saddles.data(), left)};
    names_ = near_seams.prune(rule);
  }
  if (rule.heights == NeckRule::Heights::marks) {
    if (!has_seam_) keys_ = DeviceArray<Key>(regions_.heights.size());
    on_device::name_by_seeds(rule, regions_.heights, has_seam_, keys_.data());
  }
  regions_.heights = {};
  regions_.states = {};
  return near_seams;
}

void SlabRegions::follow(const Names& later) {
  if (!has_seam_) return;
  names_.follow(later);
  // Of the basins with one name, the first becomes the root of all, and takes the name.
  HashTable<Key, Id> first_with(names_.names.size());
  Buffer<Id> places;
  for (const Key name : names_.names) {
    Id& first = first_with[name];
    if (first == 0) first = static_cast<Id>(places.size());
    places.push_back(first);
  }
  const DeviceArray<Id> new_roots = on_device::picked(shown_, DeviceArray<Id>::copy_of(places));
  const auto new_keys = DeviceArray<Key>::copy_of(names_.names);
  const Id* const shown = shown_.data();
  const Id* const root_of = new_roots.data();
  const Key* const name_of = new_keys.data();
  Id* const roots = regions_.roots.data();
  Key* const keys = keys_.data();
  for_each(
      "voxspan::split::rename", shown_.size(),
      KOKKOS_LAMBDA(Index i) {
        roots[shown[i]] = root_of[i];
        keys[shown[i]] = name_of[i];
      },
      fewest_items);
  regions_.roots = on_device::picked(regions_.roots, regions_.roots);
}

Slab SlabRegions::label(const Grid& grid, Id* basins, Connectivity connectivity) const {
  translate(basins, grid.voxels(), regions_.roots.data());
  return label_regions(grid, basins, connectivity, keys_.data());
}

void name_pieces(Slab& slab, const Key* names) {
  std::uint64_t* const values = slab.values.data();
  for_each(
      "voxspan::split::name_pieces", slab.pieces,
      KOKKOS_LAMBDA(Index piece) {
        values[piece] = static_cast<std::uint64_t>(names[values[piece]]);
      },
      fewest_items);
}

}  // namespace voxspan::split
