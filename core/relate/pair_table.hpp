#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <queue>

#include "core/measure/cells.hpp"
#include "core/measure/fold.hpp"
#include "core/model/result_sink.hpp"
#include "core/ranks/delivery.hpp"
#include "core/relate/counts.hpp"
#include "core/relate/varint.hpp"
#include "core/volume/context.hpp"

namespace voxspan::relate {

/// Rows of `Keyed` counts, each key once and ascending. Once they have been shared out, a row lies
/// on the rank that has its key's first part.
///
/// Rows come as sorted runs, which are merged whenever the later ones reach a third of the first.
/// They wait packed, at some 20 bytes each: most counts are small, and in a lattice three of four
/// pairs meet only at an edge or a corner, which is known only at the end. A GPU mostly gives a
/// single run, which is spared that.
template <class Row>
class PairTable {
 public:
  void add(Buffer<Row> more) {
    if (!std::ranges::is_sorted(more, before)) std::ranges::sort(more, before);
    if (only_run_.empty() && runs_.front().empty() &&
        std::ranges::adjacent_find(more, {}, &Row::key) == more.end()) {
      only_run_ = std::move(more);
      return;
    }
    add_packed(std::exchange(only_run_, {}));
    add_packed(more);
    if (3 * waiting_ > runs_.front().size()) merge_runs();
  }

  /// Collective. See Delivery::by_key.
  void share_out(Ranks& ranks, std::span<const Index> first_keys) {
    if (ranks.size() == 1) return;
    Bytes rows = std::exchange(merge_runs(), {});
    std::vector<Index> cuts{0};
    for (Cursor at(rows); at.is_valid; at.advance()) {
      while (cuts.size() < first_keys.size() && at.row.key[0] >= first_keys[cuts.size()]) {
        cuts.push_back(at.begin - rows.data());
      }
    }
    cuts.resize(static_cast<std::size_t>(ranks.size()) + 1, std::ssize(rows));
    rows = Delivery(ranks, std::move(cuts)).send(rows);

    const std::byte* begin = rows.data();
    for (Cursor at(rows); at.is_valid;) {
      const Row last = at.row;
      at.advance();
      if (at.is_valid && before(last, at.row)) continue;
      runs_.emplace_back(std::exchange(begin, at.begin), at.begin);
    }
    waiting_ = rows.size();
  }

  /// Collective. The same, about evenly.
  void share_out(RankContext& context) {
    if (context.ranks.size() == 1) return;
    Buffer<Index> keys;
    for (Cursor at(merge_runs()); at.is_valid; at.advance()) keys.push_back(at.row.key[0]);
    share_out(context.ranks, share_out_keys(context.ranks, context.members, std::ssize(keys),
                                            [&](Index row) { return keys[row]; }));
  }

  Buffer<Row> take(bool (*wanted)(const Row&) = [](const Row& /*any*/) { return true; }) {
    if (!only_run_.empty()) {
      std::erase_if(only_run_, std::not_fn(wanted));
      return std::exchange(only_run_, {});
    }
    const Bytes packed = std::exchange(merge_runs(), {});
    std::size_t count = 0;
    for (Cursor at(packed); at.is_valid; at.advance()) count += wanted(at.row) ? 1 : 0;
    Buffer<Row> rows;
    rows.reserve(count);
    for (Cursor at(packed); at.is_valid; at.advance()) {
      if (wanted(at.row)) rows.push_back(at.row);
    }
    return rows;
  }

 private:
  static constexpr std::size_t most_row_bytes = sizeof(Row) / sizeof(Index) * most_varint_bytes;

  static bool before(const Row& a, const Row& b) { return a.key < b.key; }

  static std::byte* pack(const Row& row, std::byte* to) {
    for (const Index part : row.key) to = put_varint(part, to);
    for (const Index count : row.counts.at) to = put_varint(count, to);
    return to;
  }

  struct Cursor {
    explicit Cursor(ByteSpan run) : next(run.data()), end(run.data() + run.size()) { advance(); }

    void advance() {
      begin = next;
      is_valid = next != end;
      if (!is_valid) return;
      for (Index& part : row.key) part = get_varint(next);
      for (Index& count : row.counts.at) count = get_varint(next);
    }

    Row row{};
    bool is_valid = false;
    const std::byte* begin = nullptr;
    const std::byte* next;
    const std::byte* end;
  };

  void add_packed(const Buffer<Row>& rows) {
    if (rows.empty()) return;
    std::size_t bytes = 0;
    std::byte trial[most_row_bytes];
    for (const Row& row : rows) bytes += static_cast<std::size_t>(pack(row, trial) - trial);
    std::byte* end = runs_.emplace_back(bytes).data();
    for (const Row& row : rows) end = pack(row, end);
    waiting_ += bytes;
  }

  Bytes& merge_runs() {
    add_packed(std::exchange(only_run_, {}));
    if (waiting_ == 0) return runs_.front();
    std::vector<Cursor> cursors(runs_.begin(), runs_.end());
    const auto later = [](const Cursor* a, const Cursor* b) { return before(b->row, a->row); };
    std::priority_queue<Cursor*, std::vector<Cursor*>, decltype(later)> heap;
    for (Cursor& cursor : cursors) {
      if (cursor.is_valid) heap.push(&cursor);
    }
    // Two rows never pack into more than they did apart.
    Bytes merged(runs_.front().size() + std::exchange(waiting_, 0));
    std::byte* end = merged.data();
    Row sum{heap.top()->row.key, {}};
    while (!heap.empty()) {
      Cursor& at = *heap.top();
      heap.pop();
      for (; at.is_valid && (heap.empty() || !later(&at, heap.top())); at.advance()) {
        if (at.row.key == sum.key) {
          fold(sum.counts, at.row.counts, Plainly{});
        } else {
          end = pack(std::exchange(sum, at.row), end);
        }
      }
      if (at.is_valid) heap.push(&at);
    }
    merged.resize(static_cast<std::size_t>(pack(sum, end) - merged.data()));
    runs_.resize(1);
    return runs_.front() = std::move(merged);
  }

  Buffer<Row> only_run_;
  /// Only in the first is each key sure to occur once.
  std::vector<Bytes> runs_{1};
  /// The bytes of the others.
  std::size_t waiting_ = 0;
};

/// Collective. A table of the result, whose rows write(row, cells) makes from this rank's.
template <class Row, class Write>
FurtherTable table_of(Ranks& ranks, std::string path, std::vector<ColumnInfo> columns,
                      Buffer<Row> own, const Write& write) {
  std::vector<Range> rank_rows = rank_ranges(ranks, std::ssize(own));
  const Index first = rank_rows[static_cast<std::size_t>(ranks.rank())].begin;
  const auto all = std::make_shared<const Buffer<Row>>(std::move(own));
  return {std::move(path), std::move(columns), std::move(rank_rows),
          [all, first, write](Range rows, std::span<void* const> cells) {
            for (Index row = rows.begin; row < rows.end; ++row) {
              write((*all)[row - first], Cells(cells.data(), row - rows.begin));
            }
          }};
}

}  // namespace voxspan::relate
