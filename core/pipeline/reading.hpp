#pragma once

// Brings some planes of a volume to where the kernels run. A resident volume is used in place.

#include "core/kernels/pack.hpp"
#include "core/pipeline/context.hpp"

namespace voxspan {

struct DenseSlab {
  Dense values;
  DeviceArray<std::byte> storage;
};

/// The values of a file are packed band by band as they are decoded, and stored only if there is a
/// place for them in `kept`.
BitArray read_members(Context& context, VolumeSource& source, Range planes, const ValueSet& set,
                      DeviceArray<std::byte>* kept = nullptr);

/// The same without Kokkos, for a source that is not resident.
Buffer<Word> read_members_to_host(const Context& context, VolumeSource& source, Range planes,
                                  const ValueSet& set);

/// Empty without a mask.
BitArray read_sample(Context& context, Range planes);

DenseSlab read_dense(Context& context, VolumeSource& source, Range planes);

/// As it is, or as doubles if its type is not one of grey.hpp.
DenseSlab as_grey(const Grid& grid, DenseSlab slab);

DenseSlab read_field(Context& context, const FieldInput& field, Range planes);

}  // namespace voxspan
