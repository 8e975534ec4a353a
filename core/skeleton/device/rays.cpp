#include "core/skeleton/rays.hpp"

#include "core/exec/launch.hpp"

namespace voxspan::skeleton {
namespace casting {

struct Advance {
  Domain domain;
  PerAxis<double> voxel_size;
  Range planes;
  Dense numbers;
  Ray* rays;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Ray ray = rays[i];
    while (!ray.has_ended) {
      const Index z = ray.coordinate(domain, 0);
      if (z < planes.begin || z >= planes.end) break;
      const Index row = (z - planes.begin) * domain.shape.y + ray.coordinate(domain, 1);
      ray.has_ended =
          number_at(numbers, row * domain.shape.x + ray.coordinate(domain, 2)) != ray.number;
      if (!ray.has_ended) leave_voxel(ray);
    }
    rays[i] = ray;
  }

  /// Each length is taken from the start, so it does not matter where the ray has paused.
  KOKKOS_INLINE_FUNCTION void leave_voxel(Ray& ray) const {
    int first = -1;
    ray.length = ray.limit;
    for (int axis = 0; axis < 3; ++axis) {
      const double speed = ray.way[axis] / voxel_size[axis];
      if (speed == 0) continue;
      const double length = (ray.steps[axis] + (speed > 0 ? 0.5 : -0.5)) / speed;
      if (length >= ray.length) continue;
      ray.length = length;
      first = axis;
    }
    ray.has_ended = first < 0;
    if (ray.has_ended) return;
    ray.steps[first] += ray.way[first] > 0 ? 1 : -1;
    const Index next = ray.coordinate(domain, first);
    ray.has_ended = next < 0 || next >= domain.shape.lengths()[first];
  }
};

}  // namespace casting

void advance_rays(const Frame& frame, Range planes, Dense numbers, const DeviceArray<Ray>& rays) {
  const Domain& domain = frame;
  for_each("voxspan::skeleton::rays", rays.size(),
           casting::Advance{domain, frame.calibration.voxel_size, planes, numbers, rays.data()},
           256);
}

}  // namespace voxspan::skeleton
