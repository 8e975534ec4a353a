#include "io/output/scratch_plan.hpp"

#include <algorithm>

namespace voxspan::io {
namespace {

/// All columns of these rows stay in the cache, and a chunk still outweighs its bookkeeping.
constexpr Index preferred_list_rows = 16384;
/// Below this many elements a chunk's bookkeeping takes more memory than a smaller chunk saves.
constexpr Index fewest_chunk_elements = 256;
/// Longer messages gain nothing, and keep other ranks waiting.
constexpr std::size_t longest_message = std::size_t{16} << 20U;

/// A writer's memory is half for workers, a quarter for messages and a quarter for chunks that wait
/// for the rest of their rows. One worker needs room for four chunks, and one more when it sends.
Index elements_for_workers(std::size_t bytes, std::size_t element_bytes) {
  return static_cast<Index>(bytes / 2 / (5 * element_bytes));
}

/// A chunk waits where a rank's rows begin, and where its last slab ended.
Index elements_for_waiting(std::size_t bytes, std::size_t element_bytes, int ranks) {
  return static_cast<Index>(bytes / 4 /
                            ((2 * static_cast<std::size_t>(ranks) - 1) * element_bytes));
}

Index chunk_rows(std::size_t bytes, std::size_t row_bytes, int ranks) {
  return std::clamp(std::min(elements_for_workers(bytes, row_bytes),
                             elements_for_waiting(bytes, row_bytes, ranks)),
                    fewest_chunk_elements, preferred_list_rows);
}

}  // namespace

ScratchPlan::ScratchPlan(const ResultLayout& layout, Ranks& ranks, bool has_parts)
    : layout_(layout),
      ranks_(ranks),
      bytes_(smallest_over(ranks, layout.scratch_bytes)),
      sharing_ranks_(has_parts ? 1 : ranks.size()) {}

WriterResources ScratchPlan::resources(std::size_t bytes) const {
  return {layout_.workers, bytes / 2, std::min(bytes / 4, longest_message), &ranks_};
}

std::size_t ScratchPlan::volume_bytes() const {
  return layout_.lists.empty() ? bytes_ : bytes_ / 2;
}

std::size_t ScratchPlan::list_bytes() const {
  return bytes_ / 2 / std::max<std::size_t>(layout_.lists.size(), 1);
}

Index ScratchPlan::table_chunk_rows() const {
  std::size_t row_bytes = 0;
  for (const ColumnInfo& column : layout_.columns) row_bytes += size_of(column.type);
  return chunk_rows(bytes_, std::max<std::size_t>(row_bytes, 1), sharing_ranks_);
}

Index ScratchPlan::list_chunk_rows() const {
  return chunk_rows(list_bytes(), sizeof(Index), ranks_.size());
}

Index ScratchPlan::volume_chunk_voxels(std::size_t voxel_bytes) const {
  // A chunk within one plane never waits, since slabs are whole planes.
  const Index waiting = std::max(elements_for_waiting(volume_bytes(), voxel_bytes, sharing_ranks_),
                                 layout_.shape.plane_voxels());
  return std::clamp(std::min(elements_for_workers(volume_bytes(), voxel_bytes), waiting),
                    fewest_chunk_elements,
                    static_cast<Index>(preferred_chunk_bytes / size_of(layout_.label_type)));
}

}  // namespace voxspan::io
