#include "core/pipeline/slab_summary.hpp"

#include "core/kernels/crossings.hpp"
#include "core/kernels/grey.hpp"
#include "core/pipeline/reading.hpp"

namespace voxspan {
namespace {

/// Checkpoints outlive releases. To change a record or this layout, count this up and go on reading
/// the old one.
constexpr std::uint64_t summary_layout = 1;

std::vector<std::uint64_t> signature_of(const Stage& stage) {
  std::vector<std::uint64_t> signature{summary_layout, stage.counts_profiles ? 1U : 0U,
                                       stage.counts_spans ? 1U : 0U};
  for (const auto& measurement : stage.measurements)
    signature.push_back(measurement->record_bytes());
  return signature;
}

template <class Self, class Visit>
void for_each_part(Self& summary, const Visit& visit) {
  for (auto& records : summary.table.records) visit(records);
  visit(summary.table.spans_of_piece);
  visit(summary.wraps);
  for (auto& counts : summary.foreground) visit(counts);
  for (auto& counts : summary.sample) visit(counts);
  visit(summary.field_sums);
}

Buffer<Id> count_spans_of_pieces(const Slab& slab) {
  Buffer<Id> counts(static_cast<std::size_t>(slab.pieces), 0);
  const HostCopy<Id> pieces(slab.piece.data(), slab.piece.size());
  for (Index span = 0; span < slab.piece.size(); ++span) ++counts[pieces.data()[span]];
  return counts;
}

void measure_pieces(Context& context, const Stage& stage, const Subject& subject, Range planes,
                    SlabSummary& summary) {
  const Timed measuring(context.clock, &StageTimes::measure);
  const Slab& slab = subject.slab;
  std::vector<Bytes>& records = summary.table.records;
  while (records.size() < stage.measurements.size() - stage.fields.size()) {
    records.push_back(stage.measurements[records.size()]->reduce(subject));
  }
  for (const FieldInput& field : stage.fields) {
    context.ranks.poll();
    const DenseSlab dense = read_field(context, field, planes);
    records.push_back(
        stage.measurements[records.size()]->reduce({slab, subject.scene, dense.values}));
    summary.field_sums.push_back(sum_inside(slab.grid, dense.values, slab.sample.data()));
  }
  if (stage.counts_spans) summary.table.spans_of_piece = count_spans_of_pieces(slab);
  if (stage.counts_profiles) summary.foreground = count_in_planes(slab.grid, slab.bits.data());
  if (context.frame.masked) summary.sample = count_in_planes(slab.grid, slab.sample.data());
}

}  // namespace

Bytes SlabSummary::to_bytes(const Stage& stage) const {
  ByteWriter writer;
  writer.put_array(signature_of(stage));
  writer.put(table.spans);
  writer.put(table.pieces);
  for_each_part(*this, [&](const auto& array) { writer.put_array(array); });
  lower.write(writer);
  upper.write(writer);
  return writer.take();
}

std::optional<SlabSummary> SlabSummary::from_bytes(ByteSpan bytes, const Stage& stage) {
  ByteReader reader(bytes);
  std::vector<std::uint64_t> signature;
  reader.get_array(signature);
  if (signature != signature_of(stage)) return std::nullopt;
  SlabSummary summary;
  summary.table.spans = reader.get<Index>();
  summary.table.pieces = reader.get<Index>();
  summary.table.records.resize(stage.measurements.size());
  for_each_part(summary, [&](auto& array) { reader.get_array(array); });
  summary.lower = Face::read(reader);
  summary.upper = Face::read(reader);
  return summary;
}

Scene scene_in(const Frame& frame, const Slab& slab, Index z) {
  Scene scene = scene_of(slab);
  scene.z_begin = static_cast<int>(z);
  scene.wraps_y = frame.periodic[1];
  scene.wraps_x = frame.periodic[2];
  scene.seam_below = frame.periodic[0] || z > 0;
  scene.seam_above = frame.periodic[0] || z + slab.grid.planes < frame.shape.z;
  return scene;
}

SlabSummary summarise_slab(Context& context, const Stage& stage, const Slab& slab, Range planes) {
  const Scene scene = scene_in(context.frame, slab, planes.begin);
  SlabSummary summary;
  summary.table.spans = slab.piece.size();
  summary.table.pieces = slab.pieces;
  measure_pieces(context, stage, {slab, scene, {}}, planes, summary);
  summary.wraps = find_crossings(scene, stage.connectivity);
  if (!scene.seam_below && !scene.seam_above) return summary;
  const HostCopy<std::uint64_t> values(slab.values.data(), slab.values.size());
  if (scene.seam_below) summary.lower = face_of(slab, 0, values.data());
  if (scene.seam_above) summary.upper = face_of(slab, slab.grid.planes - 1, values.data());
  return summary;
}

}  // namespace voxspan
