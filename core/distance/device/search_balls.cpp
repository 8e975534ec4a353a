// Each tile walks the octree depth first, larger children first, with a stack of one word a level.
// It skips a node whose largest ball is no larger than the tile's lowest voxel, or cannot reach the
// tile. On the lowest levels the node's ceiling tells which voxels its balls can hold at all, and
// only those have to be beaten. The first large balls so rule out nearly all others.
//
// A GPU's neighbouring threads walk as one, wherever any of them has to go. They meet more nodes
// so, but none waits while another takes a different branch.

#include <atomic>

#include "core/distance/tile.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/lockstep.hpp"

namespace voxspan {
namespace {

template <class Number, int side>
struct SearchBalls {
  using Own = Tile<Number, side>;
  /// Threads go through a cube of 4^3 tiles at a time, which meet much the same balls.
  static constexpr int cube = 4 * side;

  BallTree tree;
  Grid grid;
  Squares squares;
  /// Of the first plane, from the tree's first.
  int first_plane;
  TileMetric<Number, side> metric;
  /// The balls up to this square are in `squares` already.
  Number painted;
  /// The length of a periodic axis, else 0.
  int periods[3];
  /// Along each axis, no ball that is farther from a tile matters to it.
  int reach[3];

  [[nodiscard]] Index cubes() const {
    return divide_up(grid.planes, cube) * divide_up(grid.height, cube) *
           divide_up(grid.width, cube);
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const auto number = static_cast<std::uint32_t>(thread >> 6);
    const auto across = static_cast<std::uint32_t>((grid.width + cube - 1) / cube);
    const auto down = static_cast<std::uint32_t>((grid.height + cube - 1) / cube);
    const int within = static_cast<int>(thread & 63);
    const int z = static_cast<int>(number / across / down) * cube + (within >> 4) * side;
    const int y = static_cast<int>(number / across % down) * cube + (within >> 2 & 3) * side;
    const int x = static_cast<int>(number % across) * cube + (within & 3) * side;

    Own tile;
    for (auto& plane : tile.squares) {
      for (Number& square : plane) square = Own::settled;
    }
    visit(tile, z, y, x, [](auto stored, Number& own) {
      own = stored == 0 ? Own::settled : static_cast<Number>(stored);
    });
    Number lowest = unpainted(tile.lowest());
    if (!for_any_in_lockstep(lowest < tree.largest[tree.first_node[tree.top_level]])) return;
    for (int dz = -periods[0]; dz <= periods[0]; dz += periods[0] > 0 ? periods[0] : 1) {
      for (int dy = -periods[1]; dy <= periods[1]; dy += periods[1] > 0 ? periods[1] : 1) {
        for (int dx = -periods[2]; dx <= periods[2]; dx += periods[2] > 0 ? periods[2] : 1) {
          const int corner[3] = {first_plane + z + dz, y + dy, x + dx};
          search(corner, tile, lowest);
        }
      }
    }
    visit(tile, z, y, x, [](auto& stored, Number own) {
      if (own != Own::settled) stored = static_cast<std::remove_reference_t<decltype(stored)>>(own);
    });
  }

 private:
  [[nodiscard]] VOXSPAN_INLINE Number unpainted(Number to_beat) const {
    return to_beat > painted ? to_beat : painted;
  }

  /// Calls pair(square in memory, square in the tile).
  template <class Pair>
  VOXSPAN_INLINE void visit(Own& tile, int z, int y, int x, const Pair& pair) const {
    const auto typed = [&](auto* values) {
      for (int k = 0; k < side; ++k) {
        for (int j = 0; j < side; ++j) {
          if (z + k >= grid.planes || y + j >= grid.height) continue;
          auto* const row = values + (Index{z + k} * grid.height + y + j) * grid.width + x;
          for (int i = 0; i < side; ++i) {
            if (x + i < grid.width) pair(row[i], tile.squares[k][j * side + i]);
          }
        }
      }
    };
    if (squares.type == DataType::uint16) {
      typed(static_cast<std::uint16_t*>(squares.data));
    } else if (squares.type == DataType::uint32) {
      typed(static_cast<std::uint32_t*>(squares.data));
    } else {
      typed(static_cast<std::uint64_t*>(squares.data));
    }
  }

  /// Between the tile and `size` voxels that begin `offset` after its first.
  static VOXSPAN_INLINE int gap(int offset, int size) {
    const int ahead = offset - (side - 1);
    const int behind = -offset - (size - 1);
    const int larger = ahead > behind ? ahead : behind;
    return larger > 0 ? larger : 0;
  }

  [[nodiscard]] VOXSPAN_INLINE Number cost(int z, int y, int x) const {
    return metric.weights[0] * z * z + metric.weights[1] * y * y + metric.weights[2] * x * x;
  }

  VOXSPAN_INLINE void search(const int (&corner)[3], Own& tile, Number& lowest) const {
    // For each level, the nodes still to look at under the node above. The top is such a node too.
    std::uint32_t waiting[BallTree::most_levels];
    int level = tree.top_level;
    int above[3] = {};
    for (std::uint32_t children = 8;;) {
      if (children == 0) {
        if (level == tree.top_level) return;
        children = waiting[++level];
        for (int& at : above) at >>= 1;
        continue;
      }
      const int at[3] = {2 * above[0] + static_cast<int>(children >> 2 & 1),
                         2 * above[1] + static_cast<int>(children >> 1 & 1),
                         2 * above[2] + static_cast<int>(children & 1)};
      children >>= 4U;
      const int size = BallTree::brick << level;
      const int offset[3] = {at[0] * size - corner[0], at[1] * size - corner[1],
                             at[2] * size - corner[2]};
      const int z = gap(offset[0], size);
      const int y = gap(offset[1], size);
      const int x = gap(offset[2], size);
      const bool is_near = ((reach[0] - z) | (reach[1] - y) | (reach[2] - x)) >= 0;
      if (!for_any_in_lockstep(is_near)) continue;
      const Index node = tree.node(level, at[0], at[1], at[2]);
      const auto largest = static_cast<Number>(tree.largest[node]);
      if (!for_any_in_lockstep(largest > lowest)) children = 0;
      const bool reaches = is_near && largest > lowest && cost(z, y, x) < largest;
      if (!for_any_in_lockstep(reaches)) continue;
      Number to_beat = reaches ? lowest : Own::settled;
      if (reaches && level < tree.ceiling_levels)
        to_beat = unpainted(tile.lowest_under(metric, tree.ceilings[node], offset, size));
      if (!for_any_in_lockstep(largest > to_beat)) continue;
      if (level == 0) {
        raise_by_brick(tree.contents[node], offset, to_beat, tile);
        lowest = unpainted(tile.lowest());
      } else {
        waiting[level--] = children;
        children = tree.contents[node];
        for (int axis = 0; axis < 3; ++axis) above[axis] = at[axis];
      }
    }
  }

  VOXSPAN_INLINE void raise_by_brick(Index ball, const int (&offset)[3], Number to_beat,
                                     Own& tile) const {
    for (unsigned place = 0; (place & BallTree::last_of_brick) == 0; ++ball) {
      const auto square = static_cast<Number>(tree.squares[ball]);
      if (!for_any_in_lockstep(square > to_beat)) break;
      place = tree.places[ball];
      tile.raise(metric, offset[0] + static_cast<int>(place >> 4 & 3),
                 offset[1] + static_cast<int>(place >> 2 & 3),
                 offset[2] + static_cast<int>(place & 3), square);
    }
  }
};

/// The work for a tile varies widely, so a CPU's threads take a few cubes at a time.
template <class Kernel>
void launch(const Kernel& kernel) {
  constexpr const char* label = "voxspan::thickness::search";
  const Index threads = kernel.cubes() * 64;
  if constexpr (on_host) {
    constexpr Index batch = 256;
    std::atomic<Index> next = 0;
    for_each_block(label, block_count(threads, batch), [&](Index /*block*/) {
      with_bit_instructions([&] {
        const Kernel own = kernel;
        for (Index first = 0; (first = next.fetch_add(batch)) < threads;) {
          for (Index i = first; i < std::min(first + batch, threads); ++i) own(i);
        }
      });
    });
  } else {
    for_each(label, threads, kernel);
  }
}

}  // namespace

void Balls::raise(Range planes, Squares squares) const {
  if (painted_ > 0) paint_small(planes, squares);
  if (largest_square_ == 0) return;
  // The tiles also hold the squares of larger balls than these.
  Index bound = 0;
  for (const Axis& axis : axes_) bound += axis.weight * axis.length * axis.length;
  const bool is_narrow =
      largest_sum() < 0x1p31 && (squares.type == DataType::uint16 || bound < INT32_MAX);
  const auto search = [&]<class Number>(Number) {
    SearchBalls<Number, on_host ? 4 : 2> kernel{};
    kernel.tree = tree_;
    kernel.painted = static_cast<Number>(painted_);
    kernel.metric = decltype(kernel.metric)::of(axes_);
    kernel.grid = Grid(planes.size(), {axes_[0].length, axes_[1].length, axes_[2].length});
    kernel.squares = squares;
    kernel.first_plane = static_cast<int>(planes.begin - planes_.begin);
    for (std::size_t a = 0; a < 3; ++a) {
      const bool wraps = axes_[a].ends == Ends::other_end;
      const Index steps = axes_[a].steps_within(static_cast<std::uint64_t>(largest_square_));
      kernel.periods[a] = wraps ? static_cast<int>(axes_[a].length) : 0;
      kernel.reach[a] = static_cast<int>(wraps ? std::min(steps, axes_[a].length / 2) : steps);
    }
    launch(kernel);
  };
  if (is_narrow) return search(std::int32_t{});
  search(Index{});
}

}  // namespace voxspan
