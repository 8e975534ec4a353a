#include "core/distance/face_squares.hpp"

#include "core/distance/cpu/faces_in_blocks.hpp"
#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/primitives/scan.hpp"
#include "core/exec/vector_loop.hpp"
#include "core/volume/samples.hpp"

namespace voxspan {
namespace face_kernels {

constexpr int lanes = FaceSquares::tile_columns;

/// One plane of a tile. Its loops have no branches, so that a compiler makes vectors of them.
template <class T>
struct Row {
  T at[lanes];

  /// Lowers each square to that of `other` plus `cost`. Returns whether any fell.
  VOXSPAN_INLINE bool lower(const Row& other, T cost) {
    const auto cap = static_cast<T>(too_far<T> - cost);
    T fell = 0;
    VOXSPAN_VECTOR_LOOP
    for (int i = 0; i < lanes; ++i) {
      const auto sum = static_cast<T>((other.at[i] < cap ? other.at[i] : cap) + cost);
      const T least = sum < at[i] ? sum : at[i];
      fell |= static_cast<T>(least ^ at[i]);
      at[i] = least;
    }
    return fell != 0;
  }

  [[nodiscard]] VOXSPAN_INLINE T highest() const {
    T found = 0;
    VOXSPAN_VECTOR_LOOP
    for (const T square : at) found = square > found ? square : found;
    return found;
  }

  /// A voxel of another value is a target.
  VOXSPAN_INLINE void clear(unsigned unlike) {
    for (int i = 0; i < lanes && unlike != 0; ++i) at[i] = (unlike >> i & 1U) != 0 ? 0 : at[i];
  }
};

/// A band, seen from one face.
template <class T>
struct Inwards {
  Index planes;
  Index columns;
  /// From plane to plane. Negative from the top.
  Index stride;
  T* squares;
  Samples values;
  Index weight;
  Index most_steps;

  Inwards(const SquareBand& band, const Axis& axis, BandSide side)
      : planes(band.planes),
        columns(band.columns),
        stride(side == BandSide::top ? -columns : columns),
        squares(band.squares.as<T>()),
        values(Samples::of(band.values)),
        weight(axis.weight),
        most_steps(axis.steps_within(too_far<T>)) {
    const Index face = side == BandSide::top ? (planes - 1) * columns : 0;
    squares += face;
    values = values.from(face);
  }

  [[nodiscard]] Index tiles() const { return divide_up(columns, lanes); }

  [[nodiscard]] VOXSPAN_INLINE int width(Index tile) const {
    return columns - tile * lanes < lanes ? static_cast<int>(columns - tile * lanes) : lanes;
  }

  [[nodiscard]] VOXSPAN_INLINE T cost(Index steps) const {
    return steps > most_steps ? too_far<T> : static_cast<T>(weight * steps * steps);
  }

  /// Calls move(lane, its square). Only the last tile can be narrow.
  template <class Move>
  VOXSPAN_INLINE void for_each_lane(Index tile, Index plane, const Move& move) const {
    T* const row = squares + plane * stride + tile * lanes;
    if (width(tile) == lanes) {
      for (int i = 0; i < lanes; ++i) move(i, row[i]);
      return;
    }
    for (int i = 0; i < lanes; ++i) {
      if (i < width(tile)) move(i, row[i]);
    }
  }

  [[nodiscard]] VOXSPAN_INLINE Row<T> load(Index tile, Index plane) const {
    Row<T> row{};
    for_each_lane(tile, plane, [&](int i, T square) { row.at[i] = square; });
    return row;
  }

  /// A bit for each column in which a plane of `others` differs from the face's values.
  [[nodiscard]] VOXSPAN_INLINE unsigned unlike(Index tile, const Samples& others) const {
    unsigned found = 0;
    for (int i = 0; others.data != nullptr && i < width(tile); ++i) {
      found |= values.value(tile * lanes + i) == others.value(tile * lanes + i) ? 0U : 1U << i;
    }
    return found;
  }

  /// As a voxel beyond the face sees it, if that has the face's value.
  [[nodiscard]] VOXSPAN_INLINE Row<T> shown(Index tile, Index plane) const {
    Row<T> row = load(tile, plane);
    row.clear(unlike(tile, values.from(plane * stride)));
    return row;
  }
};

template <class T>
struct Measure {
  Inwards<T> band;
  Index* depths;
  std::uint64_t* highest;
  Index first_tile;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index tile = first_tile + item;
    Row<T> best = band.load(tile, 0);
    Index depth = 1;
    for (Index plane = 1; plane < band.planes && band.cost(plane) < best.highest(); ++plane) {
      if (best.lower(band.shown(tile, plane), band.cost(plane))) depth = plane + 1;
    }
    depths[tile] = depth;
    atomic_extreme<true>(highest, std::uint64_t{best.highest()});
  }
};

template <class T>
struct Fill {
  Inwards<T> band;
  const Index* first;
  Row<T>* rows;

  KOKKOS_INLINE_FUNCTION void operator()(Index tile) const {
    for (Index i = first[tile]; i < first[tile + 1]; ++i)
      rows[i] = band.shown(tile, i - first[tile]);
  }
};

template <class T>
struct Want {
  Inwards<T> band;
  Index gap;
  std::uint8_t* wanted;

  KOKKOS_INLINE_FUNCTION void operator()(Index tile) const {
    wanted[tile] = band.load(tile, 0).highest() > band.cost(gap) ? 1 : 0;
  }
};

template <class T>
struct Pick {
  const Index* old_first;
  const Row<T>* old_rows;
  const Index* first;
  Row<T>* rows;

  KOKKOS_INLINE_FUNCTION void operator()(Index tile) const {
    for (Index i = first[tile]; i < first[tile + 1]; ++i) {
      rows[i] = old_rows[old_first[tile] + i - first[tile]];
    }
  }
};

/// A parabola that lowers nothing in one plane lowers nothing in those behind it.
template <class T>
struct Lower {
  Inwards<T> band;
  Index gap;
  const Index* first;
  const Row<T>* rows;
  Samples values;
  Index first_tile;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index tile = first_tile + item;
    const Index begin = first != nullptr ? first[tile] : 0;
    Index depth = first != nullptr ? first[tile + 1] - begin : 1;
    const unsigned unlike = band.unlike(tile, values);
    for (Index plane = 0; plane < band.planes && depth > 0; ++plane) {
      Row<T> best = band.load(tile, plane);
      const Index tried = depth;
      depth = 0;
      for (Index i = 0; i < tried; ++i) {
        Row<T> row = rows != nullptr ? rows[begin + i] : Row<T>{};
        row.clear(unlike);
        if (best.lower(row, band.cost(plane + gap + i))) depth = i + 1;
      }
      if (depth > 0) band.for_each_lane(tile, plane, [&](int i, T& to) { to = best.at[i]; });
    }
  }
};

}  // namespace face_kernels

FaceDepth measure_face(const SquareBand& band, const Axis& axis, BandSide side, FaceSquares& face) {
  const Index tiles = divide_up(band.columns, FaceSquares::tile_columns);
  face.first = DeviceArray<Index>::zeros(tiles + 1);
  const auto highest = DeviceArray<std::uint64_t>::zeros(1);
  const Index done =
      work_in_blocks() && band.values.data == nullptr
          ? measure_face_in_blocks(band, axis, side, face.first.data(), highest.data())
          : 0;
  with_square_type(band.squares.type, [&]<class T>(T) {
    for_each("voxspan::distance::measure_face", tiles - done,
             face_kernels::Measure<T>{{band, axis, side}, face.first.data(), highest.data(), done});
  });
  const auto first = as_view(face.first.data(), tiles + 1);
  return {exclusive_scan(kernel_space(), "voxspan::distance::place_face", first, first),
          axis.steps_within(download(highest)[0])};
}

void fill_face(const SquareBand& band, const Axis& axis, BandSide side, FaceDepth depth,
               FaceSquares& face) {
  with_square_type(band.squares.type, [&]<class T>(T) {
    using Row = face_kernels::Row<T>;
    const face_kernels::Inwards<T> inwards(band, axis, side);
    face.squares = DeviceArray<std::byte>(depth.tile_planes * Index{sizeof(Row)});
    face.values = static_cast<const std::byte*>(inwards.values.data);
    for_each("voxspan::distance::fill_face", inwards.tiles(),
             face_kernels::Fill<T>{inwards, face.first.data(),
                                   reinterpret_cast<Row*>(face.squares.data())});
  });
}

DeviceArray<std::uint8_t> wanted_tiles(const SquareBand& band, const Axis& axis, BandSide side,
                                       Index gap) {
  DeviceArray<std::uint8_t> wanted(divide_up(band.columns, FaceSquares::tile_columns));
  with_square_type(band.squares.type, [&]<class T>(T) {
    for_each("voxspan::distance::wanted_tiles", wanted.size(),
             face_kernels::Want<T>{{band, axis, side}, gap, wanted.data()});
  });
  return wanted;
}

FaceSquares only_wanted(const FaceSquares& face, const std::uint8_t* wanted, DataType type) {
  const Index tiles = face.first.size() - 1;
  FaceSquares part{DeviceArray<Index>(tiles + 1), {}, face.values};
  const Index* const all = face.first.data();
  Index* const first = part.first.data();
  const Index count = transform_exclusive_scan(
      kernel_space(), "voxspan::distance::place_face", tiles + 1,
      KOKKOS_LAMBDA(Index tile)->Index {
        return tile < tiles && wanted[tile] != 0 ? all[tile + 1] - all[tile] : 0;
      },
      KOKKOS_LAMBDA(Index tile, Index before) { first[tile] = before; });
  with_square_type(type, [&]<class T>(T) {
    using Row = face_kernels::Row<T>;
    part.squares = DeviceArray<std::byte>(count * Index{sizeof(Row)});
    for_each("voxspan::distance::pick_tiles", tiles,
             face_kernels::Pick<T>{all, reinterpret_cast<const Row*>(face.squares.data()), first,
                                   reinterpret_cast<Row*>(part.squares.data())});
  });
  return part;
}

void lower_to_face(const SquareBand& band, const Axis& axis, BandSide side, Index gap,
                   const FaceSquares& face) {
  const Index done = work_in_blocks() && band.values.data == nullptr && face.first.size() > 0
                         ? lower_to_face_in_blocks(band, axis, side, gap, face)
                         : 0;
  with_square_type(band.squares.type, [&]<class T>(T) {
    const face_kernels::Inwards<T> inwards(band, axis, side);
    const auto* const rows = reinterpret_cast<const face_kernels::Row<T>*>(face.squares.data());
    for_each("voxspan::distance::lower_to_face", inwards.tiles() - done,
             face_kernels::Lower<T>{inwards, gap, face.first.data(), rows,
                                    Samples::of({face.values, band.values.type}), done});
  });
}

}  // namespace voxspan
