#include "core/base/error.hpp"
#include "core/kernels/measure/summed.hpp"
#include "core/kernels/measure/surroundings.hpp"

// The Euler number grows by a local amount with each span, given the rows that came before it.

namespace voxspan {
namespace {

struct Euler {
  Index number = 0;

  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const Euler& other, Op op) {
    op.add(number, other.number);
  }
};

struct AddEuler {
  Scene scene;
  bool corners;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Euler& sums, const Patch& patch,
                                              const RowsRound<5>& alike) const {
    const Triple own = alike(0, 0);
    const Triple up = alike(0, -1);
    const Triple back = alike(-1, 0);
    const Triple back_up = alike(-1, -1);
    int in_plane = 0;
    int with_back = 0;
    if (corners) {
      // A span is a box, which meets the earlier rows along two edges and the face between them.
      const auto meetings = [&](const Triple& rows) {
        return patch.count(~own.left & (rows.left | rows.here)) +
               patch.count(rows.right & ~rows.here);
      };
      in_plane = patch.count(~own.left) - meetings(up);
      with_back = meetings(up) - meetings(up | back | back_up) - meetings(back | alike(-1, 1)) +
                  meetings(back);
    } else {
      // Voxels less pairs, plus squares, less cubes. Along x, each difference is a count of runs.
      const auto runs = [&](const Triple& rows) { return patch.count(rows.here & ~rows.left); };
      in_plane = runs(own) - runs(own & up);
      with_back = runs(own & up & back & back_up) - runs(own & back);
    }
    sums.number += with_back + (scene.is_seam ? 0 : in_plane);
  }
};

class MeasureTopology final : public Summed<MeasureTopology, Euler> {
 public:
  using Summed::Summed;

  [[nodiscard]] Bytes reduce(const Subject& subject) const override {
    const AmongAlike<5, AddEuler> add{
        {subject.scene, frame().connectivity == Connectivity::corners}};
    return reduce_patches<Euler>("voxspan::measure::topology", subject.slab, add);
  }

  [[nodiscard]] bool counts_seams() const override { return true; }

  [[nodiscard]] std::vector<ColumnInfo> columns() const override {
    return {{"euler", DataType::int64, "", "Euler number: 1, less its tunnels, plus its cavities"}};
  }

  static void write_row(const Geometry& /*geometry*/, const Euler& euler, Cells cells) {
    cells << euler.number;
  }
};

}  // namespace

std::unique_ptr<Measurement> measure_topology(const Frame& frame) {
  if (frame.connectivity == Connectivity::edges) {
    throw InputError(
        "measure: topology has no Euler number for labeling.connectivity 18. Use 6 or 26");
  }
  return std::make_unique<MeasureTopology>(frame);
}

}  // namespace voxspan
