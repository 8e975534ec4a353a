#pragma once

#include <filesystem>
#include <map>

#include "io/hdf5/handle.hpp"
#include "io/output/arrays/array_store.hpp"
#include "io/output/arrays/chunk_encoder.hpp"
#include "io/output/arrays/row_grid.hpp"

namespace voxspan::io {

/// A chunked dataset. A chunk that slabs or ranks share is put together here.
class ChunkedStore final : public ArrayStore {
 public:
  /// `dataset` was created with `grid` and `filters`. Messages call its file `target`.
  ChunkedStore(hdf5::Handle dataset, std::filesystem::path target, RowGrid grid, Filters filters,
               std::size_t width);

  void put(Range rows, ByteSpan bytes, bool encoded) override;
  void close() override;

 private:
  struct OpenChunk {
    Bytes values;
    Index missing_rows = 0;
  };

  void write_chunk(Index first_row, ByteSpan encoded);

  hdf5::Handle dataset_;
  std::filesystem::path target_;
  RowGrid grid_;
  Filters filters_;
  std::size_t width_;
  /// By their first row.
  std::map<Index, OpenChunk> open_chunks_;
};

}  // namespace voxspan::io
