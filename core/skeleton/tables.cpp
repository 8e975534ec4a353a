#include "core/skeleton/tables.hpp"

#include <algorithm>
#include <bit>

#include "core/exec/blocks.hpp"
#include "core/objects/size_search.hpp"
#include "core/objects/summary.hpp"
#include "core/relate/pair_table.hpp"

namespace voxspan::skeleton {
namespace {

struct Totals {
  double length = 0;
  Index branches = 0;
  Index junctions = 0;
  Index ends = 0;
};

Counted<Totals> totals_of(const Network& network, Range rows) {
  Counted<Totals> all(static_cast<std::size_t>(rows.size()));
  for (const Network::Edge& edge : network.edges) {
    Totals& own = all[edge.number - 1 - rows.begin];
    own.length += network[edge].length;
    ++own.branches;
  }
  for (const Graph::Node& node : network.nodes) {
    Totals& own = all[node.number - 1 - rows.begin];
    own.junctions += node.degree > 2 ? 1 : 0;
    own.ends += node.degree == 1 ? 1 : 0;
  }
  return all;
}

ColumnGroup columns_of(const Selection& kept, const std::string& unit, Counted<Totals> totals) {
  return {{{"skeleton_length", DataType::float64, unit, "Of all its branches"},
           {"branches", DataType::int64, "", "Its rows of /branches"},
           {"junctions", DataType::int64, "", "Its nodes with three branches or more"},
           {"ends", DataType::int64, "", "Its nodes with one branch"}},
          [&kept, totals = std::move(totals)](std::size_t table, auto pieces, auto columns) {
            for (std::size_t i = 0; i < pieces.size(); ++i) {
              const Totals& own = totals[kept.row_of(table, pieces[i]) - kept.own_rows().begin];
              Cells(columns.data(), i) << own.length << own.branches << own.junctions << own.ends;
            }
          }};
}

/// Lengths are added up as whole numbers of these, which gives the same sum in any order.
struct Ticks {
  double size;

  [[nodiscard]] Index in(double length) const { return std::llround(length / size); }
};

/// The branches' mean diameters, ascending, each with the ticks of the lengths up to it. Positive
/// doubles have the order of their bits.
using Shares = Buffer<std::array<Index, 2>>;

Shares shares_of(const Network& network, Ticks ticks) {
  Shares shares;
  shares.reserve(network.edges.size());
  for (const Network::Edge& edge : network.edges) {
    const Branch& branch = network[edge];
    shares.push_back({std::bit_cast<Index>(branch.diameter_mean), ticks.in(branch.length)});
  }
  std::ranges::sort(shares, {}, [](const auto& share) { return share[0]; });
  for (std::size_t i = 1; i < shares.size(); ++i) shares[i][1] += shares[i - 1][1];
  return shares;
}

/// Collective. The smallest mean diameter that half of the length has at most.
double median_diameter(Ranks& ranks, const Shares& shares, Index total) {
  const auto length_up_to = [&](Index bits) {
    const auto after = std::ranges::upper_bound(shares, std::array{bits, INT64_MAX});
    return after == shares.begin() ? 0 : after[-1][1];
  };
  return std::bit_cast<double>(sizes_reaching<1>(ranks, {divide_up(total, 2)},
                                                 std::bit_cast<Index>(HUGE_VAL), length_up_to)[0]);
}

constexpr std::array pairs{"zz", "yy", "xx", "zy", "zx", "yx"};
constexpr std::size_t first_pair = 4;
/// The ticks of length, the branches, junctions and ends, and the ticks of each pair.
using Sums = std::array<Index, first_pair + pairs.size()>;

Sums sums_of(const Network& network, const Counted<Totals>& totals, Ticks ticks) {
  Sums sums{};
  for (const Totals& own : totals) {
    sums[1] += own.branches;
    sums[2] += own.junctions;
    sums[3] += own.ends;
  }
  for (const Network::Edge& edge : network.edges) {
    const Branch& branch = network[edge];
    sums[0] += ticks.in(branch.length);
    for (std::size_t i = 0; i < pairs.size(); ++i)
      sums[first_pair + i] += ticks.in(branch.orientation[i]);
  }
  return sums;
}

/// Collective.
std::vector<Attribute> figures_of(Ranks& ranks, Sums sums, const Shares& shares, Ticks ticks) {
  ranks.sum(sums);
  const Index total = sums[0];
  const double none = std::numeric_limits<double>::quiet_NaN();
  std::vector<Attribute> figures{
      {"skeleton_length", static_cast<double>(total) * ticks.size},
      {"branches", sums[1]},
      {"junctions", sums[2]},
      {"ends", sums[3]},
      {"skeleton_diameter_d50", total > 0 ? median_diameter(ranks, shares, total) : none}};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    figures.push_back({std::string("orientation_") + pairs[i],
                       total > 0 ? share_of(sums[first_pair + i], total) : none});
  }
  return figures;
}

/// For each row of /centre_lines: that of its branch, and its place among the samples.
Buffer<std::array<Id, 2>> sample_rows(const Network& network) {
  Buffer<std::array<Id, 2>> rows;
  rows.reserve(network.measured.samples.size());
  for (Id row = 0; row < network.edges.size(); ++row) {
    const Network::Edge& edge = network.edges[row];
    for (Id i = 0; i < network[edge].samples; ++i) rows.push_back({row, edge.first_sample + i});
  }
  return rows;
}

/// Writes a place as `position_a`.
struct Positions {
  const Frame& frame;
  bool wraps;

  [[nodiscard]] std::vector<ColumnInfo> after(std::vector<ColumnInfo> columns) const {
    for (const char letter : axis_letters) {
      columns.push_back({std::string("position_") + letter, DataType::float64,
                         frame.calibration.unit, "In space, as an object's position"});
    }
    return columns;
  }

  void write(const Vector& place, Cells& cells) const {
    PerAxis<double> index{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto period = static_cast<double>(frame.shape.lengths()[axis]);
      index[axis] = place[axis] / frame.calibration.voxel_size[axis];
      if (wraps && frame.periodic[axis])
        index[axis] -= period * std::floor((index[axis] + 0.5) / period);
    }
    for (const double coordinate : frame.calibration.position_of(index)) cells << coordinate;
  }
};

}  // namespace

std::vector<Attribute> tabulate(Work& work, const Selection& kept, Network network, Table& table) {
  RankContext& context = work.context;
  Ranks& ranks = context.ranks;
  const std::string& unit = context.frame.calibration.unit;
  const Ticks ticks{metric_of(context.frame).edge / (1U << 24U)};
  Counted<Totals> totals;
  Sums sums{};
  Shares shares;
  Buffer<std::array<Id, 2>> samples;
  for_each_block("voxspan::skeleton::tabulate", 3, [&](Index task) {
    if (task == 0) sums = sums_of(network, totals = totals_of(network, kept.own_rows()), ticks);
    if (task == 1) shares = shares_of(network, ticks);
    if (task == 2) samples = sample_rows(network);
  });
  std::vector<Attribute> figures = figures_of(ranks, sums, shares, ticks);
  table.add(columns_of(kept, unit, std::move(totals)));

  const ColumnInfo label{"label", DataType::int64, "", "Its object's"};
  const auto label_of = [&kept](Index number) {
    return static_cast<Index>(kept.label_of_row(number - 1));
  };
  const auto first_own_row = [&] {
    return work.tables.back().rank_rows[static_cast<std::size_t>(ranks.rank())].begin;
  };
  const auto length = [&](const char* name, const char* description) {
    return ColumnInfo{name, DataType::float64, unit, description};
  };

  const Positions in_the_box{context.frame, true};
  std::vector<ColumnInfo> columns = in_the_box.after({label});
  columns.push_back({"degree", DataType::int64, "", "The ends of branches that meet in it"});
  columns.push_back(length("diameter", "Twice the distance there"));
  work.tables.push_back(relate::table_of(
      ranks, "nodes", columns, std::move(network.nodes), [=](const Graph::Node& node, Cells cells) {
        in_the_box.write(node.place, cells << label_of(node.number));
        cells << node.degree << node.diameter;
      }));

  const auto measured = std::make_shared<const Branches>(std::move(network.measured));
  work.tables.push_back(relate::table_of(
      ranks, "branches",
      {label,
       {"first", DataType::int64, "", "The row of /nodes at which it begins"},
       {"second", DataType::int64, "", "The row of /nodes at which it ends"},
       length("length", "Along its smooth line"),
       length("chord", "Straight from end to end"),
       length("diameter_mean", "Twice the distance, averaged along it"),
       length("diameter_min", "Twice the least distance along it"),
       length("diameter_max", "Twice the greatest distance along it")},
      std::move(network.edges),
      [=, first = first_own_row()](const Network::Edge& edge, Cells cells) {
        const Branch& branch = measured->branches[edge.branch];
        cells << label_of(edge.number) << first + edge.nodes[0] << first + edge.nodes[1]
              << branch.length << branch.chord << branch.diameter_mean << branch.diameter_min
              << branch.diameter_max;
      }));

  const Positions unwrapped{context.frame, false};
  columns = unwrapped.after({label, {"branch", DataType::int64, "", "Its row of /branches"}});
  columns.push_back(length("diameter", "Twice the distance there"));
  work.tables.push_back(relate::table_of(
      ranks, "centre_lines", columns, std::move(samples),
      [=, first = first_own_row()](const std::array<Id, 2>& row, Cells cells) {
        const Sample& sample = measured->samples[row[1]];
        unwrapped.write(sample.place, cells << label_of(sample.number) << first + row[0]);
        cells << sample.diameter;
      }));
  return figures;
}

}  // namespace voxspan::skeleton
