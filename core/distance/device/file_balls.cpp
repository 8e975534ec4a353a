// Builds the octree of balls, from the bricks up. A brick drops the balls that lie within a
// neighbour's, a scan places the others, and it sorts them by size. Each higher node notes its
// largest square and the order of its children, and the lowest levels get ceilings for the search.

#include "core/distance/balls.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/primitives/scan.hpp"

namespace voxspan {
namespace {

constexpr int brick = BallTree::brick;

/// A node's place on its level.
struct Corner {
  int z;
  int y;
  int x;

  static VOXSPAN_INLINE Corner of(const BallTree& tree, int level, Index node) {
    const auto width = static_cast<std::uint32_t>(tree.nodes_along(2, level));
    const auto height = static_cast<std::uint32_t>(tree.nodes_along(1, level));
    const auto own = static_cast<std::uint32_t>(node);
    return {static_cast<int>(own / width / height), static_cast<int>(own / width % height),
            static_cast<int>(own % width)};
  }
};

/// Sets a bit for each voxel of a brick whose ball is worth keeping.
template <class T>
struct ChooseBalls {
  static constexpr int side = brick + 2;

  Grid grid;
  BallTree tree;
  const T* squares;
  const Nesting::Row* nesting;
  Index nesting_rows;
  int shift;
  Index trivial;
  Word* chosen;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const Corner corner = Corner::of(tree, 0, node);
    T round[side][side][side];
    const int x = corner.x * brick - 1;
    for (int k = 0; k < side; ++k) {
      for (int j = 0; j < side; ++j) {
        const int z = corner.z * brick + k - 1;
        const int y = corner.y * brick + j - 1;
        const bool inside = z >= 0 && z < grid.planes && y >= 0 && y < grid.height;
        const Index first = (Index{z} * grid.height + y) * grid.width + x;
        if (inside && x >= 0 && x + side <= grid.width) {
          for (int i = 0; i < side; ++i) round[k][j][i] = squares[first + i];
          continue;
        }
        for (int i = 0; i < side; ++i) {
          round[k][j][i] = inside && x + i >= 0 && x + i < grid.width ? squares[first + i] : T{0};
        }
      }
    }
    Word bits = 0;
    for (int place = 0; place < word_bits; ++place) {
      const T* const centre = &round[0][0][0] + ((place >> 4) + 1) * side * side +
                              ((place >> 2 & 3) + 1) * side + (place & 3) + 1;
      if (static_cast<Index>(*centre) > trivial && !is_nested(centre)) bits |= Word{1} << place;
    }
    chosen[node] = bits;
  }

  VOXSPAN_INLINE bool is_nested(const T* centre) const {
    const Index row = static_cast<Index>(*centre) >> shift;
    if (row >= nesting_rows) return false;
    T highest[8] = {};
    VOXSPAN_UNROLL
    for (int z = -1; z <= 1; ++z) {
      VOXSPAN_UNROLL
      for (int i = 0; i < 9; ++i) {
        const int y = i / 3 - 1;
        const int x = i % 3 - 1;
        const T other = centre[(z * side + y) * side + x];
        T& own = highest[4 * z * z + 2 * y * y + x * x];
        own = other > own ? other : own;
      }
    }
    bool nested = false;
    VOXSPAN_UNROLL
    for (int step = 1; step < 8; ++step) {
      nested |=
          highest[step] > *centre && static_cast<Index>(highest[step]) >= nesting[row].least[step];
    }
    return nested;
  }
};

struct CountBalls {
  const Word* chosen;

  KOKKOS_INLINE_FUNCTION std::uint32_t operator()(Index node) const {
    return static_cast<std::uint32_t>(count_bits(chosen[node]));
  }
};

struct StoreFirstBall {
  std::uint32_t* contents;

  KOKKOS_INLINE_FUNCTION void operator()(Index node, std::uint32_t first) const {
    contents[node] = first;
  }
};

template <class T>
struct FillBricks {
  Grid grid;
  BallTree tree;
  const T* from;
  const Word* chosen;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    tree.largest[node] = 0;
    if (chosen[node] == 0) return;
    const Corner corner = Corner::of(tree, 0, node);
    T squares[word_bits];
    int count = 0;
    for (Word left = chosen[node]; left != 0; left = without_lowest_bit(left)) {
      const int place = lowest_bit(left);
      const Index z = corner.z * brick + (place >> 4);
      const Index y = corner.y * brick + (place >> 2 & 3);
      const Index x = corner.x * brick + (place & 3);
      squares[count++] = from[(z * grid.height + y) * grid.width + x];
    }
    // Counting those that come first keeps a GPU's threads together, where a sort would not.
    Word left = chosen[node];
    for (int i = 0; i < count; ++i, left = without_lowest_bit(left)) {
      int rank = 0;
      for (int j = 0; j < i; ++j) rank += squares[j] >= squares[i] ? 1 : 0;
      for (int j = i; j < count; ++j) rank += squares[j] > squares[i] ? 1 : 0;
      const auto square = static_cast<Index>(squares[i]);
      const unsigned mark = rank == count - 1 ? BallTree::last_of_brick : 0;
      tree.squares[tree.contents[node] + rank] = square;
      tree.places[tree.contents[node] + rank] = static_cast<std::uint8_t>(lowest_bit(left) | mark);
      if (rank == 0) tree.largest[node] = square;
    }
  }
};

struct JoinChildren {
  BallTree tree;
  int level;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const Corner corner = Corner::of(tree, level, node);
    Index largest[8];
    for (int child = 0; child < 8; ++child) {
      const int z = 2 * corner.z + (child >> 2);
      const int y = 2 * corner.y + (child >> 1 & 1);
      const int x = 2 * corner.x + (child & 1);
      const bool exists = z < tree.nodes_along(0, level - 1) &&
                          y < tree.nodes_along(1, level - 1) && x < tree.nodes_along(2, level - 1);
      largest[child] = exists ? tree.largest[tree.node(level - 1, z, y, x)] : 0;
    }
    Index highest = 0;
    std::uint32_t order = 0;
    for (unsigned child = 0; child < 8; ++child) {
      if (largest[child] == 0) continue;
      unsigned rank = 0;
      for (unsigned other = 0; other < 8; ++other) {
        rank += largest[other] + (other < child ? 1 : 0) > largest[child] ? 1 : 0;
      }
      order |= (8 + child) << 4 * rank;
      if (rank == 0) highest = largest[child];
    }
    tree.largest[tree.first_node[level] + node] = highest;
    tree.contents[tree.first_node[level] + node] = order;
  }
};

struct FitCeilings {
  Grid grid;
  BallTree tree;
  Dense from;
  Index weights[3];
  int level;

  KOKKOS_INLINE_FUNCTION void operator()(Index number) const {
    const Index node = tree.first_node[level] + number;
    if (tree.largest[node] == 0) return;
    const Corner corner = Corner::of(tree, level, number);
    Ceiling ceiling = sloped_across(corner);
    const int mask = (1 << level) - 1;
    for (int i = 0; i < 1 << 3 * level; ++i) {
      const int within[3] = {i >> 2 * level, i >> level & mask, i & mask};
      const int z = (corner.z << level) + within[0];
      const int y = (corner.y << level) + within[1];
      const int x = (corner.x << level) + within[2];
      if (z >= tree.bricks[0] || y >= tree.bricks[1] || x >= tree.bricks[2]) continue;
      const Index leaf = tree.node(0, z, y, x);
      if (tree.largest[leaf] == 0) continue;
      unsigned place = 0;
      for (Index ball = tree.contents[leaf]; (place & BallTree::last_of_brick) == 0; ++ball) {
        place = tree.places[ball];
        Index height = tree.squares[ball];
        for (int a = 0; a < 3; ++a) {
          const Index u = within[a] * brick + static_cast<int>(place >> (4 - 2 * a) & 3);
          height -= (ceiling.slope[a] + weights[a] * u) * u;
        }
        ceiling.height = height > ceiling.height ? height : ceiling.height;
      }
    }
    tree.ceilings[node] = ceiling;
  }

  /// Any slopes give a bound. Those from face to face, through the middle, give a close one.
  [[nodiscard]] VOXSPAN_INLINE Ceiling sloped_across(const Corner& corner) const {
    const int size = brick << level;
    const int first[3] = {corner.z * size, corner.y * size, corner.x * size};
    const int lengths[3] = {grid.planes, grid.height, grid.width};
    const Index strides[3] = {Index{grid.height} * grid.width, grid.width, 1};
    int last[3];
    Index middle = 0;
    for (int a = 0; a < 3; ++a) {
      last[a] = (lengths[a] - first[a] < size ? lengths[a] - first[a] : size) - 1;
      middle += (first[a] + last[a] / 2) * strides[a];
    }
    Ceiling ceiling{INT64_MIN, {}};
    for (int a = 0; a < 3; ++a) {
      if (last[a] == 0) continue;
      const Index face = middle - last[a] / 2 * strides[a];
      const Index rise = square_at(from, face + last[a] * strides[a]) - square_at(from, face);
      ceiling.slope[a] = rise / last[a] - weights[a] * last[a];
    }
    return ceiling;
  }
};

Index nodes_on(const BallTree& tree, int level) {
  return Index{tree.nodes_along(0, level)} * tree.nodes_along(1, level) *
         tree.nodes_along(2, level);
}

/// Without its arrays.
BallTree tree_for(const Shape& shape) {
  BallTree tree;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    tree.bricks[axis] = static_cast<int>(divide_up(shape.lengths()[axis], brick));
  }
  for (int& level = tree.top_level; nodes_on(tree, level) > 1; ++level) {
    tree.first_node[level + 1] = tree.first_node[level] + nodes_on(tree, level);
  }
  return tree;
}

}  // namespace

Index Balls::bytes_for(const Shape& shape, Index planes) {
  const BallTree tree = tree_for({planes, shape.y, shape.x});
  const Index nodes = tree.first_node[tree.top_level] + 1;
  return static_cast<Index>(
             bytes_of<Index>(2 * nodes) + bytes_of<Ceiling>(nodes) +
             bytes_of<std::uint32_t>(nodes) +
             bytes_of<SmallBalls>(kernels_on_host() ? Grid(planes, shape).words() : 0)) +
         planes * shape.plane_voxels() * Index{sizeof(Index) + 1};
}

Balls::Balls(const PerAxis<Axis>& axes, const Nesting& nesting, Range planes, Dense squares)
    : axes_(axes),
      planes_(planes),
      centres_(squares.data),
      tree_(tree_for({planes.size(), axes[1].length, axes[2].length})) {
  const Grid grid(planes.size(), {axes[0].length, axes[1].length, axes[2].length});
  const Index bricks = nodes_on(tree_, 0);
  const DeviceArray<Word> chosen(bricks);
  if (work_in_blocks() &&
      axes[2].length >= static_cast<Index>(painted_bytes / size_of(squares.type))) {
    // Beyond this radius, in the shortest steps, a search is faster. On a GPU it always is.
    constexpr Index radius = 32;
    choose_in_blocks(grid, squares, nesting.trivial * radius * radius, chosen.data());
  } else {
    with_square_type(squares.type, [&]<class T>(T) {
      for_each("voxspan::thickness::choose", bricks,
               ChooseBalls<T>{grid, tree_, static_cast<const T*>(squares.data), nesting.rows.data(),
                              nesting.rows.size(), nesting.shift, nesting.trivial, chosen.data()});
    });
  }
  contents_ = DeviceArray<std::uint32_t>(tree_.first_node[tree_.top_level] + 1);
  const Index count =
      transform_exclusive_scan(kernel_space(), "voxspan::thickness::count", bricks,
                               CountBalls{chosen.data()}, StoreFirstBall{contents_.data()});
  if (count == 0) return;
  largest_ = DeviceArray<Index>(contents_.size());
  squares_ = DeviceArray<Index>(count);
  places_ = DeviceArray<std::uint8_t>(count);
  tree_.largest = largest_.data();
  tree_.contents = contents_.data();
  tree_.squares = squares_.data();
  tree_.places = places_.data();
  with_square_type(squares.type, [&]<class T>(T) {
    for_each("voxspan::thickness::fill", bricks,
             FillBricks<T>{grid, tree_, static_cast<const T*>(squares.data), chosen.data()});
  });
  for (int level = 1; level <= tree_.top_level; ++level) {
    for_each("voxspan::thickness::join", nodes_on(tree_, level), JoinChildren{tree_, level});
  }
  largest_square_ = download(tree_.largest + largest_.size() - 1, 1)[0];
  if (largest_sum() >= 0x1p63) return;

  ceilings_ = DeviceArray<Ceiling>(largest_.size());
  tree_.ceilings = ceilings_.data();
  tree_.ceiling_levels = std::min(tree_.top_level + 1, BallTree::most_ceiling_levels);
  for (int level = 0; level < tree_.ceiling_levels; ++level) {
    for_each(
        "voxspan::thickness::ceilings", nodes_on(tree_, level),
        FitCeilings{grid, tree_, squares, {axes[0].weight, axes[1].weight, axes[2].weight}, level});
  }
}

double Balls::largest_sum() const {
  // A slope is at most a square, and is taken over a node twice along each axis.
  constexpr double size = brick << (BallTree::most_ceiling_levels - 1);
  double sum = 8 * size * static_cast<double>(largest_square_);
  for (const Axis& axis : axes_) sum += 32 * size * size * static_cast<double>(axis.weight);
  return sum;
}

}  // namespace voxspan
