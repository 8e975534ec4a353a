#include "core/split/region_slab.hpp"

#include "core/exec/blocks.hpp"
#include "core/label/label.hpp"
#include "core/label/paint.hpp"
#include "core/support/sort_distinct.hpp"

namespace voxspan::split {
namespace {

/// Calls visit(data, count) for each array of a slab that has them all.
template <class Visit>
void for_each_array(const Slab& slab, const Visit& visit) {
  visit(slab.bits.data(), slab.grid.words());
  visit(slab.starts.data(), slab.grid.words());
  visit(slab.first.data(), slab.first.size());
  visit(slab.piece.data(), slab.piece.size());
  visit(slab.values.data(), slab.values.size());
}

Slab unset_slab(const Grid& grid, Index spans, Index pieces) {
  Slab slab;
  slab.grid = grid;
  slab.bits = BitArray(grid);
  slab.starts = BitArray(grid);
  slab.first = DeviceArray<Id>(grid.words() + 1);
  slab.piece = DeviceArray<Id>(spans);
  slab.pieces = pieces;
  slab.values = DeviceArray<std::uint64_t>(pieces);
  return slab;
}

/// One for each name, in the order of the first piece that has it.
struct NewPieces {
  Buffer<Key> names;
  /// For each old piece.
  Buffer<Id> numbers;
};

NewPieces new_pieces_of(const Slab& slab, const Names& later) {
  Names old{{}, download(reinterpret_cast<const Key*>(slab.values.data()), slab.pieces)};
  old.follow(later);
  HashTable<Key, Id> count_with(old.names.size());
  NewPieces pieces;
  for (const Key name : old.names) {
    Id& count = count_with[name];
    if (count == 0) {
      pieces.names.push_back(name);
      count = static_cast<Id>(pieces.names.size());
    }
    pieces.numbers.push_back(count - 1);
  }
  return pieces;
}

}  // namespace

Slab label_regions(const Grid& grid, const Id* ids, Connectivity connectivity, const Key* names) {
  const Dense dense{ids, DataType::uint32};
  Slab slab = label_values(grid, pack_values(grid, dense, nonzero_values(dense.type), nullptr),
                           dense, connectivity);
  find_piece_values(slab, dense);
  if (names != nullptr) name_pieces(slab, names);
  return slab;
}

Buffer<Key> distinct_keys(const Buffer<Key>& keys) {
  std::vector<Buffer<Key>> parts(
      static_cast<std::size_t>(block_count(std::ssize(keys), fewest_items)));
  for_each_block("voxspan::split::distinct_keys", std::ssize(parts), [&](Index block) {
    const Range own = even_share(std::ssize(keys), std::ssize(parts), block);
    // Repeats lie a row apart, so a small cache of the latest catches most.
    std::vector<Key> recent(fewest_items, -1);
    Buffer<Key> distinct(static_cast<std::size_t>(own.size()));
    std::size_t count = 0;
    for (const Key key : std::span(keys).subspan(own.begin, own.size())) {
      distinct[count] = key;
      count += std::exchange(recent[scrambled(key) % fewest_items], key) != key ? 1 : 0;
    }
    distinct.resize(count);
    sort_distinct(distinct);
    parts[static_cast<std::size_t>(block)] = std::move(distinct);
  });
  for (std::size_t way = 1; way < parts.size(); way *= 2) {
    for (std::size_t i = 0; i + way < parts.size(); i += 2 * way) {
      Buffer<Key> both;
      both.reserve(parts[i].size() + parts[i + way].size());
      std::ranges::set_union(parts[i], parts[i + way], std::back_inserter(both));
      parts[i] = std::move(both);
    }
  }
  return std::move(parts.front());
}

Slab joined_by_name(Slab slab, const Names& later) {
  const NewPieces pieces = new_pieces_of(slab, later);
  const std::vector<Block> old_blocks = slab.blocks;
  join_spans(slab, DeviceArray<Id>::copy_of(pieces.numbers).data());
  slab.pieces = std::ssize(pieces.names);
  slab.values = DeviceArray<std::uint64_t>::copy_of(pieces.names);
  slab.blocks = old_blocks;
  Index begun = 0;
  for (Block& block : slab.blocks) {
    const Range old = std::exchange(block.pieces, {begun, begun});
    for (const Id number : std::span(pieces.numbers).subspan(old.begin, old.size())) {
      begun = std::max<Index>(begun, number + 1);
    }
    block.pieces.end = begun;
  }
  return slab;
}

Slab renamed(Slab slab, const Names& later, Connectivity connectivity) {
  NewPieces pieces = new_pieces_of(slab, later);
  PieceLabels labels;
  for (const Id number : pieces.numbers) labels.listed.push_back(number + 1);
  pieces.names.insert(pieces.names.begin(), 0);
  const Grid grid = slab.grid;
  const DeviceArray<Id> ids(grid.voxels());
  SlabPainter(slab, 0, labels, DataType::uint32).paint_resident(ids.data());
  slab = {};
  return label_regions(grid, ids.data(), connectivity,
                       DeviceArray<Key>::copy_of(pieces.names).data());
}

Slab copy_of(const Slab& slab) {
  Slab copy = unset_slab(slab.grid, slab.piece.size(), slab.pieces);
  copy.blocks = slab.blocks;
  std::vector<void*> places;
  for_each_array(copy, [&](void* data, Index /*count*/) { places.push_back(data); });
  auto to = places.begin();
  for_each_array(slab, [&]<class T>(const T* data, Index count) {
    copy_on_device(*to++, data, bytes_of<T>(count));
  });
  return copy;
}

Bytes packed(const Slab& slab, const Names& names) {
  ByteWriter writer;
  writer.put(slab.grid);
  writer.put(slab.piece.size());
  writer.put(slab.pieces);
  writer.put_array(slab.blocks);
  names.write(writer);
  const Bytes head = writer.take();
  // The arrays come last, so that all threads can copy them.
  std::size_t size = head.size();
  for_each_array(slab,
                 [&]<class T>(const T* /*data*/, Index count) { size += bytes_of<T>(count); });
  Bytes bytes(size);
  std::byte* to = std::ranges::copy(head, bytes.data()).out;
  for_each_array(slab, [&]<class T>(const T* data, Index count) {
    copy_to_host(std::exchange(to, to + bytes_of<T>(count)), data, bytes_of<T>(count));
  });
  return bytes;
}

std::pair<Slab, Names> unpacked(ByteSpan bytes) {
  ByteReader reader(bytes);
  const auto grid = reader.get<Grid>();
  const auto spans = reader.get<Index>();
  Slab slab = unset_slab(grid, spans, reader.get<Index>());
  reader.get_array(slab.blocks);
  const std::byte* from = bytes.data() + bytes.size();
  for_each_array(slab, [&]<class T>(T* /*data*/, Index count) { from -= bytes_of<T>(count); });
  for_each_array(slab, [&]<class T>(T* data, Index count) {
    copy_to_device(data, std::exchange(from, from + bytes_of<T>(count)), bytes_of<T>(count));
  });
  // A checkpoint may come from the other kind of machine.
  if (!work_in_blocks()) slab.blocks.clear();
  if (work_in_blocks() && slab.blocks.empty())
    slab.blocks = {{{0, grid.words()}, {0, slab.pieces}}};
  return {std::move(slab), Names::read(reader)};
}

}  // namespace voxspan::split
