#pragma once

#include <memory>

#include "core/flow/access.hpp"
#include "core/skeleton/anchors.hpp"
#include "core/skeleton/rows.hpp"
#include "core/split/spill.hpp"

namespace voxspan::skeleton {

/// The kept objects as bits, in this rank's planes. All calls are collective.
class Thinner {
 public:
  /// `walls` gives the voxels on a mask's border, and is null without one.
  Thinner(RankContext& context, SlabSource& squares, flow::BitReader walls);
  ~Thinner();
  Thinner(const Thinner&) = delete;
  Thinner& operator=(const Thinner&) = delete;

  /// `numbers` has each voxel's Point::number, or 0. It must outlive this.
  void load(SlabSource& numbers);

  /// The voxels that are left, in raster order.
  DeviceArray<Point> points();
  BorderPoints border_points();

  /// Spares the `anchors`, which are ascending raster indices.
  void thin(const Buffer<Index>& anchors);

 private:
  using Visit = std::function<void(const Rows&)>;

  void keep_strangers(std::size_t slab, Strangers found);
  /// Lets `visit` read and change some planes, and the one at each end of them.
  void with_planes(Range planes, const Word* strangers, const Visit& visit);
  void with_slab(std::size_t slab, const Visit& visit);
  void with_attributes(const std::function<void(const Rows&, const Attributes&)>& visit);
  void share_faces();
  void run_round(bool holds_ends);

  RankContext& context_;
  SlabSource& squares_;
  SlabSource* numbers_ = nullptr;
  flow::BitReader walls_;
  Range own_;
  Grid plane_;
  VolumeStore state_;
  DeviceArray<std::uint8_t> is_woken_;
  DeviceArray<std::uint8_t> has_due_;
  DeviceArray<std::uint8_t> has_changed_;
  DeviceArray<Word> empty_row_;
  DeviceArray<std::uint8_t> face_joins_;
  /// For each slab. Those that there was no room for are spilled.
  std::vector<Strangers> strangers_;
  split::Spill spilled_;
};

}  // namespace voxspan::skeleton
