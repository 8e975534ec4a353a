#include "core/label/face.hpp"

#include <algorithm>

#include "core/label/label.hpp"
#include "core/simd/instruction_set.hpp"

namespace voxspan {
namespace {

template <class Self, class Visit>
void for_each_array(Self& face, const Visit& visit) {
  visit(face.bits);
  visit(face.starts);
  visit(face.sample);
  visit(face.piece_of_span);
  visit(face.slab_pieces);
  visit(face.values);
}

template <class T>
void upload_both(const Buffer<T>& lower, const Buffer<T>& upper, T* to) {
  copy_to_device(to, lower.data(), lower.size() * sizeof(T));
  copy_to_device(to + lower.size(), upper.data(), upper.size() * sizeof(T));
}

BitArray stacked(const Grid& grid, const Buffer<Word>& lower, const Buffer<Word>& upper) {
  if (lower.empty()) return {};
  BitArray bits(grid);
  upload_both(lower, upper, bits.data());
  return bits;
}

/// Returns the distinct ones, ascending, and replaces each by its place among those.
Buffer<Id> renumber(Buffer<Id>& pieces) {
  if (pieces.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(pieces);
  Buffer<Word> occurs((highest - lowest) / word_bits + 1, 0);
  for (Id& piece : pieces) {
    piece -= lowest;
    occurs[piece / word_bits] |= Word{1} << piece % word_bits;
  }
  Buffer<Id> before(occurs.size() + 1, 0);
  for (std::size_t i = 0; i < occurs.size(); ++i) before[i + 1] = before[i] + count_bits(occurs[i]);
  Buffer<Id> distinct(before.back());
  for (Id& piece : pieces) {
    const Word lower = occurs[piece / word_bits] & ~(all_bits << piece % word_bits);
    const Id place = before[piece / word_bits] + count_bits(lower);
    distinct[place] = lowest + std::exchange(piece, place);
  }
  return distinct;
}

}  // namespace

void Face::write(ByteWriter& writer) const {
  for_each_array(*this, [&](const auto& array) { writer.put_array(array); });
}

Face Face::read(ByteReader& reader) {
  Face face;
  for_each_array(face, [&](auto& array) { reader.get_array(array); });
  return face;
}

Face face_of(const Slab& slab, int plane, const std::uint64_t* values) {
  const Index words = slab.grid.plane_words();
  const auto plane_of = [&](const BitArray& bits) {
    return bits.data() == nullptr ? Buffer<Word>{} : download(bits.data() + plane * words, words);
  };
  const auto first_span = [&](int z) { return download(slab.first.data() + z * words, 1)[0]; };
  const Id begin = first_span(plane);

  Face face;
  face.bits = plane_of(slab.bits);
  face.starts = plane_of(slab.starts);
  face.sample = plane_of(slab.sample);
  face.piece_of_span = download(slab.piece.data() + begin, first_span(plane + 1) - begin);

  with_bit_instructions([&] { face.slab_pieces = renumber(face.piece_of_span); });
  if (values != nullptr) {
    for (const Id piece : face.slab_pieces) face.values.push_back(values[piece]);
  }
  return face;
}

Slab seam_between(const Face& lower, const Face& upper, const Shape& volume) {
  Slab seam;
  seam.grid = Grid(2, volume);
  seam.bits = stacked(seam.grid, lower.bits, upper.bits);
  seam.starts = stacked(seam.grid, lower.starts, upper.starts);
  seam.sample = stacked(seam.grid, lower.sample, upper.sample);
  seam.pieces = std::ssize(lower.slab_pieces) + std::ssize(upper.slab_pieces);
  seam.piece = DeviceArray<Id>(number_spans(seam));
  Buffer<Id> renumbered = upper.piece_of_span;
  for (Id& piece : renumbered) piece += static_cast<Id>(lower.slab_pieces.size());
  upload_both(lower.piece_of_span, renumbered, seam.piece.data());
  seam.values = DeviceArray<std::uint64_t>(std::ssize(lower.values) + std::ssize(upper.values));
  upload_both(lower.values, upper.values, seam.values.data());
  // A face's pieces are not numbered by their first voxel, so no other block could own any.
  if (!seam.blocks.empty()) seam.blocks[0].pieces = {0, seam.pieces};
  return seam;
}

}  // namespace voxspan
