#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "core/distance/columns.hpp"
#include "core/distance/thickness_map.hpp"
#include "core/exec/blocks.hpp"
#include "core/objects/summary.hpp"
#include "core/squares/axes.hpp"
#include "core/support/hash_table.hpp"

namespace voxspan {
namespace {

using Count = SquareCount;

constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// Sorts them, and leaves one for each square above 0.
void join_equal(Buffer<Count>& counts) {
  std::ranges::sort(counts, {}, &Count::square);
  auto end = counts.begin();
  for (const Count count : counts) {
    if (count.square == 0) continue;
    if (end != counts.begin() && end[-1].square == count.square) {
      end[-1].voxels += count.voxels;
    } else {
      *end++ = count;
    }
  }
  counts.erase(end, counts.end());
}

/// Few squares are in use in any one place, so a small table holds the latest.
class LatestCounts {
 public:
  void add(Index square, Index voxels) {
    Count& count = latest_[scrambled(static_cast<std::uint64_t>(square)) % latest_.size()];
    if (count.square != square) {
      counts_.push_back(std::exchange(count, {square, 0}));
      if (counts_.size() == join_at_) {
        join_equal(counts_);
        join_at_ += counts_.size();
      }
    }
    count.voxels += voxels;
  }

  Buffer<Count> take() {
    counts_.insert(counts_.end(), latest_.begin(), latest_.end());
    return std::move(counts_);
  }

 private:
  std::array<Count, 4096> latest_{};
  Buffer<Count> counts_;
  std::size_t join_at_ = latest_.size();
};

template <class T>
Buffer<Count> count_squares(const T* squares, Range voxels) {
  constexpr int group = 16;
  constexpr T small = 1024;
  LatestCounts counts;
  // Neighbours are often equal, and would wait for each other at one counter.
  std::array<std::array<std::uint32_t, 4>, small> of_small{};
  const auto add_runs = [&](const T* begin, const T* end) {
    for (const T* next = begin; begin < end; begin = next) {
      while (next < end && *next == *begin) ++next;
      counts.add(widened(*begin), next - begin);
    }
  };
  const T* some = squares + voxels.begin;
  for (Index left = voxels.size() / group; left > 0; --left, some += group) {
    T any = 0;
    for (int i = 0; i < group; ++i) any |= some[i];
    if (any >= small) {
      add_runs(some, some + group);
    } else if (any != 0) {
      for (int i = 0; i < group; ++i) ++of_small[some[i]][i % 4];
    }
  }
  add_runs(some, squares + voxels.end);
  for (T square = 1; square < small; ++square) {
    const Index count = std::reduce(of_small[square].begin(), of_small[square].end(), Index{0});
    if (count > 0) counts.add(square, count);
  }
  return counts.take();
}

void count_slab(const Grid& grid, Dense radii, Buffer<Count>& all) {
  // A GPU counts into a table with an entry for each square, unless that would be too long.
  constexpr Index longest_table = Index{1} << 16U;
  const Index voxels = grid.voxels();
  const Index largest =
      work_in_blocks() ? longest_table : std::ranges::max(largest_in_planes(grid, radii));
  if (largest < longest_table) {
    for (Index square = 0; const Index count : count_each_square(voxels, radii, largest + 1)) {
      if (count > 0) all.push_back({square, count});
      ++square;
    }
    return;
  }
  std::vector<Buffer<Count>> found(static_cast<std::size_t>(block_count(voxels, 1 << 16)));
  with_square_type(radii.type, [&]<class T>(T) {
    const HostCopy<T> squares(static_cast<const T*>(radii.data), voxels);
    for_each_block("voxspan::thickness::sizes", std::ssize(found), [&](Index block) {
      found[static_cast<std::size_t>(block)] =
          count_squares(squares.data(), even_share(voxels, std::ssize(found), block));
    });
  });
  for (const Buffer<Count>& some : found) all.insert(all.end(), some.begin(), some.end());
}

}  // namespace

Buffer<SquareCount> count_on_all_ranks(RankContext& context, SlabSource& squares) {
  Buffer<Count> all;
  for (const Range& planes : context.slabs) {
    count_slab(context.grid_of(planes), squares.values(planes).values, all);
    join_equal(all);
  }
  // One rank's at a time, since they hold much the same squares.
  Buffer<Count> joined;
  context.ranks.funnel(std::as_bytes(std::span(all)), [&](int /*rank*/, ByteSpan bytes) {
    for (ByteReader reader(bytes); !reader.done();) joined.push_back(reader.get<Count>());
    join_equal(joined);
  });
  ByteWriter writer;
  writer.put_array(joined);
  Bytes bytes = writer.take();
  context.ranks.broadcast(bytes, 0);
  ByteReader(bytes).get_array(joined);
  return joined;
}

Diameters diameters_of(RankContext& context, SlabSource& radii) {
  const Metric metric = metric_of(context.frame);
  Diameters found;
  for (const Count& count : count_on_all_ranks(context, radii)) {
    // Two large squares can round to one thickness.
    const double size = 2 * metric.length(count.square);
    if (found.sizes.empty() || found.sizes.back() != size) {
      found.sizes.push_back(size);
      found.voxels.push_back(0);
    }
    found.voxels.back() += count.voxels;
    found.sum += size * static_cast<double>(count.voxels);
  }
  return found;
}

void add_percentiles(const std::string& name, const Diameters& diameters, Summary& summary) {
  std::vector<Index> voxels = diameters.voxels;
  std::partial_sum(voxels.begin(), voxels.end(), voxels.begin());
  for (const int percent : {10, 50, 90}) {
    const auto enough = std::ranges::partition_point(
        voxels, [&](Index below) { return 100 * below < percent * voxels.back(); });
    summary.attributes.push_back(
        {name + "_d" + std::to_string(percent),
         voxels.empty() ? none : diameters.sizes.begin()[enough - voxels.begin()]});
  }
}

void summarise_thickness(RankContext& context, SlabSource& radii, Summary& summary) {
  const Timed measuring(context.clock, "thickness");
  const Diameters found = diameters_of(context, radii);
  add_array(summary, "thickness_sizes/thickness", DataType::float64, found.sizes);
  add_array(summary, "thickness_sizes/voxels", DataType::int64, found.voxels);
  const Index voxels = std::reduce(found.voxels.begin(), found.voxels.end());
  summary.attributes.push_back(
      {"thickness_mean", voxels == 0 ? none : found.sum / static_cast<double>(voxels)});
  add_percentiles("thickness", found, summary);
}

}  // namespace voxspan
