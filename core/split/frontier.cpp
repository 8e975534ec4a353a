// A frontier stays as small as its two outer faces. Settling leaves only the saddles that may yet
// decide something, and pruning only the basins at those, and the open ones. Stacking two frontiers
// closes the regions at the seam between them, which then decide as they would within a slab.

#include "core/split/frontier.hpp"

#include <algorithm>

#include "core/exec/atomics.hpp"
#include "core/exec/host_loop.hpp"
#include "core/support/check.hpp"

namespace voxspan::split {
namespace {

template <class Self, class Visit>
void for_each_list(Self& frontier, const Visit& visit) {
  visit(frontier.keys);
  visit(frontier.roots);
  visit(frontier.heights);
  visit(frontier.states);
  visit(frontier.saddles);
}

void add_saddles(const Buffer<Saddle>& saddles, const Buffer<Id>& new_ids, Frontier& to) {
  const std::size_t before = to.saddles.size();
  to.saddles.resize(before + saddles.size());
  for_each_on_host("voxspan::split::add_saddles", std::ssize(saddles), fewest_items, [&](Index i) {
    const Saddle saddle = saddles[i];
    to.saddles[before + i] =
        Saddle::between(new_ids[saddle.first()], new_ids[saddle.second()], saddle.height);
  });
}

Frontier undecided_part(const Frontier& all) {
  Buffer<Id> new_ids(all.keys.size(), 0);
  if (new_ids.empty()) return {};
  new_ids[0] = 1;
  for_each_on_host("voxspan::split::mark_undecided", std::ssize(all.saddles), fewest_items,
                   [&](Index i) {
                     for (const Id basin : {all.saddles[i].first(), all.saddles[i].second()}) {
                       for (const Id kept : {basin, all.roots[basin]}) {
                         if ((all.states[kept] & open) == 0) store_shared(&new_ids[kept], Id{1});
                       }
                     }
                   });
  Buffer<Id> old_ids(all.keys.size());
  Id count = 0;
  for (Id basin = 0; basin < all.keys.size(); ++basin) {
    old_ids[count] = basin;
    count += std::exchange(new_ids[basin], count) | ((all.states[basin] & open) != 0 ? 1U : 0U);
  }
  Frontier part{
      Buffer<Key>(count), Buffer<Id>(count), Buffer<Height>(count), Buffer<State>(count), {}};
  for_each_on_host("voxspan::split::keep_undecided", static_cast<Index>(count), fewest_items,
                   [&](Index i) {
                     const Id basin = old_ids[i];
                     part.keys[i] = all.keys[basin];
                     part.roots[i] = new_ids[all.roots[basin]];
                     part.heights[i] = all.heights[basin];
                     part.states[i] = all.states[basin];
                   });
  add_saddles(all.saddles, new_ids, part);
  return part;
}

constexpr Index searches_at_once = 32;

/// Bisects for all in step and without a branch, so that their loads overlap.
void follow_some(std::span<Key> names, const Names& later) {
  const Key* const keys = later.keys.data();
  std::array<std::size_t, searches_at_once> places{};
  for (std::size_t left = later.keys.size(); left > 1; left -= left / 2) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      places[i] += left / 2 & all_bits_if(keys[places[i] + left / 2] <= names[i]);
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (keys[places[i]] == names[i]) names[i] = later.names[places[i]];
  }
}

}  // namespace

void Names::follow(const Names& later) {
  if (later.keys.empty()) return;
  const Index blocks = block_count(std::ssize(names), fewest_items);
  for_each_block("voxspan::split::follow_names", blocks, [&](Index block) {
    const Range own = even_share(std::ssize(names), blocks, block);
    for (Index first = own.begin; first < own.end; first += searches_at_once) {
      follow_some(std::span(names).subspan(first, std::min(searches_at_once, own.end - first)),
                  later);
    }
  });
}

void Names::write(ByteWriter& writer) const {
  writer.put_array(keys);
  writer.put_array(names);
}

Names Names::read(ByteReader& reader) {
  Names names;
  reader.get_array(names.keys);
  reader.get_array(names.names);
  return names;
}

Names Frontier::prune(const NeckRule& rule) {
  Names all{keys, Buffer<Key>(keys.size())};
  for_each_on_host("voxspan::split::name_basins", std::ssize(keys), fewest_items, [&](Index i) {
    all.names[i] = rule.name_of(keys[roots[i]], heights[roots[i]]);
  });
  *this = undecided_part(*this);
  return all;
}

Names Frontier::settle(const NeckRule& rule) {
  Regions regions{DeviceArray<Id>::copy_of(roots), DeviceArray<Height>::copy_of(heights),
                  DeviceArray<State>::copy_of(states)};
  auto found = DeviceArray<Saddle>::copy_of(saddles);
  const Index left = split::settle(regions, found, rule);
  saddles = download(found.data(), left);
  roots = download(regions.roots);
  heights = download(regions.heights);
  states = download(regions.states);
  return prune(rule);
}

void Frontier::stack(const Frontier& above) {
  // The keys of both, merged without a branch, and where those of each side have gone.
  Frontier both;
  both.keys.resize(keys.size() + above.keys.size());
  Buffer<Id> lower_ids(keys.size() + 1);
  Buffer<Id> upper_ids(above.keys.size() + 1);
  Id count = 0;
  for (std::size_t i = 0, j = 0; i < keys.size() || j < above.keys.size(); ++count) {
    const Key lower = i < keys.size() ? keys[i] : INT64_MAX;
    const Key upper = j < above.keys.size() ? above.keys[j] : INT64_MAX;
    both.keys[count] = std::min(lower, upper);
    lower_ids[i] = upper_ids[j] = count;
    i += static_cast<std::size_t>(lower <= upper);
    j += static_cast<std::size_t>(upper <= lower);
  }
  both.keys.resize(count);
  both.roots.resize(count);
  both.heights.assign(count, 0);
  both.states.assign(count, 0);
  both.saddles.reserve(saddles.size() + above.saddles.size());
  // A basin that both sides have is open in both, and so its own root.
  const auto add = [&](const Frontier& side, const Buffer<Id>& new_ids, State still) {
    for_each_on_host(
        "voxspan::split::stack", std::ssize(side.keys), fewest_items, [&](Index basin) {
          VOXSPAN_ASSERT((side.states[basin] & open) == 0 || side.roots[basin] == basin);
          const Id id = new_ids[basin];
          both.roots[id] = new_ids[side.roots[basin]];
          both.heights[id] = std::max(both.heights[id], side.heights[basin]);
          both.states[id] |= static_cast<State>(side.states[basin] & still);
        });
    add_saddles(side.saddles, new_ids, both);
  };
  add(*this, lower_ids, open_below | persistent);
  add(above, upper_ids, open_above | persistent);
  *this = std::move(both);
}

void Frontier::write(ByteWriter& writer) const {
  for_each_list(*this, [&](const auto& array) { writer.put_array(array); });
}

Frontier Frontier::read(ByteReader& reader) {
  Frontier frontier;
  for_each_list(frontier, [&](auto& array) { reader.get_array(array); });
  return frontier;
}

Names settle_over_ranks(RankContext& context, Frontier own, const NeckRule& rule) {
  struct Level : TreeLevel {
    Names names;
  };
  const auto send = [&]<class T>(const T& what, int to, int from) {
    ByteWriter writer;
    if (to != Ranks::nobody) what.write(writer);
    const Bytes bytes = writer.take();
    context.merge_bytes += std::ssize(bytes);
    const Bytes received = context.ranks.exchange(bytes, to, from);
    ByteReader reader(received);
    return from == Ranks::nobody ? T{} : T::read(reader);
  };
  std::vector<Level> levels;
  for (const TreeLevel& place : tree_levels(context.members, context.ranks.rank())) {
    Level& level = levels.emplace_back(Level{place, {}});
    const Frontier above = send(own, level.parent, level.child);
    if (level.child == Ranks::nobody) continue;
    own.stack(above);
    level.names = own.settle(rule);
  }
  Names names;
  if (context.ranks.rank() == context.members.front() && context.frame.periodic[0]) {
    for (State& state : own.states) state &= persistent;
    names = own.settle(rule);
  }
  for (; !levels.empty(); levels.pop_back()) {
    Level& level = levels.back();
    if (level.child != Ranks::nobody) {
      level.names.follow(names);
      names = std::move(level.names);
    }
    Names received = send(names, level.child, level.parent);
    if (level.parent != Ranks::nobody) names = std::move(received);
  }
  return names;
}

}  // namespace voxspan::split
