#include "app/grey_probe.hpp"

namespace voxspan::app {
namespace {

constexpr std::size_t most_phases = 8;
/// A prime, so that the samples do not line up in columns.
constexpr Index samples_per_band = 61;

}  // namespace

void GreyProbe::read(Range planes, int workers, const BandVisitor& visit) {
  source_->read(planes, workers, [&](const Band& band) {
    if (!saw_grey_) sample(band);
    visit(band);
  });
}

void GreyProbe::sample(const Band& band) {
  const Index voxels = band.z.size() * band.y.size() * info().shape.x;
  const Index step = divide_up(voxels, samples_per_band);
  const std::lock_guard lock(mutex_);
  for (Index voxel = 0; voxel < voxels; voxel += step) {
    values_.insert(load_number(info().type, band.values, static_cast<std::size_t>(voxel)));
  }
  if (values_.size() > most_phases) saw_grey_ = true;
}

}  // namespace voxspan::app
