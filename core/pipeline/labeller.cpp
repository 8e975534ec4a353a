#include "core/pipeline/labeller.hpp"

#include <algorithm>

#include "core/kernels/label/label.hpp"
#include "core/pipeline/components.hpp"
#include "core/pipeline/otsu.hpp"
#include "core/pipeline/reading.hpp"
#include "core/pipeline/selection.hpp"

namespace voxspan {

Labeller::Labeller(Context& context) : context_(context) {
  Foreground rule = context.job.analysis.foreground;
  if (rule.otsu) {
    const Number limit = threshold_.emplace(otsu_threshold(context));
    if (*rule.otsu == OtsuSide::above) {
      rule.above = std::max(rule.above.value_or(limit), limit);
    } else {
      rule.max = std::min(rule.max.value_or(limit), limit);
    }
  }
  const VolumeInfo& info = context.job.volume->info();
  foreground_ = foreground_values(rule, info.type, info.fill_value);
  if (rule.fill_holes) find_holes();
}

void Labeller::find_holes() {
  Stage stage{"holes", Connectivity::faces, {}, [this](std::size_t slab, bool /*with_input*/) {
                const Range planes = context_.slabs[slab];
                BitArray sample = read_sample(context_, planes);
                Slab background = label_background(context_.grid_of(planes), sample,
                                                   read_foreground(planes, sample, nullptr));
                background.sample = std::move(sample);
                return background;
              }};
  stage.measurements.push_back(measure_geometry(context_.frame));
  Components gaps(context_, stage, survey_slabs(context_, stage));
  const Selection enclosed(context_, gaps,
                           [&](const Geometry& gap) { return gap.enclosed(context_.frame); });
  for (std::size_t slab = 0; slab < gaps.tables().size(); ++slab) {
    const PieceLabels labels = enclosed.labels_of(slab);
    auto& holes = holes_.emplace_back(static_cast<std::size_t>(gaps.tables()[slab].pieces));
    for (Id piece = 0; piece < holes.size(); ++piece) holes[piece] = labels[piece] != 0 ? 1 : 0;
  }
}

BitArray Labeller::read_foreground(Range planes, const BitArray& sample,
                                   DeviceArray<std::byte>* input) {
  auto& ahead = context_.ahead.slabs;
  if (!ahead.empty() && ahead.front().planes != planes) ahead.clear();
  BitArray bits;
  if (ahead.empty()) {
    bits = read_members(context_, *context_.job.volume, planes, foreground_, input);
  } else {
    const Buffer<Word>& words = ahead.front().words;
    bits = BitArray(context_.grid_of(planes));
    copy_to_device(bits.data(), words.data(), bytes_of<Word>(std::ssize(words)));
    ahead.pop_front();
  }
  keep_inside(context_.grid_of(planes), sample.data(), bits.data());
  return bits;
}

Slab Labeller::label_background(const Grid& grid, const BitArray& sample, const BitArray& bits) {
  return label_bits(grid, background_of(grid, sample.data(), bits.data()), Connectivity::faces);
}

Slab Labeller::label(std::size_t slab, bool with_values, bool with_input) {
  const Timed labelling(context_.clock, &StageTimes::label);
  const Range planes = context_.slabs[slab];
  const Grid grid = context_.grid_of(planes);
  BitArray sample = read_sample(context_, planes);
  Slab labelled;
  DeviceArray<std::byte> input;
  if (context_.job.analysis.labeling.by_value) {
    DenseSlab dense = read_dense(context_, *context_.job.volume, planes);
    labelled = label_values(grid, pack_values(grid, dense.values, foreground_, sample.data()),
                            dense.values, context_.frame.connectivity);
    if (with_values) find_piece_values(labelled, dense.values);
    if (with_input) input = std::move(dense.storage);
  } else {
    BitArray bits = read_foreground(planes, sample, with_input ? &input : nullptr);
    if (!holes_.empty()) {
      add_pieces(label_background(grid, sample, bits), holes_[slab], bits.data());
    }
    labelled = label_bits(grid, std::move(bits), context_.frame.connectivity);
  }
  labelled.sample = std::move(sample);
  labelled.input = std::move(input);
  return labelled;
}

}  // namespace voxspan
