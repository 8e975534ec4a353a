#include "core/kernels/measure/reduce_octets.hpp"

#include "core/base/instruction_set.hpp"
#include "core/kernels/measure/euler.hpp"
#include "core/kernels/measure/exits.hpp"
#include "core/kernels/measure/field_sums.hpp"
#include "core/kernels/measure/moments.hpp"
#include "core/kernels/measure/reduce_blocks.hpp"
#include "core/kernels/measure/voxel_sums.hpp"

#ifdef VOXSPAN_X86
#include "core/kernels/measure/octet_walk.hpp"
#endif

namespace voxspan {

template <class Sums, class Add>
std::optional<Bytes> reduce_octets([[maybe_unused]] const char* label,
                                   [[maybe_unused]] const Slab& slab,
                                   [[maybe_unused]] const Add& add) {
#ifdef VOXSPAN_X86
  if (instruction_set() == InstructionSet::avx512 && OctetWalk<Add>::suits(add)) {
    return reduce_blocks<Sums>(label, slab,
                               OctetWalk<Add>{{slab.spans(), add}, has_tiny_pieces(slab)});
  }
#endif
  return std::nullopt;
}

using Reduced = std::optional<Bytes>;
template Reduced reduce_octets<Geometry>(const char*, const Slab&, const AddVoxels&);
template Reduced reduce_octets<Geometry>(const char*, const Slab&, const AddVoxelsInMask&);
template Reduced reduce_octets<Moments>(const char*, const Slab&, const AddMoments&);
template Reduced reduce_octets<Exits>(const char*, const Slab&, const AddExits&);
template Reduced reduce_octets<Euler>(const char*, const Slab&, const AddEuler&);
template Reduced reduce_octets<FieldSums>(const char*, const Slab&, const AddIntegers<uint8_t>&);
template Reduced reduce_octets<FieldSums>(const char*, const Slab&, const AddIntegers<uint16_t>&);
template Reduced reduce_octets<FieldSums>(const char*, const Slab&, const AddIntegers<int16_t>&);

}  // namespace voxspan
