#pragma once

// A source and a sink for volumes that already lie in the memory that the kernels run on.

#include <functional>

#include "core/base/volume_source.hpp"
#include "core/pipeline/result.hpp"

namespace voxspan {

class ResidentVolume final : public VolumeSource {
 public:
  /// `values` holds this rank's planes, from `first_plane` on.
  ResidentVolume(const Shape& shape, DataType type, const void* values, Index first_plane);

  [[nodiscard]] const VolumeInfo& info() const override { return info_; }
  [[nodiscard]] bool is_resident() const override { return true; }
  [[nodiscard]] const void* resident(Index z) const override;
  void read(Range planes, int workers, const BandVisitor& visit) override;
  [[nodiscard]] std::size_t bytes_per_worker(Index /*depth*/) const override { return 0; }

 private:
  VolumeInfo info_;
  const void* values_;
  Index first_plane_;
};

/// Takes the table, the summary and the labels, but no lists.
class MemorySink final : public ResultSink {
 public:
  /// Returns where this rank's planes of labels go, once their type and number are known.
  using LabelPlace = std::function<void*(const ResultLayout&)>;

  MemorySink(int rank, LabelPlace place) : rank_(rank), place_(std::move(place)) {}

  void begin(const ResultLayout& layout) override;
  void write_table(const RowFiller& fill) override { fill_ = fill; }
  void write_slab(const SlabResult& slab) override;
  void write_summary(const Summary& summary) override;

  Result take() { return std::move(result_); }

 private:
  void fill_table();

  int rank_;
  LabelPlace place_;
  /// Put off until the end, so that the host fills the table while a GPU paints.
  RowFiller fill_;
  Result result_;
  int workers_ = 1;
  Index plane_bytes_ = 0;
  std::byte* next_labels_ = nullptr;
};

}  // namespace voxspan
