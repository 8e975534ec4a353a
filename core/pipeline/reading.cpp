#include "core/pipeline/reading.hpp"

#include <cstring>

#include "core/kernels/grey.hpp"
#include "core/kernels/simd/simd.hpp"

namespace voxspan {
namespace {

/// Calls visit(values, first row in the slab, rows) from several threads, for every row.
template <class Visit>
void read_rows(const Context& context, VolumeSource& source, Range planes, const Visit& visit) {
  const Shape& shape = context.frame.shape;
  const Index row_bytes = shape.x * static_cast<Index>(size_of(source.info().type));
  source.read(planes, context.plan.read_workers, [&](const Band& band) {
    const Index at_once = band.y.size() == shape.y ? band.z.size() : 1;
    const auto* values = static_cast<const std::byte*>(band.values);
    for (Index z = band.z.begin; z < band.z.end; z += at_once) {
      visit(values + (z - band.z.begin) * band.y.size() * row_bytes,
            (z - planes.begin) * shape.y + band.y.begin, at_once * band.y.size());
    }
  });
}

/// The same, and returns the values.
template <class Visit>
DeviceArray<std::byte> store_rows(const Context& context, VolumeSource& source, Range planes,
                                  const Visit& visit) {
  const Grid grid = context.grid_of(planes);
  const Index row_bytes = grid.width * static_cast<Index>(size_of(source.info().type));
  DeviceArray<std::byte> storage(grid.rows() * row_bytes);
  fill_from_host(storage.data(), storage.size(), [&](std::byte* bytes) {
    read_rows(context, source, planes, [&](const std::byte* values, Index row, Index rows) {
      visit(values, row, rows);
      std::memcpy(bytes + row * row_bytes, values, static_cast<std::size_t>(rows * row_bytes));
    });
  });
  return storage;
}

/// For read_rows.
auto packing_into(Word* words, const Grid& grid, DataType type, const ValueSet& set) {
  return [=, &set](const std::byte* values, Index row, Index rows) {
    simd::pack_members(values, {rows, grid.width, size_of(type)}, set,
                       words + row * grid.row_words);
  };
}

DenseSlab as_doubles(const Grid& grid, const DenseSlab& slab) {
  DeviceArray<std::byte> storage(static_cast<Index>(bytes_of<double>(grid.voxels())));
  combine(grid, reinterpret_cast<double*>(storage.data()), Combine::assign, slab.values, 0);
  return {{storage.data(), DataType::float64}, std::move(storage)};
}

}  // namespace

BitArray read_members(Context& context, VolumeSource& source, Range planes, const ValueSet& set,
                      DeviceArray<std::byte>* kept) {
  const Grid grid = context.grid_of(planes);
  const DataType type = source.info().type;
  if (source.is_resident()) return pack_members(grid, {source.resident(planes.begin), type}, set);
  const Timed reading(context.clock, &StageTimes::read);
  BitArray bits(grid);
  fill_from_host(bits.data(), grid.words(), [&](Word* words) {
    const auto pack = packing_into(words, grid, type, set);
    if (kept == nullptr) return read_rows(context, source, planes, pack);
    *kept = store_rows(context, source, planes, pack);
  });
  return bits;
}

Buffer<Word> read_members_to_host(const Context& context, VolumeSource& source, Range planes,
                                  const ValueSet& set) {
  const Grid grid = context.grid_of(planes);
  Buffer<Word> words(static_cast<std::size_t>(grid.words()));
  touch_pages(words.data(), bytes_of<Word>(grid.words()), context.job.resources.threads);
  read_rows(context, source, planes, packing_into(words.data(), grid, source.info().type, set));
  return words;
}

BitArray read_sample(Context& context, Range planes) {
  VolumeSource* const mask = context.job.mask.get();
  if (mask == nullptr) return {};
  return read_members(context, *mask, planes, nonzero_values(mask->info().type));
}

DenseSlab read_dense(Context& context, VolumeSource& source, Range planes) {
  const DataType type = source.info().type;
  if (source.is_resident()) return {{source.resident(planes.begin), type}, {}};
  const Timed reading(context.clock, &StageTimes::read);
  auto storage = store_rows(context, source, planes, [](auto... /*rows*/) {});
  return {{storage.data(), type}, std::move(storage)};
}

DenseSlab as_grey(const Grid& grid, DenseSlab slab) {
  if (is_grey_type(slab.values.type)) return slab;
  return as_doubles(grid, slab);
}

DenseSlab read_field(Context& context, const FieldInput& field, Range planes) {
  const Grid grid = context.grid_of(planes);
  if (!field.subtract && !field.divide_by) {
    return as_grey(grid, read_dense(context, *field.values, planes));
  }
  DenseSlab residual = as_doubles(grid, read_dense(context, *field.values, planes));
  for (const auto& [source, how] : {std::pair{field.subtract.get(), Combine::subtract},
                                    std::pair{field.divide_by.get(), Combine::divide}}) {
    if (source == nullptr) continue;
    combine(grid, reinterpret_cast<double*>(residual.storage.data()), how,
            read_dense(context, *source, planes).values, field.min_divisor);
  }
  return residual;
}

}  // namespace voxspan
