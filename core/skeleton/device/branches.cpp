// Smooths and measures each branch, carries its ends on to the object's tips, and then sorts out
// the lone lines that are blobs.

#include "core/skeleton/branches.hpp"

#include "core/exec/launch.hpp"
#include "core/skeleton/rays.hpp"

namespace voxspan::skeleton {
namespace branching {

constexpr auto label = "voxspan::skeleton::branches";

/// Finer samples would show nothing more of a line that is this smooth.
constexpr Index steps_per_sample = 4;

struct Count {
  const Chain* chains;
  const Role* roles;
  Index* samples;
  Index* rays;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    samples[i] = roles[i].is_branch ? (chains[i].steps.size() - 2) / steps_per_sample + 2 : 0;
    rays[i] = int{chains[i].ends[0].links == 1} + int{chains[i].ends[1].links == 1};
  }
};

KOKKOS_INLINE_FUNCTION void add_step(const Vector& step, Branch& branch) {
  const double length = norm(step);
  if (length == 0) return;
  branch.length += length;
  const Vector unit = step * (1 / length);
  for (int axis = 0; axis < 3; ++axis) branch.orientation[axis] += unit[axis] * step[axis];
  branch.orientation[3] += unit[0] * step[1];
  branch.orientation[4] += unit[0] * step[2];
  branch.orientation[5] += unit[1] * step[2];
}

struct Arrays {
  Ruler ruler;
  const Chain* chains;
  const Step* steps;
  const Role* roles;
  /// Each chain's first, and then the end.
  const Index* first_samples;
  const Index* first_rays;
  Branch* branches;
  Sample* samples;
  Ray* rays;

  KOKKOS_INLINE_FUNCTION void extend(Index chain, int side, const Vector& step,
                                     Branch& branch) const {
    add_step(step, branch);
    Vector& end = samples[first_samples[chain + side] - side].place;
    end = end + step;
  }
};

struct Measure {
  Arrays all;
  /// No ray is longer.
  double across;
  Vector* room;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Branch along(const Line& line, const Step* steps,
                                                    Index count) const {
    double before = 2 * all.ruler.radius(steps[0].square);
    Branch branch{};
    branch.diameter_min = branch.diameter_max = before;
    double weighted = 0;
    for (Index i = 1; i < count; ++i) {
      const double own = 2 * all.ruler.radius(steps[i].square);
      const double so_far = branch.length;
      add_step(line[i] - line[i - 1], branch);
      weighted += (branch.length - so_far) * (before + own) / 2;
      branch.diameter_min = own < branch.diameter_min ? own : branch.diameter_min;
      branch.diameter_max = own > branch.diameter_max ? own : branch.diameter_max;
      before = own;
    }
    // A mean that is NaN becomes the largest.
    const double mean = weighted / branch.length;
    const double at_most = mean < branch.diameter_max ? mean : branch.diameter_max;
    branch.diameter_mean = at_most > branch.diameter_min ? at_most : branch.diameter_min;
    return branch;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Ray ray_from(const Chain& chain, int side,
                                                    const Line& line) const {
    const Ruler& ruler = all.ruler;
    const Step& end = all.steps[side == 0 ? chain.steps.begin : chain.steps.end - 1];
    const Vector way =
        line.outwards(side == 1, std::fmax(2 * ruler.radius(end.square), 4 * ruler.longest_edge()));
    // An anchor is on the border already, and must not run along it.
    const double limit = chain.ends[side].is_anchor ? 2 * ruler.longest_edge() : across;
    return {chain.number, end.at, {}, way, limit, 0, false};
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Chain& chain = all.chains[i];
    const Role& role = all.roles[i];
    if (!role.is_branch) {
      all.branches[i] = {};
      return;
    }
    const Step* const steps = all.steps + chain.steps.begin;
    const Index count = chain.steps.size();
    Line line(all.ruler, steps, count, room + Line::room_for_a_step * chain.steps.begin);
    for (int side = 0; side < 2 && !role.is_loop; ++side)
      line.shift_end(side == 1, role.shifts[side]);
    line.smooth(role.is_loop);

    Branch branch = along(line, steps, count);
    branch.samples = static_cast<Id>(all.first_samples[i + 1] - all.first_samples[i]);
    const Vector start = all.ruler.in_space(steps[0].at);
    for (Index sample = 0; sample < branch.samples; ++sample) {
      const Index step = sample + 1 < branch.samples ? sample * steps_per_sample : count - 1;
      all.samples[all.first_samples[i] + sample] = {chain.number, start + line[step],
                                                    2 * all.ruler.radius(steps[step].square)};
    }
    Ray* next = all.rays + all.first_rays[i];
    for (int side = 0; side < 2; ++side) {
      if (role.is_loop) all.extend(i, side, role.shifts[side], branch);
      branch.has_tip[side] = chain.ends[side].links == 1;
      if (branch.has_tip[side]) *next++ = ray_from(chain, side, line);
    }
    all.branches[i] = branch;
  }
};

struct Finish {
  Arrays all;
  Shape shape;
  double prune;
  Erasure* erasures;

  /// Its node lies at its deepest point. That voxel stays too, unless one ties it to the border.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Erasure shrink(const Chain& chain, Sample& node) const {
    const Step* const steps = all.steps + chain.steps.begin;
    Index deepest = 0;
    Index anchor = -1;
    for (Index i = chain.steps.size() - 1; i >= 0; --i) {
      if (steps[i].is_anchor) anchor = i;
      if (i + 1 == chain.steps.size() || steps[i].square >= steps[deepest].square) deepest = i;
    }
    node = {chain.number, all.ruler.in_space(wrapped(shape, steps[deepest].at)),
            2 * all.ruler.radius(steps[deepest].square)};
    return {chain.steps.size(), anchor < 0 ? deepest : anchor};
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    erasures[i] = {};
    Branch& branch = all.branches[i];
    if (branch.samples == 0) return;
    const Ray* ray = all.rays + all.first_rays[i];
    for (int side = 0; side < 2; ++side) {
      if (!branch.has_tip[side]) continue;
      all.extend(i, side, ray->way * ray->length, branch);
      ++ray;
    }
    Sample* const samples = all.samples + all.first_samples[i];
    // Rounding must not make a straight line shorter than its chord.
    branch.chord =
        std::fmin(norm(samples[branch.samples - 1].place - samples[0].place), branch.length);
    const Chain& chain = all.chains[i];
    branch.is_blob = branch.has_tip[0] && branch.has_tip[1] &&
                     !(chain.ends[0].is_anchor && chain.ends[1].is_anchor) &&
                     branch.length <= 2 * prune * branch.diameter_max;
    if (branch.is_blob) erasures[i] = shrink(chain, samples[0]);
  }
};

}  // namespace branching

Branches measure_branches(const Cloud& cloud, const Chains& chains, const Buffer<Role>& roles,
                          SlabSource& numbers, double prune) {
  using namespace branching;
  const Web& web = cloud.web();
  const Index count = chains.chains.size();
  const auto on_device = DeviceArray<Role>::copy_of(roles);
  const auto first_samples = DeviceArray<Index>::zeros(count + 1);
  const DeviceArray<Index> first_rays(count);
  for_each(label, count,
           Count{chains.chains.data(), on_device.data(), first_samples.data(), first_rays.data()},
           fewest_points);
  const DeviceArray<Branch> branches(count);
  const DeviceArray<Sample> samples(place_in_order(first_samples));
  const DeviceArray<Ray> rays(place_in_order(first_rays));
  const Arrays all{web.ruler,        chains.chains.data(), chains.steps.data(),
                   on_device.data(), first_samples.data(), first_rays.data(),
                   branches.data(),  samples.data(),       rays.data()};
  double across = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    across += web.ruler.voxel_size[axis] * static_cast<double>(web.domain.shape.lengths()[axis]);
  }
  {
    const DeviceArray<Vector> room(Line::room_for_a_step * chains.steps.size());
    for_each(label, count, Measure{all, across, room.data()}, fewest_chains);
  }
  cast_rays(cloud.context(), numbers, rays);
  const DeviceArray<Erasure> erasures(count);
  for_each(label, count, Finish{all, web.domain.shape, prune, erasures.data()}, fewest_points);
  erase(cloud, chains, erasures.data());
  return {download(branches), download(samples)};
}

}  // namespace voxspan::skeleton
