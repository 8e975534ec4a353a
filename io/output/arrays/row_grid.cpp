#include "io/output/arrays/row_grid.hpp"

#include <algorithm>

namespace voxspan::io {
namespace {

/// The length of the fewest equal pieces, none longer than `most`, that cover `total`.
Index even_length(Index total, Index most) {
  if (total == 0) return 1;
  return divide_up(total, divide_up(total, std::max<Index>(most, 1)));
}

}  // namespace

RowGrid RowGrid::of_list(Range rows, Index most_chunk_rows) {
  RowGrid grid;
  grid.rows_ = rows;
  grid.chunk_rows_ = even_length(rows.size(), most_chunk_rows);
  grid.period_ = grid.chunk_rows_;
  grid.lengths_ = {rows.size()};
  grid.chunk_lengths_ = {grid.chunk_rows_};
  return grid;
}

RowGrid RowGrid::of_volume(const Shape& shape, Range planes, Index most_chunk_voxels) {
  const Index depth = even_length(planes.size(), most_chunk_voxels / shape.plane_voxels());
  const Index height = even_length(shape.y, most_chunk_voxels / shape.x);
  RowGrid grid;
  grid.rows_ = {planes.begin * shape.y, planes.end * shape.y};
  grid.chunk_rows_ = depth * height;
  grid.period_ = depth * shape.y;
  grid.lengths_ = {planes.size(), shape.y, shape.x};
  grid.chunk_lengths_ = {depth, height, shape.x};
  return grid;
}

Range RowGrid::chunk_around(Index row) const {
  const Index period_begin = row - (row - rows_.begin) % period_;
  const Index begin = row - (row - period_begin) % chunk_rows_;
  return {begin, std::min({begin + chunk_rows_, period_begin + period_, rows_.end})};
}

std::vector<Index> RowGrid::coordinates_of(Index row) const {
  const Index local = row - rows_.begin;
  if (lengths_.size() == 1) return {local};
  return {local / lengths_[1], local % lengths_[1], 0};
}

}  // namespace voxspan::io
