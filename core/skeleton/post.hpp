#pragma once

// Voxels lie with the ranks that hold their planes, and an object's rows of the tables with the
// rank that owns it. These carry things from the ones to the others.

#include <numeric>

#include "core/objects/selection.hpp"
#include "core/ranks/delivery.hpp"
#include "core/skeleton/point.hpp"

namespace voxspan::skeleton {

/// Throws InputError if a list is too long for an Id to number.
void require_ids_for(std::size_t count);

/// 0, 1, 2 and so on.
Buffer<Id> in_given_order(std::size_t count);

/// Sorts `items` stably by key_of(item), which is below `keys`. Returns where each key begins, and
/// then the end.
template <class KeyOf>
Buffer<Index> sort_by_key(Buffer<Id>& items, Index keys, const KeyOf& key_of) {
  Buffer<Index> starts(static_cast<std::size_t>(keys) + 2, 0);
  for (const Id item : items) ++starts[key_of(item) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Id> sorted(items.size());
  for (const Id item : items) sorted[starts[key_of(item) + 1]++] = item;
  items = std::move(sorted);
  starts.pop_back();
  return starts;
}

/// Finds the rank whose keys begin at or before one.
struct Holders {
  std::vector<Index> first_keys;

  static Holders of_objects(const Selection& kept) { return {kept.first_numbers()}; }
  static Holders of_planes(const RankContext& context);

  [[nodiscard]] Index operator()(Index key) const {
    return std::ranges::upper_bound(first_keys, key) - first_keys.begin() - 1;
  }
};

/// A Delivery of items that lie in any order. Those of one sender keep theirs.
class Post {
 public:
  /// Item i goes to rank_of(i).
  template <class RankOf>
  Post(Ranks& ranks, std::size_t count, const RankOf& rank_of) {
    if (ranks.size() == 1) return;
    order_ = in_given_order(count);
    const Buffer<Index> cuts = sort_by_key(order_, ranks.size(), rank_of);
    delivery_.emplace(ranks, std::vector(cuts.begin(), cuts.end()));
  }

  template <class T>
  [[nodiscard]] Buffer<T> send(Buffer<T> items) const {
    if (!delivery_) return items;
    Buffer<T> sorted(items.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) sorted[i] = items[order_[i]];
    items = Buffer<T>();
    return delivery_->send(sorted);
  }

  template <class T>
  [[nodiscard]] Buffer<T> answer(Buffer<T> answers) const {
    if (!delivery_) return answers;
    const Buffer<T> sorted = delivery_->answer(answers);
    answers = Buffer<T>(sorted.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) answers[order_[i]] = sorted[i];
    return answers;
  }

 private:
  Buffer<Id> order_;
  std::optional<Delivery> delivery_;
};

/// For items that have their object's `number`.
template <class T>
Post post_to_objects(Ranks& ranks, const Selection& kept, const Buffer<T>& items) {
  const Holders owners = Holders::of_objects(kept);
  return {ranks, items.size(), [&](Id i) { return owners(items[i].number); }};
}

/// Collective. Takes raster indices, and returns those in this rank's planes, ascending and each
/// once.
Buffer<Index> to_their_planes(RankContext& context, Buffer<Index> voxels);

/// Those of the ascending `voxels` that lie in these planes, numbered from their first voxel.
DeviceArray<Index> voxels_within(const Buffer<Index>& voxels, const Shape& shape, Range planes);

}  // namespace voxspan::skeleton
