// What no config can bring about. tests/system holds the solver to a direct solution.

#include "core/transport/solve.hpp"

#include <gmock/gmock.h>

#include "core/exec/blocks.hpp"
#include "core/transport/voxel_nodes.hpp"
#include "tests/core/smooth/random_jobs.hpp"

namespace voxspan::transport {
namespace {

/// A full cube, in which a wall with one hole stands across z.
Solution through_a_hole(Index most_iterations) {
  const Shape shape{24, 24, 24};
  const auto values = DeviceArray<std::uint8_t>::zeros(shape.voxels());
  Job job;
  job.volume = std::make_shared<ResidentVolume>(shape, DataType::uint8, values.data(), 0);
  Solution found;
  random_jobs::in_context(job, [&](RankContext& context) {
    VoxelNodes voxels(context, 0, false);
    for (const Range& planes : context.slabs) {
      std::vector<Word> rows;
      for (Index row = planes.begin * shape.y; row < planes.end * shape.y; ++row) {
        rows.push_back(row / shape.y != 11 ? 0xFFFFFF : Word{row % shape.y == 5});
      }
      voxels.add(planes, DeviceArray<Word>::copy_of(rows).data());
    }
    voxels.number("transport");
    Goal goal;
    goal.tolerance = 1e-8;
    goal.most_iterations = most_iterations;
    found = solve(context.ranks, voxels,
                  {.links = voxels.connect(), .faces = {1, 1, 1}, .to_end = 2}, goal);
  });
  return found;
}

TEST(Transport, ASolveThatDoesNotConvergeIsAnError) {
  const Solution found = through_a_hole(100);
  EXPECT_LT(found.flow, 0.5);  // The hole's own two faces, in series.
  EXPECT_THAT([&] { through_a_hole(found.iterations - 1); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("did not converge")));
}

TEST(Transport, EachFormOfTheCycleIsAsGood) {
  const Solution wanted = through_a_hole(100);
  for (const KernelForm form : {KernelForm{true, 1}, KernelForm{false, 7}}) {
    kernel_form = form;
    const Solution found = through_a_hole(100);
    kernel_form = {};
    EXPECT_NEAR(found.flow, wanted.flow, 1e-8 * wanted.flow);
    EXPECT_LE(found.iterations, wanted.iterations + 1);
  }
}

TEST(Transport, ASolveGoesOnWhileItsErrorFalls) {
  const auto iterate = [](double power) {
    Goal goal;
    for (Index done = 1; done <= 5000; ++done) goal.go_on(done, 1, std::pow(done, power));
  };
  EXPECT_NO_THROW(iterate(-1.5));
  EXPECT_THAT([&] { iterate(-0.1); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("1,000 iterations")));
}

TEST(Transport, TheEnergyLeftIsNeverBelowThatOfAGeometricSeries) {
  for (const double rate : {0.01, 0.5, 0.9, 0.99}) {
    std::vector<double> losses{1};
    while (losses.size() < 30) {
      const double next = rate * losses.back();
      EXPECT_GE(energy_left(losses, 0.1), 0.999 * next / (1 - rate));
      losses.push_back(next);
    }
    EXPECT_LT(energy_left(losses, 0.1), 200 * losses.back());
  }
}

}  // namespace
}  // namespace voxspan::transport
