#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/volume/context.hpp"

namespace voxspan {

class SqueezedFile;

/// Keeps this rank's planes of a volume that one step makes for later ones: where the kernels run
/// if the plan has room for it there, else on the host, else in a scratch file.
///
/// Pointers are to the memory that the kernels run on. No call is collective.
class VolumeStore final : public SlabSource {
 public:
  using Work = std::function<void(void* values)>;

  /// `row_length` is for rows of other than voxels, such as words. `context` must outlive it.
  VolumeStore(RankContext& context, DataType type, std::optional<Index> row_length = {});
  /// One that outlasts a job. It takes room for `most_planes`, so that all ranks choose alike.
  VolumeStore(const VolumeInfo& info, Range planes, Index most_planes, StoreRoom& room,
              const std::string& scratch);
  ~VolumeStore() override;
  VolumeStore(const VolumeStore&) = delete;
  VolumeStore& operator=(const VolumeStore&) = delete;

  [[nodiscard]] const VolumeInfo& info() const override { return info_; }

  DenseSlab values(Range planes) override;

  [[nodiscard]] Range planes() const { return planes_; }
  [[nodiscard]] bool is_resident() const { return is_resident_; }

  /// Where plane `z` begins. Null unless the store lies where the kernels run.
  [[nodiscard]] std::byte* resident(Index z) const;

  /// Has `work` set all values of these planes, or change some. It works in place where it can.
  void fill(Range planes, const Work& work);
  void update(Range planes, const Work& work);

  /// Only for a resident store: takes other memory, with all its planes, in place of its own.
  void replace(DeviceArray<std::byte> values) { device_ = std::move(values); }

  /// Whole planes, or the same `columns` (flat indices) of each, without gaps between them. A
  /// file is fastest for bands of columns that are a power of two wide.
  void read(Range planes, void* to) const { read(planes, all_columns(), to); }
  void write(Range planes, const void* from) { write(planes, all_columns(), from); }
  void read(Range planes, Range columns, void* to) const;
  void write(Range planes, Range columns, const void* from);

  /// These two take host memory, for the bytes from `offset` into plane `z` on.
  void read_on_host(Index z, Index offset, std::span<std::byte> to) const;
  void write_on_host(Index z, ByteSpan from);

 private:
  /// Some bytes of each of some planes.
  struct Pieces {
    Index count;
    Index bytes;
    /// Of the first, in the store.
    Index offset;
  };

  [[nodiscard]] Range all_columns() const { return {0, info_.shape.plane_voxels()}; }
  [[nodiscard]] Pieces pieces_of(Range planes, Range columns) const;

  /// Calls move(offset in the store, offset without gaps, bytes) on the host's threads.
  void for_each_part(const Pieces& pieces,
                     const std::function<void(Index, Index, Index)>& move) const;

  VolumeInfo info_;
  Range planes_;
  /// The room that it took a share of. Null for a file.
  std::size_t* room_ = nullptr;
  std::size_t share_ = 0;
  bool is_resident_ = false;
  DeviceArray<std::byte> device_;
  Bytes host_;
  std::unique_ptr<SqueezedFile> file_;
};

/// Copies `count` pieces of `bytes` each, which begin a stride apart, on a GPU.
void copy_strided(std::byte* to, Index to_stride, const std::byte* from, Index from_stride,
                  Index bytes, Index count);

}  // namespace voxspan
