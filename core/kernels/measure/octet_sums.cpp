#include "core/kernels/measure/octet_sums.hpp"

#include "core/kernels/blocks.hpp"
#include "core/kernels/measure/euler.hpp"
#include "core/kernels/measure/exits.hpp"
#include "core/kernels/measure/field_sums.hpp"
#include "core/kernels/measure/moments.hpp"
#include "core/kernels/measure/voxel_sums.hpp"

#ifdef VOXSPAN_X86
#include "core/kernels/measure/octet_walk.hpp"
#endif

namespace voxspan {

template <class Sums, class Add>
std::unique_ptr<OctetSums> octet_sums([[maybe_unused]] const Slab& slab,
                                      [[maybe_unused]] const Add& add) {
#ifdef VOXSPAN_X86
  using Walk = OctetWalk<Sums, Add>;
  if (work_in_blocks() && instruction_set() == InstructionSet::avx512 && Walk::suits(add)) {
    return std::make_unique<Walk>(slab, add);
  }
#endif
  return nullptr;
}

using Made = std::unique_ptr<OctetSums>;
template Made octet_sums<Geometry>(const Slab&, const AddVoxels&);
template Made octet_sums<Geometry>(const Slab&, const AddVoxelsInMask&);
template Made octet_sums<Moments>(const Slab&, const AddMoments&);
template Made octet_sums<Exits>(const Slab&, const AddExits&);
template Made octet_sums<Euler>(const Slab&, const AddEuler&);
template Made octet_sums<FieldSums>(const Slab&, const AddIntegers<std::uint8_t>&);
template Made octet_sums<FieldSums>(const Slab&, const AddIntegers<std::uint16_t>&);
template Made octet_sums<FieldSums>(const Slab&, const AddIntegers<std::int16_t>&);

}  // namespace voxspan
