#include "io/output/arrays/chunked_store.hpp"

#include <cstring>
#include <vector>

#include "io/output/write_failure.hpp"

namespace voxspan::io {

ChunkedStore::ChunkedStore(hdf5::Handle dataset, std::filesystem::path target, RowGrid grid,
                           Filters filters, std::size_t width)
    : dataset_(std::move(dataset)),
      target_(std::move(target)),
      grid_(std::move(grid)),
      filters_(filters),
      width_(width) {}

void ChunkedStore::put(Range rows, ByteSpan bytes, bool encoded) {
  if (encoded) return write_chunk(rows.begin, bytes);
  const Range whole = grid_.chunk_around(rows.begin);
  OpenChunk& chunk = open_chunks_[whole.begin];
  if (chunk.values.empty()) {
    chunk.values.resize(grid_.chunk_elements() * width_);
    std::memset(chunk.values.data(), 0, chunk.values.size());
    chunk.missing_rows = whole.size();
  }
  const std::size_t offset = (rows.begin - whole.begin) * grid_.row_elements() * width_;
  std::memcpy(&chunk.values[offset], bytes.data(), bytes.size());
  chunk.missing_rows -= rows.size();
  if (chunk.missing_rows > 0) return;
  EncoderSpace space;
  write_chunk(whole.begin, ChunkEncoder(filters_, width_).encode(chunk.values, space));
  open_chunks_.erase(whole.begin);
}

void ChunkedStore::write_chunk(Index first_row, ByteSpan encoded) {
  const std::vector<Index> coordinates = grid_.coordinates_of(first_row);
  const std::vector<hsize_t> corner(coordinates.begin(), coordinates.end());
  write_hdf5(target_, [&] {
    hdf5::check(
        H5Dwrite_chunk(dataset_, H5P_DEFAULT, 0, corner.data(), encoded.size(), encoded.data()),
        "store a chunk");
  });
}

void ChunkedStore::close() {
  write_hdf5(target_, [&] { dataset_.close("close a dataset"); });
}

}  // namespace voxspan::io
