// Lists of a slab's voxels. Each row counts its own, a scan gives it its place, and it writes them.

#include "core/exec/launch.hpp"
#include "core/exec/lists.hpp"
#include "core/skeleton/rows.hpp"
#include "core/squares/squares.hpp"

namespace voxspan::skeleton {
namespace listing {

VOXSPAN_INLINE bool has_faces(const Domain& domain, std::size_t axis) {
  return !domain.periodic[axis] && domain.shape.lengths()[axis] > 1;
}

/// Finds the one number among a word's voxels: 0 if there is none, and `mixed` for several.
template <class T>
struct SoleNumbers {
  static constexpr T mixed = static_cast<T>(~T{0});

  Grid grid;
  const T* numbers;
  T* sole;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Place place = Place::of(grid, word);
    const T* const own = numbers + place.first_voxel(grid);
    const int voxels = count_bits(grid.bits_in(place.column));
    T before_lowest = mixed;
    T highest = 0;
    for (int i = 0; i < voxels; ++i) {
      const auto before = static_cast<T>(own[i] - 1);
      before_lowest = before < before_lowest ? before : before_lowest;
      highest = own[i] > highest ? own[i] : highest;
    }
    sole[word] = static_cast<T>(before_lowest + 1) == highest ? highest : mixed;
  }
};

template <class T>
struct FindStrangers {
  /// With its halo.
  Grid grid;
  PerAxis<bool> periodic;
  int first_z;
  const T* numbers;
  const T* sole;
  Index* counts;
  /// Null while counting. After that `counts` has the rows' places.
  Word* list;
  Index rows;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    if (list != nullptr) list[row] = static_cast<Word>(rows + 1 + counts[row]);
    if (row == rows || (list != nullptr && counts[row] == counts[row + 1])) return;
    Index beside[9];
    for (int i = 0; i < 9; ++i) {
      const int z =
          on_axis(first_z + static_cast<int>(row / grid.height) + i / 3 - 1, grid.planes, false);
      const int y =
          on_axis(static_cast<int>(row % grid.height) + i % 3 - 1, grid.height, periodic[1]);
      beside[i] = z < 0 || y < 0 ? -1 : Index{z} * grid.height + y;
    }
    Word* const entries = list == nullptr ? nullptr : list + list[row];
    Index count = 0;
    for (int column = 0; column < grid.row_words; ++column) {
      if (may_meet(beside, column)) count = search(beside, column, entries, count);
    }
    if (list == nullptr) counts[row] = count;
  }

  KOKKOS_INLINE_FUNCTION bool may_meet(const Index* beside, int column) const {
    const T own = sole[beside[4] * grid.row_words + column];
    if (own == 0 || own == SoleNumbers<T>::mixed) return own != 0;
    for (int step = -1; step <= 1; ++step) {
      const int other = on_axis(column + step, grid.row_words, periodic[2]);
      for (int i = 0; i < 9 && other >= 0; ++i) {
        const T theirs = beside[i] < 0 ? T{0} : sole[beside[i] * grid.row_words + other];
        if (theirs != 0 && theirs != own) return true;
      }
    }
    return false;
  }

  /// Adds a word's entries after the first `count`, and returns how many there then are.
  KOKKOS_INLINE_FUNCTION Index search(const Index* beside, int column, Word* entries,
                                      Index count) const {
    const int end = column * word_bits + count_bits(grid.bits_in(column));
    T before = 0;
    Around found = 0;
    for (int x = column * word_bits; x < end; ++x) {
      const T own = numbers[beside[4] * grid.width + x];
      const bool goes_on = own == before;
      before = own;
      if (own == 0) continue;
      if (!goes_on) found = others(beside, x - 1, own) << 1U | others(beside, x, own) << 2U;
      found = (found >> 1U & ~(level_along(2) << 1U)) | others(beside, x + 1, own) << 2U;
      if (found == 0) continue;
      if (entries != nullptr) entries[count] = Word{static_cast<Around>(x)} << 32U | found;
      ++count;
    }
    return count;
  }

  /// Every third bit: the rows that have another object at `x`.
  KOKKOS_INLINE_FUNCTION Around others(const Index* beside, int x, T own) const {
    x = on_axis(x, grid.width, periodic[2]);
    Around bits = 0;
    for (int i = 0; i < 9 && x >= 0; ++i) {
      const T theirs = beside[i] < 0 ? T{0} : numbers[beside[i] * grid.width + x];
      bits |= Around{theirs != 0 && theirs != own} << 3 * i;
    }
    return bits;
  }
};

struct ListPoints {
  Rows rows;
  Attributes attributes;
  /// The planes, rows and voxels of a row to look at, and whether only those on a wall count.
  PerAxis<Range> box;
  bool only_wall;
  Index* counts;
  /// Null while counting. After that `counts` has the rows' places, and then the end.
  Point* points;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION unsigned box_faces_at(std::size_t axis,
                                                             Index coordinate) const {
    const Domain& domain = rows.domain;
    if (!has_faces(domain, axis)) return 0;
    const Range sample = domain.sample_box[axis];
    return ((coordinate == sample.begin ? 1U : 0U) | (coordinate == sample.end - 1 ? 2U : 0U))
           << 2 * axis;
  }

  /// Calls visit(x, borders) for each of a row's.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION void for_each_voxel(int z, int y, const Visit& visit) const {
    const unsigned of_row = box_faces_at(0, rows.z_begin + z) | box_faces_at(1, y);
    for (Index first = box[2].begin / word_bits * word_bits; first < box[2].end;
         first += word_bits) {
      const Index word = rows.index(z, y) * rows.grid.row_words + first / word_bits;
      const Word walls = attributes.walls == nullptr ? 0 : attributes.walls[word];
      Word listed = rows.alive(z, y)[first / word_bits] & (only_wall ? walls : all_bits) &
                    first_bits(static_cast<int>(box[2].end - first));
      if (first < box[2].begin) listed &= all_bits << (box[2].begin - first);
      for (; listed != 0; listed = without_lowest_bit(listed)) {
        const int x = static_cast<int>(first) + lowest_bit(listed);
        const unsigned faces = of_row | box_faces_at(2, x);
        if (only_wall && faces != 0) continue;
        visit(x, faces == 0 && has_bit(walls, lowest_bit(listed)) ? 1U << wall : faces);
      }
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const auto z = static_cast<int>(box[0].begin + item / box[1].size()) - rows.z_begin;
    const auto y = static_cast<int>(box[1].begin + item % box[1].size());
    if (points == nullptr) {
      Index count = 0;
      for_each_voxel(z, y, [&](int /*x*/, unsigned /*borders*/) { ++count; });
      counts[item] = count;
    } else if (counts[item] < counts[item + 1]) {
      RowsAround around(rows, z, y);
      Point* next = points + counts[item];
      for_each_voxel(z, y, [&](int x, unsigned borders) {
        const Index voxel = rows.index(z, y) * rows.grid.width + x;
        *next++ = {{rows.z_begin + z, y, x},
                   around.kin_of(x),
                   number_at(attributes.numbers, voxel),
                   square_at(attributes.squares, voxel),
                   static_cast<std::uint8_t>(borders)};
      });
    }
  }
};

template <class T>
Strangers strangers_in(FindStrangers<T> find) {
  const DeviceArray<T> sole(find.grid.words());
  for_each("voxspan::skeleton::sole", find.grid.words(),
           SoleNumbers<T>{find.grid, find.numbers, sole.data()});
  const auto counts = DeviceArray<Index>::zeros(find.rows + 1);
  find.sole = sole.data();
  find.counts = counts.data();
  for_each("voxspan::skeleton::count_strangers", find.rows, find);
  const Index total = place_in_order(counts);
  if (total == 0) return {};
  Strangers list(find.rows + 1 + total);
  find.list = list.data();
  for_each("voxspan::skeleton::list_strangers", find.rows + 1, find);
  return list;
}

}  // namespace listing

Strangers find_strangers(const Grid& grid, const Domain& domain, Range planes, Range widened,
                         Dense numbers) {
  return with_unsigned_of_size(size_of(numbers.type), [&]<class T>(T) {
    return listing::strangers_in<T>({{widened.size(), domain.shape},
                                     domain.periodic,
                                     static_cast<int>(planes.begin - widened.begin),
                                     static_cast<const T*>(numbers.data),
                                     nullptr,
                                     nullptr,
                                     nullptr,
                                     grid.rows()});
  });
}

DeviceArray<Point> list_points(const Rows& rows, const Attributes& attributes,
                               std::optional<int> part) {
  const Grid& grid = rows.grid;
  PerAxis<Range> box{
      {{rows.z_begin, rows.z_begin + grid.planes}, {0, grid.height}, {0, grid.width}}};
  if (part == wall && attributes.walls == nullptr) return {};
  if (part && part != wall) {
    const auto axis = static_cast<std::size_t>(*part / 2);
    const Range sample = rows.domain.sample_box[axis];
    const Index face = *part % 2 == 0 ? sample.begin : sample.end - 1;
    if (!listing::has_faces(rows.domain, axis) || face < box[axis].begin || face >= box[axis].end)
      return {};
    box[axis] = {face, face + 1};
  }
  const Index items = box[0].size() * box[1].size();
  const auto counts = DeviceArray<Index>::zeros(items + 1);
  listing::ListPoints list{rows, attributes, box, part == wall, counts.data(), nullptr};
  for_each("voxspan::skeleton::count_points", items, list, 1024);
  DeviceArray<Point> points(place_in_order(counts));
  list.points = points.data();
  if (points.size() > 0) for_each("voxspan::skeleton::list_points", items, list);
  return points;
}

}  // namespace voxspan::skeleton
