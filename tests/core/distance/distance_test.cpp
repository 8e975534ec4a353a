// Seeded random jobs against brute force, over every form of the kernels, slab cut, place of the
// stores and rank count.

#include <gtest/gtest.h>

#include <map>

#include "core/exec/blocks.hpp"
#include "core/pipeline/memory_sink.hpp"
#include "core/pipeline/pipeline.hpp"
#include "core/support/error.hpp"
#include "core/volume/resident_volume.hpp"
#include "tests/core/distance/brute_force.hpp"
#include "tests/main/dice.hpp"
#include "tests/main/runtime_main.hpp"

namespace voxspan {
namespace {

class RandomDepths : public testing::Test, protected Dice {
 protected:
  void TearDown() override {
    kernel_form = {};
    limit_instruction_set(InstructionSet::avx512);
  }

  /// Boxes from single voxels to a good part of the volume.
  template <class T>
  void add_boxes(const Shape& shape, Index count, Index values, std::vector<T>& volume) {
    for (const Index share = pick({2, 5, 1000}); count > 0; --count) {
      PerAxis<Range> box;
      for (std::size_t a = 0; a < 3; ++a) {
        const Index length = shape.lengths()[a];
        box[a].begin = below(length);
        box[a].end = std::min(length, box[a].begin + 1 + below(length / share + 1));
      }
      const auto value = static_cast<T>(below(values) * 129);
      for (Index z = box[0].begin; z < box[0].end; ++z) {
        for (Index y = box[1].begin; y < box[1].end; ++y) {
          std::fill_n(volume.begin() + (z * shape.y + y) * shape.x + box[2].begin, box[2].size(),
                      value);
        }
      }
    }
  }

  naive::Sample random_sample(const Shape& shape, Index boxes) {
    const auto voxels = static_cast<std::size_t>(shape.voxels());
    naive::Sample sample{shape, std::vector<std::uint16_t>(voxels, one_in(8) ? 0 : 129), {}, {}};
    add_boxes(shape, boxes, pick({1, 2, 4}), sample.values);
    if (one_in(3)) {
      sample.mask.assign(voxels, 1);
      add_boxes(shape, 3, 1, sample.mask);
      sample.mask[0] = 1;
    }
    Analysis& analysis = sample.analysis;
    analysis.measure = {"distance", "thickness"};
    analysis.labeling.periodic = {one_in(4), one_in(4), one_in(4)};
    analysis.labeling.by_value = one_in(3);
    analysis.distance.from_border = one_in(4);
    analysis.calibration.voxel_size = pick<PerAxis<double>>(
        {{1, 1, 1}, {3, 3, 3}, {2, 0.5, 0.5}, {1, 15, 1}, {1.3, 0.9, 1.1}, {1, 1, 300.7}});
    return sample;
  }

  void check(const Shape& shape, Index boxes) {
    SCOPED_TRACE("job " + std::to_string(jobs_++));
    const naive::Sample sample = random_sample(shape, boxes);
    const naive::Depths wanted = naive::Pairs(sample).depths();
    for (const bool as_on_device : {false, true}) {
      kernel_form = {as_on_device, pick({1, 1, 3})};
      limit_instruction_set(static_cast<InstructionSet>(pick({0, 1, 3})));
      run_and_compare(sample, wanted);
    }
  }

 private:
  void run_and_compare(const naive::Sample& sample, const naive::Depths& wanted) {
    const Shape& shape = sample.shape;
    const auto values = DeviceArray<std::uint16_t>::copy_of(sample.values);
    const auto mask = DeviceArray<std::uint8_t>::copy_of(sample.mask);
    Job job;
    job.analysis = sample.analysis;
    job.volume = std::make_shared<ResidentVolume>(shape, DataType::uint16, values.data(), 0);
    if (mask.size() > 0) {
      job.mask = std::make_shared<ResidentVolume>(shape, DataType::uint8, mask.data(), 0);
    }
    job.products.label_type = DataType::uint32;
    job.products.maps = {"distance", "thickness"};
    if (one_in(2)) job.resources.slab_planes = 1 + below(4) + shape.z / 20;

    Ranks& ranks = test_ranks();
    Plan plan;
    ranks.together([&] { plan = plan_job(job, ranks); });
    if (one_in(2)) plan.store_room = {0, one_in(2) ? SIZE_MAX : 0};
    if (one_in(2)) plan.spare_bytes = plan.spare_device_bytes = 0;
    const Range own = plan.rank_slabs[static_cast<std::size_t>(ranks.rank())];
    const Index first =
        own.empty() ? 0 : plan.slabs.begin()[own.begin].begin * shape.plane_voxels();
    const Index end = own.empty() ? 0 : plan.slabs.begin()[own.end - 1].end * shape.plane_voxels();
    const DeviceArray<std::uint32_t> labels(end - first);
    const DeviceArray<float> distance(end - first);
    const DeviceArray<float> thickness(end - first);
    MemorySink sink(ranks.rank(), [&](const ResultLayout& /*layout*/) { return labels.data(); });
    sink.place_map("distance", distance.data());
    sink.place_map("thickness", thickness.data());
    ranks.together([&] { run_job(job, plan, sink, ranks); });

    EXPECT_TRUE(download(distance) ==
                Buffer<float>(wanted.distance.begin() + first, wanted.distance.begin() + end));
    EXPECT_TRUE(download(thickness) ==
                Buffer<float>(wanted.thickness.begin() + first, wanted.thickness.begin() + end));
    std::vector<Index> all_labels(sample.values.size());
    std::ranges::copy(download(labels), all_labels.begin() + first);
    ranks.together([&] { ranks.sum(all_labels); });
    const Result result = sink.take();
    expect_columns(result, all_labels, wanted);
    expect_sizes(result.summary, wanted);
  }

  static void expect_columns(const Result& result, const std::vector<Index>& labels,
                             const naive::Depths& wanted) {
    struct Row {
      double deepest = 0;
      double to_border = HUGE_VAL;
      double thickest = 0;
      long double sum = 0;
    };
    std::map<Index, Row> rows;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      Row& row = rows[labels[i] - 1 - result.rows.begin];
      row = {std::max(row.deepest, wanted.distance[i]),
             std::min(row.to_border, wanted.to_border[i]),
             std::max(row.thickest, wanted.thickness[i]), row.sum + wanted.thickness[i]};
    }
    for (std::size_t i = 0; i < static_cast<std::size_t>(result.rows.size()); ++i) {
      const Row& row = rows[static_cast<Index>(i)];
      EXPECT_EQ(result.column<double>("inscribed_diameter")[i], 2 * row.deepest);
      EXPECT_EQ(result.column<double>("border_distance")[i], row.to_border);
      EXPECT_EQ(result.column<double>("thickness_max")[i], row.thickest);
      EXPECT_DOUBLE_EQ(result.column<double>("thickness_mean")[i],
                       static_cast<double>(row.sum / result.column<Index>("voxels")[i]));
    }
  }

  static void expect_sizes(const Summary& summary, const naive::Depths& wanted) {
    std::vector<double> sorted = wanted.thickness;
    std::erase(sorted, 0);
    std::ranges::sort(sorted);
    const auto array = [&](const char* path) {
      return ByteReader(std::ranges::find(summary.arrays, path, &SummaryArray::path)->values);
    };
    std::vector<double> found;
    for (ByteReader sizes = array("thickness_sizes/thickness"),
                    voxels = array("thickness_sizes/voxels");
         !sizes.done();) {
      found.insert(found.end(), voxels.get<std::size_t>(), sizes.get<double>());
    }
    EXPECT_TRUE(found == sorted);
    const double median = *summary.find<double>("thickness_d50");
    EXPECT_TRUE(sorted.empty() ? std::isnan(median) : median == sorted[(sorted.size() - 1) / 2]);
  }

  int jobs_ = 0;
};

TEST_F(RandomDepths, OddShapesMatchBruteForce) {
  for (int left = test_ranks().size() == 1 ? 200 : 30; left > 0; --left) {
    const Index width = pick({1, 2, 7, 8, 13, 16, 33, 64, 65, 130});
    const Index side = width > 16 ? 4 : 14;
    check({1 + below(side), 1 + below(side), width}, pick({0, 1, 2, 5, 20, 300}));
  }
}

TEST_F(RandomDepths, LongWaysMatchBruteForce) {
  for (const Shape& shape : {Shape{700, 1, 2}, Shape{2, 600, 2}, Shape{1, 2, 900}, Shape{1, 60, 45},
                             Shape{7, 20, 24}, Shape{66, 5, 7}}) {
    for (int left = test_ranks().size() == 1 ? 8 : 2; left > 0; --left)
      check(shape, pick({1, 2, 4}));
  }
}

TEST(Depths, RefusesSquaresThatCouldOverflow) {
  Job job;
  job.volume = std::make_shared<ResidentVolume>(Shape{100, 4, 4}, DataType::uint8, nullptr, 0);
  job.analysis.calibration.voxel_size = {1e5, 1, 1};
  const auto plan = [&] { test_ranks().together([&] { plan_job(job, test_ranks()); }); };
  EXPECT_NO_THROW(plan());
  job.analysis.measure = {"distance"};
  EXPECT_THROW(plan(), InputError);
}

}  // namespace
}  // namespace voxspan
