#include "core/skeleton/cloud.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"

namespace voxspan::skeleton {
namespace clouding {

constexpr auto label = "voxspan::skeleton::cloud";

/// Where the first plane's points end, and where the last one's begin.
struct FindFaces {
  Web web;
  Index* cuts;

  KOKKOS_INLINE_FUNCTION void operator()(Index side) const {
    const Index z = side == 0 ? web.planes.begin + 1 : web.planes.end - 1;
    cuts[side] = first_where({0, web.own}, [&](Index i) { return web.points[i].at[0] >= z; });
  }
};

/// From this rank's first.
VOXSPAN_INLINE Index plane_of(const Web& web, Index point) {
  if (point < web.own) return web.points[point].at[0] - web.planes.begin;
  return point < web.own + web.ghosts_below ? -1 : web.planes.size();
}

/// See Web::row_starts.
VOXSPAN_INLINE Index row_at(const Web& web, Index plane, int y) {
  const Index planes = web.planes.size();
  if (plane < 0) return (web.closes_ring ? planes - 1 : planes) * web.domain.shape.y + y;
  if (plane == planes) return (web.closes_ring ? 0 : planes + 1) * web.domain.shape.y + y;
  return plane * web.domain.shape.y + y;
}

struct Count {
  Web web;
  Index* in_rows;
  Index* links;
  Around* around;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    const Index plane = plane_of(web, point);
    atomic_add(in_rows + row_at(web, plane, web.points[point].at[1]), Index{1});
    Around ways = web.points[point].around;
    if (point >= web.own) ways &= plane < 0 ? level_along(0) << 9U : level_along(0) >> 9U;
    around[point] = ways;
    links[point] = count_bits(ways);
  }
};

struct Link {
  Web web;
  const Index* firsts;
  const Around* around;
  Web::Knot* knots;
  Id* neighbours;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    knots[point] = {around[point], static_cast<Id>(firsts[point])};
    const Index plane = plane_of(web, point);
    Id* next = neighbours + firsts[point];
    for (Around ways = around[point]; ways != 0; ways = without_lowest_bit(ways)) {
      const int direction = lowest_bit(ways);
      const Voxel at = wrapped(web.domain.shape, moved(web.points[point].at, direction));
      *next++ = web.find(row_at(web, plane + step_of(direction)[0], at[1]), at[2]);
    }
  }
};

struct Mark {
  Web web;
  const Index* voxels;
  std::uint8_t* marks;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Shape& shape = web.domain.shape;
    const Index row = voxels[i] / shape.x - web.planes.begin * shape.y;
    marks[web.find(row, static_cast<int>(voxels[i] % shape.x))] = 1;
  }
};

struct PaintRow {
  Web web;
  const std::uint8_t* is_gone;
  Index first_row;
  std::uint8_t* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    const Index* const start = web.row_starts + first_row + row;
    for (Index point = start[0]; point < start[1]; ++point) {
      if (is_gone[point] == 0) values[row * web.domain.shape.x + web.points[point].at[2]] = 1;
    }
  }
};

}  // namespace clouding

Cloud::Cloud(RankContext& context, DeviceArray<Point> own)
    : context_(context), points_(std::move(own)) {
  const Domain& domain = context.frame;
  web_.domain = domain;
  web_.ruler = Ruler::of(context.frame);
  web_.planes = context.own_planes();
  web_.closes_ring = context.neighbour(1) == context.ranks.rank();
  web_.own = points_.size();
  web_.points = points_.data();
  if (context.members.size() > 1) add_ghosts();
  link();
  is_anchor = no_marks();
  is_gone = no_marks();
}

void Cloud::add_ghosts() {
  const DeviceArray<Index> on_device(2);
  for_each(clouding::label, 2, clouding::FindFaces{web_, on_device.data()});
  const Buffer<Index> cuts = download(on_device);
  sides_ = {
      {{context_.neighbour(-1), {0, cuts[0]}, {}}, {context_.neighbour(1), {cuts[1], own()}, {}}}};
  Index end = own();
  for (std::size_t side = 0; side < 2; ++side) {
    const Side& other = sides_[1 - side];
    const Index shown = other.face.size();
    const Bytes seen =
        context_.ranks.exchange(std::as_bytes(std::span(&shown, 1)), other.rank, sides_[side].rank);
    sides_[side].ghosts = {end, end + (seen.empty() ? 0 : ByteReader(seen).get<Index>())};
    end = sides_[side].ghosts.end;
  }
  DeviceArray<Point> all(end);
  copy_on_device(all.data(), points_.data(), points_.bytes());
  points_ = std::move(all);
  web_.points = points_.data();
  web_.ghosts_below = sides_[0].ghosts.size();
  share(points_);
}

void Cloud::link() {
  row_starts_ = DeviceArray<Index>::zeros((web_.planes.size() + 2) * web_.domain.shape.y + 1);
  around = DeviceArray<Around>(with_ghosts());
  const DeviceArray<Index> firsts(with_ghosts());
  for_each(clouding::label, with_ghosts(),
           clouding::Count{web_, row_starts_.data(), firsts.data(), around.data()}, fewest_points);
  place_in_order(row_starts_);
  const Index links = place_in_order(firsts);
  if (std::max(links, with_ghosts()) > UINT32_MAX) {
    throw InputError(
        "skeleton: one rank has more than 2^32 links between centre voxels. Use more ranks");
  }
  knots_ = DeviceArray<Web::Knot>(with_ghosts());
  neighbours_ = DeviceArray<Id>(links);
  web_.row_starts = row_starts_.data();
  web_.knots = knots_.data();
  web_.neighbours = neighbours_.data();
  for_each(clouding::label, with_ghosts(),
           clouding::Link{web_, firsts.data(), around.data(), knots_.data(), neighbours_.data()},
           fewest_points);
}

void Cloud::mark(const Buffer<Index>& voxels, std::uint8_t* marks) const {
  const auto on_device = DeviceArray<Index>::copy_of(voxels);
  for_each(clouding::label, on_device.size(), clouding::Mark{web_, on_device.data(), marks},
           fewest_points);
}

void Cloud::paint(Range planes, std::uint8_t* values) const {
  const Grid grid = context_.grid_of(planes);
  clear_device(values, static_cast<std::size_t>(grid.voxels()));
  const Index first_row = (planes.begin - web_.planes.begin) * grid.height;
  for_each(clouding::label, grid.rows(),
           clouding::PaintRow{web_, is_gone.data(), first_row, values}, fewest_points);
}

bool Cloud::is_raised(const DeviceArray<std::uint8_t>& flag) const {
  const bool is_own = download(flag)[0] != 0;
  if (is_own) clear_device(flag.data(), 1);
  return largest_over(context_.ranks, int{is_own}) != 0;
}

}  // namespace voxspan::skeleton
