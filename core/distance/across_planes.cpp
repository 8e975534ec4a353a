// The transform's pass along z, which is the only one that crosses ranks.
//
// A rank spreads its own planes as if there were no others, in bands of columns if they do not lie
// where the kernels run. Then it lowers those near its faces by what the ranks within reach show
// of theirs (face_squares.hpp). Only where that would take more than to transpose the band between
// all ranks, as round one large ball, is it transposed.

#include <algorithm>
#include <bit>

#include "core/distance/column_bands.hpp"
#include "core/distance/face_squares.hpp"
#include "core/distance/other_values.hpp"
#include "core/distance/transform.hpp"
#include "core/exec/blocks.hpp"

namespace voxspan {
namespace {

using Parcel = Ranks::Parcel;

constexpr std::array sides{BandSide::bottom, BandSide::top};

class PassAlongZ {
 public:
  PassAlongZ(RankContext& context, const Targets& targets, VolumeStore& store)
      : context_(context),
        ranks_(context.ranks),
        axis_(targets.axes[0]),
        store_(store),
        values_(targets.values),
        own_(context.own_planes()),
        square_bytes_(static_cast<Index>(size_of(store.info().type))),
        value_bytes_(values_ != nullptr ? static_cast<Index>(size_of(values_->info().type)) : 0) {
    for (const int rank : context.members) {
      deepest_ = std::max(deepest_, context.planes_of_rank(rank).size());
    }
  }

  bool run() {
    const Index all = context_.frame.shape.plane_voxels();
    const auto room =
        static_cast<Index>(std::min<std::size_t>(working_bytes(context_.plan), INT64_MAX));
    const bool lies_ready =
        own_.empty() || (store_.resident(own_.begin) != nullptr &&
                         (values_ == nullptr || values_->resident(own_.begin) != nullptr));
    const Index copy_bytes = work_in_blocks() ? 0 : deepest_ * all * square_bytes_;
    in_place_ = smallest_over(ranks_, int{lies_ready && copy_bytes <= room}) != 0;
    // A band, its copy and its values take at most half of the room.
    const Index voxels = std::min(room / 2 / (2 * square_bytes_ + value_bytes_), Index{1} << 26U);
    const auto fitting = static_cast<std::size_t>(std::max<Index>(voxels / deepest_, 1));
    const Index width =
        in_place_ || voxels / deepest_ >= all ? all : static_cast<Index>(std::bit_floor(fitting));
    face_room_ = in_place_ ? room - copy_bytes : room / 2;
    for (Index first = 0; first < all; first += width) {
      const Range columns{first, std::min(first + width, all)};
      if (!spread_with_neighbours(columns)) spread_transposed(columns);
      report(columns.end);
    }
    return too_far_;
  }

 private:
  void report(Index column) const {
    if (own_.empty()) return;
    context_.reached("distance across planes",
                     own_.begin + own_.size() * column / context_.frame.shape.plane_voxels());
  }

  [[nodiscard]] SquareBand band_of(Index planes, Range columns, void* squares,
                                   const void* values) const {
    return {planes,
            columns.size(),
            {squares, store_.info().type},
            {values, values_ != nullptr ? values_->info().type : DataType::uint8}};
  }

  /// A GPU moves the band's squares to the array that it returns. Calls `then` on the result.
  DeviceArray<std::byte> spread_band(SquareBand& band, Ends ends,
                                     const std::function<void()>& then) {
    const Lines lines{1, {band.planes, axis_.weight, ends}, band.columns};
    DeviceArray<std::byte> copy(work_in_blocks() ? 0 : lines.voxels() * square_bytes_);
    if (lines.voxels() == 0) return copy;
    const Squares from = band.squares;
    if (copy.size() > 0) band.squares.data = copy.data();
    const bool too_far = spread(lines, from, band.squares, true);
    if (band.values.data != nullptr) stop_at_other_values(lines, band.values, band.squares);
    if (then) then();
    too_far_ |= too_far && any_too_far({band.planes, {band.planes, 1, band.columns}}, band.squares);
    return copy;
  }

  /// Collective. Does nothing, and returns false, if transposing would be faster.
  bool spread_with_neighbours(Range columns) {
    const Index voxels = in_place_ ? 0 : own_.size() * columns.size();
    const DeviceArray<std::byte> squares(voxels * square_bytes_);
    const DeviceArray<std::byte> values(voxels * value_bytes_);
    SquareBand band = band_of(own_.size(), columns, squares.data(), values.data());
    if (in_place_) {
      band.squares.data = store_.resident(own_.begin);
      if (values_ != nullptr) band.values.data = values_->resident(own_.begin);
    } else {
      store_.read(own_, columns, squares.data());
      if (values_ != nullptr) values_->read(own_, columns, values.data());
    }

    const bool is_alone = context_.members.size() == 1;
    std::array<FaceSquares, 2> faces;
    const std::optional<Index> reach = is_alone ? 0 : show_faces(band, faces);
    if (!reach) return false;
    DeviceArray<std::byte> copy = spread_band(band, is_alone ? axis_.ends : Ends::nothing, [&] {
      for (std::size_t side = 0; side < 2 && !is_alone; ++side) {
        meet_faces(band, sides[side], *reach, faces[1 - side]);
      }
    });
    if (!in_place_) {
      store_.write(own_, columns, band.squares.data);
    } else if (copy.size() > 0) {
      store_.replace(std::move(copy));
    }
    return true;
  }

  /// Collective. Returns how many steps apart two planes can be and still matter to each other.
  std::optional<Index> show_faces(const SquareBand& band, std::array<FaceSquares, 2>& faces) const {
    std::array<FaceDepth, 2> depths;
    for (std::size_t side = 0; side < 2; ++side) {
      if (context_.neighbour(side == 0 ? -1 : 1) == Ranks::nobody) continue;
      depths[side] = measure_face(band, axis_, sides[side], faces[side]);
    }
    std::array most{std::max(depths[0].tile_planes, depths[1].tile_planes),
                    std::max(depths[0].reach, depths[1].reach)};
    ranks_.largest(most);

    const Index members = std::ssize(context_.members);
    const Index partners = std::min(divide_up(most[1] * members, axis_.length), members);
    const Index tiles = divide_up(band.columns, FaceSquares::tile_columns);
    // Faces cost the square of their depth, and should send no more than a transpose.
    constexpr Index deepest_face = 64;
    const bool is_cheap = partners * most[0] <= tiles * std::min(2 * deepest_, deepest_face);
    // Two of its own, a part of one, and one that comes.
    const Index bytes = 4 * most[0] * FaceSquares::tile_columns * square_bytes_;
    if (!is_cheap || bytes > std::max<Index>(face_room_, 1 << 20)) return std::nullopt;
    for (std::size_t side = 0; side < 2; ++side) {
      if (depths[side].tile_planes > 0)
        fill_face(band, axis_, sides[side], depths[side], faces[side]);
    }
    return most[1];
  }

  /// The member so many places up or down, and the steps between their faces, if within `reach`.
  [[nodiscard]] std::pair<int, Index> member_at(Index places, Index reach) const {
    const std::vector<int>& members = context_.members;
    const Index count = std::ssize(members);
    const Index at = std::ranges::lower_bound(members, ranks_.rank()) - members.begin() + places;
    const bool exists =
        axis_.ends == Ends::other_end ? std::abs(places) <= count : at >= 0 && at < count;
    if (!exists) return {Ranks::nobody, 0};
    const int rank = members[static_cast<std::size_t>((at + count) % count)];
    const Range planes = context_.planes_of_rank(rank);
    const Index between = places > 0 ? planes.begin - own_.end : own_.begin - planes.end;
    const Index gap = (between + axis_.length) % axis_.length + 1;
    return {gap <= reach ? rank : Ranks::nobody, gap};
  }

  /// Tells `from` which tiles it wants, and returns those of `own` that `to` wants.
  [[nodiscard]] FaceSquares ask(const SquareBand& band, BandSide side, int from, Index gap, int to,
                                const FaceSquares& own) const {
    const DeviceArray<std::uint8_t> wanted = wanted_tiles(band, axis_, side, gap);
    const DeviceArray<std::uint8_t> asked(wanted.size());
    swap_on_device(ranks_, std::array{Parcel::of(from, wanted.data(), wanted.size())},
                   std::array{Parcel::of(to, asked.data(), asked.size())});
    return to == Ranks::nobody ? FaceSquares{} : only_wanted(own, asked.data(), band.squares.type);
  }

  /// Takes the faces that lie beyond `side`, while its opposite face goes the other way.
  void meet_faces(const SquareBand& band, BandSide side, Index reach,
                  const FaceSquares& opposite) const {
    const int outwards = side == BandSide::top ? 1 : -1;
    for (Index places = outwards;; places += outwards) {
      const int to = member_at(-places, reach).first;
      const auto [from, gap] = member_at(places, reach);
      if (to == Ranks::nobody && from == Ranks::nobody) break;
      if (from == ranks_.rank()) {  // Round a periodic axis.
        lower_to_face(band, axis_, side, gap, opposite);
        break;
      }
      // Beyond the next rank, few tiles still matter.
      const FaceSquares part =
          places == outwards ? FaceSquares{} : ask(band, side, from, gap, to, opposite);
      const FaceSquares& sent = places == outwards ? opposite : part;
      std::array<Index, 2> bytes{sent.squares.size(), 0};
      ranks_.swap(std::array{Parcel::of(to, &bytes.front(), 1)},
                  std::array{Parcel::of(from, &bytes.back(), 1)});
      const DeviceArray<std::byte> values(band.columns * value_bytes_);
      const FaceSquares face{
          DeviceArray<Index>(divide_up(band.columns, FaceSquares::tile_columns) + 1),
          DeviceArray<std::byte>(bytes.back()), values.data()};
      const auto parcels = [&](int rank, const FaceSquares& it) {
        return std::array{Parcel::of(rank, it.first.data(), it.first.size()),
                          Parcel::of(rank, it.squares.data(), it.squares.size()),
                          Parcel::of(rank, it.values, values.size())};
      };
      swap_on_device(ranks_, parcels(to, sent), parcels(from, face));
      if (from != Ranks::nobody) lower_to_face(band, axis_, side, gap, face);
    }
    if (axis_.ends != Ends::targets) return;
    lower_to_face(band, axis_, side,
                  1 + (side == BandSide::top ? axis_.length - own_.end : own_.begin), {});
  }

  void spread_transposed(Range columns) {
    // A band, its copy, its values and a message.
    const ColumnBands bands(context_, columns,
                            static_cast<std::size_t>(3 * square_bytes_ + 2 * value_bytes_));
    for (Index round = 0; round < bands.rounds(); ++round) {
      const DeviceArray<std::byte> squares = bands.gather(round, store_);
      const auto values =
          values_ != nullptr ? bands.gather(round, *values_) : DeviceArray<std::byte>();
      SquareBand band = band_of(axis_.length, bands.columns(round), squares.data(), values.data());
      const DeviceArray<std::byte> copy = spread_band(band, axis_.ends, nullptr);
      bands.scatter(round, band.squares.as<std::byte>(), store_);
      report(bands.columns(round).end);
    }
  }

  RankContext& context_;
  Ranks& ranks_;
  Axis axis_;
  VolumeStore& store_;
  const VolumeStore* values_;
  Range own_;
  Index square_bytes_;
  Index value_bytes_;
  /// The most planes on any rank.
  Index deepest_ = 1;
  bool in_place_ = false;
  Index face_room_ = 0;
  bool too_far_ = false;
};

}  // namespace

bool across_planes(RankContext& context, const Targets& targets, VolumeStore& squares) {
  return PassAlongZ(context, targets, squares).run();
}

}  // namespace voxspan
