// The joints of a shell become one node, and so do junctions with a short path between them, the
// shortest first. A path within one node stays, as a loop.

#include "core/skeleton/graph.hpp"

#include <algorithm>

#include "core/exec/host_loop.hpp"
#include "core/skeleton/post.hpp"

namespace voxspan::skeleton {
namespace {

constexpr auto graph_label = "voxspan::skeleton::graph";

Voxel plus(const Voxel& a, const Voxel& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

/// The joints of one node form a tree, whose root is the first of them.
class JointTrees {
 public:
  explicit JointTrees(std::size_t count) : members_(count) {
    for (Id joint = 0; joint < count; ++joint) members_[joint] = {joint, {}};
  }

  Id root_of(Id joint) {
    Voxel offset{};
    Id root = joint;
    for (; members_[root].parent != root; root = members_[root].parent) {
      offset = plus(offset, members_[root].offset);
    }
    while (joint != root) {
      Member& own = members_[joint];
      const Voxel to_parent = std::exchange(own.offset, offset);
      offset = offset_between(to_parent, offset);
      joint = std::exchange(own.parent, root);
    }
    return root;
  }

  /// After `root_of`: from that root, without wrapping.
  [[nodiscard]] const Voxel& offset_of(Id joint) const { return members_[joint].offset; }

  /// Returns false if they already are one. `offset` is from the first to the second.
  bool join(Id first, Id second, const Voxel& offset) {
    const Id a = root_of(first);
    const Id b = root_of(second);
    if (a == b) return false;
    const Voxel between = offset_between(offset_of(second), plus(offset_of(first), offset));
    members_[std::max(a, b)] = {std::min(a, b), a < b ? between : offset_between(between, {})};
    return true;
  }

 private:
  struct Member {
    Id parent;
    Voxel offset;
  };

  Buffer<Member> members_;
};

class GraphMaker {
 public:
  GraphMaker(const Frame& frame, const Buffer<Joint>& joints, const Buffer<Path>& paths)
      : shape_(frame.shape),
        ruler_(Ruler::of(frame)),
        joints_(joints),
        paths_(paths),
        indices_(joints.size()),
        trees_(joints.size()),
        ends_(paths.size()),
        first_links_(joints.size() + 1, 0) {}

  Graph make() {
    find_joints();
    Buffer<Bridge> bridges;
    for_each_block(graph_label, 3, [&](Index task) {
      if (task == 0) join_shells();
      if (task == 1) bridges = sort_paths();
      if (task == 2) graph_.roles.assign(paths_.size(), {.is_branch = true});
    });
    contract(bridges);
    gather_nodes();
    gather_edges();
    return std::move(graph_);
  }

 private:
  /// Its length, and its place in `order_`.
  using Bridge = std::pair<double, Id>;

  /// What only the edges need of a node.
  struct Middle {
    Id root;
    Id members;
    bool is_shell;
    /// From its root.
    Vector shift;
  };

  /// Without a branch, which would be mispredicted.
  [[nodiscard]] Id joint_at(const Voxel& at) const {
    const Index index = raster_index(shape_, at);
    std::size_t first = 0;
    for (std::size_t size = indices_.size(); size > 1; size -= size / 2) {
      first += indices_[first + size / 2] <= index ? size / 2 : 0;
    }
    return static_cast<Id>(first);
  }

  [[nodiscard]] Around later_in_shell(Index joint) const {
    return joints_[joint].in_shell & ~(towards(middle) - 1);
  }

  /// Those at the ends of the paths and of the shells' links.
  void find_joints() {
    for_each_on_host(graph_label, std::ssize(joints_), fewest_points, [&](Index i) {
      indices_[i] = raster_index(shape_, joints_[i].at);
      first_links_[i + 1] = count_bits(later_in_shell(i));
    });
    std::partial_sum(first_links_.begin(), first_links_.end(), first_links_.begin());
    linked_.resize(static_cast<std::size_t>(first_links_.back()));
    for_each_on_host(graph_label, std::ssize(joints_), fewest_points, [&](Index i) {
      Id* next = linked_.data() + first_links_[i];
      for (Around left = later_in_shell(i); left != 0; left = without_lowest_bit(left)) {
        *next++ = joint_at(moved(joints_[i].at, lowest_bit(left)));
      }
    });
    for_each_on_host(graph_label, std::ssize(paths_), fewest_points, [&](Index i) {
      ends_[i] = {joint_at(paths_[i].ends[0]), joint_at(paths_[i].ends[1])};
    });
  }

  void join_shells() {
    const Id* next = linked_.data();
    for (Id joint = 0; joint < joints_.size(); ++joint) {
      for (Around left = later_in_shell(joint); left != 0; left = without_lowest_bit(left)) {
        trees_.join(joint, *next++, step_of(lowest_bit(left)));
      }
    }
  }

  /// Returns the bridges among them, the shortest first.
  Buffer<Bridge> sort_paths() {
    order_ = in_given_order(paths_.size());
    sort_by_key(order_, directions, [&](Id path) { return paths_[path].way; });
    sort_by_key(order_, std::ssize(joints_), [&](Id path) { return ends_[path][0]; });
    Buffer<Bridge> bridges;
    for (Id place = 0; place < order_.size(); ++place) {
      const double length = paths_[order_[place]].bridge_length;
      if (std::isfinite(length)) bridges.emplace_back(length, place);
    }
    std::ranges::sort(bridges);
    return bridges;
  }

  void contract(const Buffer<Bridge>& bridges) {
    for (const auto& [length, place] : bridges) {
      const Id path = order_[place];
      const Voxel offset = offset_between(paths_[path].ends[0], paths_[path].ends[1]);
      graph_.roles[path].is_branch = !trees_.join(ends_[path][0], ends_[path][1], offset);
    }
  }

  void gather_nodes() {
    node_of_.resize(joints_.size());
    graph_.nodes.reserve(joints_.size());
    middles_.reserve(joints_.size());
    for (Id joint = 0; joint < joints_.size(); ++joint) {
      const Id root = trees_.root_of(joint);
      const Joint& own = joints_[joint];
      node_of_[joint] = root == joint ? static_cast<Id>(middles_.size()) : node_of_[root];
      if (root == joint) {
        graph_.nodes.push_back({own.number, {}, 0, 0});
        middles_.push_back({root, 0, false, {}});
      }
      Middle& middle = middles_[node_of_[joint]];
      middle.shift = middle.shift + ruler_.in_space(trees_.offset_of(joint));
      middle.is_shell = middle.is_shell || own.in_shell != 0;
      ++middle.members;
      double& diameter = graph_.nodes[node_of_[joint]].diameter;
      diameter = std::max(diameter, 2 * ruler_.radius(own.square));
    }
    for (std::size_t i = 0; i < middles_.size(); ++i) {
      Middle& middle = middles_[i];
      middle.shift = middle.shift * (1.0 / middle.members);
      graph_.nodes[i].place = ruler_.in_space(joints_[middle.root].at) + middle.shift;
    }
  }

  void gather_edges() {
    graph_.edges.reserve(order_.size());
    for (const Id path : order_) {
      Role& role = graph_.roles[path];
      if (!role.is_branch) continue;
      const std::array nodes{node_of_[ends_[path][0]], node_of_[ends_[path][1]]};
      graph_.edges.push_back({path, nodes});
      role.is_loop = nodes[0] == nodes[1];
      for (std::size_t side = 0; side < 2; ++side) {
        Graph::Node& node = graph_.nodes[nodes[side]];
        ++node.degree;
        // The middle of a wide shell is no part of a branch that ends on it.
        const Middle& middle = middles_[nodes[side]];
        const Vector shift = middle.shift - ruler_.in_space(trees_.offset_of(ends_[path][side]));
        if (!middle.is_shell || norm(shift) <= 1.5 * node.diameter) role.shifts[side] = shift;
      }
    }
  }

  Shape shape_;
  Ruler ruler_;
  const Buffer<Joint>& joints_;
  const Buffer<Path>& paths_;
  /// The joints' raster indices.
  Buffer<Index> indices_;
  JointTrees trees_;
  /// Each path's joints, and the paths by their first and by their way from it.
  Buffer<std::array<Id, 2>> ends_;
  Buffer<Id> order_;
  /// For each joint, where its later neighbours in a shell are listed.
  Buffer<Index> first_links_;
  Buffer<Id> linked_;
  Buffer<Id> node_of_;
  Buffer<Middle> middles_;
  Graph graph_;
};

}  // namespace

Graph graph_of(const Frame& frame, const Buffer<Joint>& joints, const Buffer<Path>& paths) {
  return GraphMaker(frame, joints, paths).make();
}

}  // namespace voxspan::skeleton
