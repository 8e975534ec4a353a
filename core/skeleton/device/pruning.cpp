// Spare points go, then all short twigs, and so on until nothing changes. Each step judges all
// points from the state before it, so the result does not depend on who holds them.

#include "core/skeleton/pruning.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/skeleton/chains.hpp"

namespace voxspan::skeleton {
namespace pruning {

constexpr auto label = "voxspan::skeleton::prune";

enum Standing : std::uint8_t { has_changed, is_needed, is_spare };

/// The values of Cloud::is_gone. An anchor that leaves has `to_an_heir` plus that one's direction.
enum Fate : std::uint8_t { stays, leaves, has_left, to_an_heir };

struct State {
  Web web;
  Around* around;
  std::uint8_t* is_anchor;
  std::uint8_t* fates;
  std::uint8_t* standings;

  /// An anchor may go only if a neighbour on the same parts of the border takes over.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int fate_if_spare(Index point) const {
    if (is_anchor[point] == 0) return leaves;
    int fate = stays;
    web.for_each_neighbour(point, around[point], [&](Id other, int direction) {
      if (fate == stays && (web.points[point].borders & ~web.points[other].borders) == 0)
        fate = to_an_heir + direction;
    });
    return fate;
  }
};

struct Judge {
  State state;
  const std::uint8_t* face_joins;
  std::uint8_t* has_spare;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    if (state.standings[point] == is_needed) return;
    Around ways = state.fates[point] == stays ? state.around[point] : 0;
    state.web.for_each_neighbour(point, ways, [&](Id other, int direction) {
      if (state.fates[other] != stays) ways &= ~towards(direction);
    });
    state.around[point] = ways;
    const bool can_go = count_bits(ways) > 1 && touching(ways, face_joins).is_simple() &&
                        state.fate_if_spare(point) != stays;
    state.standings[point] = can_go ? is_spare : is_needed;
    if (can_go) store_shared(has_spare, std::uint8_t{1});
  }
};

/// Of spare points that touch, the shallowest goes first.
struct Dismiss {
  State state;

  /// By parity before place, or a flat sheet would go one row at a time.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_before(Index first, Index second) const {
    const Point& a = state.web.points[first];
    const Point& b = state.web.points[second];
    if (a.square != b.square) return a.square < b.square;
    const auto parity = [](const Voxel& at) { return at[0] % 2 * 4 + at[1] % 2 * 2 + at[2] % 2; };
    if (parity(a.at) != parity(b.at)) return parity(a.at) < parity(b.at);
    return state.web.index_of(first) < state.web.index_of(second);
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    if (state.standings[point] != is_spare) return;
    bool waits = false;
    state.web.for_each_neighbour(point, state.around[point], [&](Id other, int /*direction*/) {
      waits |= state.standings[other] == is_spare && is_before(other, point);
    });
    if (!waits) state.fates[point] = static_cast<std::uint8_t>(state.fate_if_spare(point));
  }
};

/// For ghosts too.
struct Leave {
  State state;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    const int fate = state.fates[point];
    if (fate == stays || fate == has_left) return;
    state.fates[point] = has_left;
    store_shared(state.standings + point, std::uint8_t{has_changed});
    state.web.for_each_neighbour(point, state.around[point], [&](Id other, int direction) {
      store_shared(state.standings + other, std::uint8_t{has_changed});
      if (fate == to_an_heir + direction) store_shared(state.is_anchor + other, std::uint8_t{1});
    });
  }
};

struct MarkFreeEnds {
  const Around* around;
  const std::uint8_t* is_anchor;
  std::uint8_t* marks;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    marks[point] =
        static_cast<std::uint8_t>(int{count_bits(around[point]) == 1} & int{is_anchor[point] == 0});
  }
};

/// Each runs from a free end to the next junction, anchor or end.
struct Twigs {
  Ruler ruler;
  const Chain* chains;
  const Step* steps;
  Erasure* erasures;
};

struct CutIfShort {
  Twigs twigs;
  double prune;
  Vector* room;
  std::uint8_t* has_cut;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_short(const Chain& chain) const {
    const Ruler& ruler = twigs.ruler;
    const Chain::End& fork = chain.ends[1];
    if (fork.links == 1) return false;
    if (fork.widest_square == infinite_square) return true;
    const Step* const steps = twigs.steps + chain.steps.begin;
    // It runs on to the surface, which lies half an edge before the background's centres.
    const double to_tip = ruler.radius(steps[0].square) - ruler.metric.edge / 2;
    const double longest = 2 * prune * ruler.radius(fork.widest_square) - to_tip;
    if (norm(ruler.between(steps[0].at, fork.at)) > longest) return false;
    Line line(ruler, steps, chain.steps.size(), room + Line::room_for_a_step * chain.steps.begin);
    line.smooth();
    return line.length() <= longest;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const bool goes = is_short(twigs.chains[i]);
    twigs.erasures[i] = {goes ? twigs.chains[i].steps.size() - 1 : 0};
    if (goes) store_shared(has_cut, std::uint8_t{1});
  }
};

/// Within a round tip, a line may turn any way. So it stops at the last ball that holds its end's.
struct CutWithinTip {
  Twigs twigs;
  Shape shape;

  /// The steps from `end` on are `stride` apart.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index within_tip(const Step* end, Index stride,
                                                        Index count) const {
    const Ruler& ruler = twigs.ruler;
    const double own = ruler.radius(end->square);
    for (Index i = count - 2; i > 0; --i) {
      const Step& step = end[i * stride];
      if (step.square <= end->square) continue;
      const double reach = ruler.radius(step.square) + ruler.longest_edge();
      if (norm(ruler.between(end->at, step.at)) + own <= reach) return i;
    }
    return 0;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Chain& chain = twigs.chains[i];
    const Index count = chain.steps.size();
    Index cut = within_tip(twigs.steps + chain.steps.begin, 1, count);
    // Both ends of a lone line may reach for the same points. The earlier gets them.
    if (chain.ends[1].links == 1 && !chain.ends[1].is_anchor &&
        raster_index(shape, chain.ends[1].at) < raster_index(shape, chain.ends[0].at)) {
      const Index left = count - 2 - within_tip(twigs.steps + chain.steps.end - 1, -1, count);
      cut = left < cut ? left : cut;
    }
    twigs.erasures[i] = {cut};
  }
};

class Pruner {
 public:
  explicit Pruner(const Cloud& cloud)
      : cloud_(cloud),
        standings_(cloud.no_marks()),
        state_{cloud.web(), cloud.around.data(), cloud.is_anchor.data(), cloud.is_gone.data(),
               standings_.data()} {}

  void run(double prune) {
    thin();
    Chains twigs = from_free_ends();
    for (; prune > 0 && cut_short(twigs, prune); twigs = from_free_ends()) {
      twigs = {};
      leave();
      thin();
    }
    const DeviceArray<Erasure> erasures(twigs.chains.size());
    for_each(label, erasures.size(),
             CutWithinTip{view_of(twigs, erasures), state_.web.domain.shape}, fewest_chains);
    erase(cloud_, twigs, erasures.data());
    leave();
    judge();
  }

 private:
  void judge() {
    for_each(label, cloud_.own(), Judge{state_, face_joins_.data(), flag_.data()}, fewest_points);
  }

  void leave() {
    cloud_.share(cloud_.is_gone);
    for_each(label, cloud_.with_ghosts(), Leave{state_}, fewest_points);
  }

  void thin() {
    for (judge(); cloud_.is_raised(flag_); judge()) {
      cloud_.share(standings_);
      for_each(label, cloud_.own(), Dismiss{state_}, fewest_points);
      leave();
    }
  }

  [[nodiscard]] Chains from_free_ends() const {
    const DeviceArray<std::uint8_t> marks(cloud_.own());
    for_each(label, marks.size(), MarkFreeEnds{state_.around, state_.is_anchor, marks.data()},
             fewest_points);
    return trace(cloud_, {Walk::to_a_stop, state_.around, state_.is_anchor}, marks.data(),
                 state_.around);
  }

  [[nodiscard]] Twigs view_of(const Chains& twigs, const DeviceArray<Erasure>& erasures) const {
    return {state_.web.ruler, twigs.chains.data(), twigs.steps.data(), erasures.data()};
  }

  /// All at once, so that a fork at a tip leaves no bend. Returns whether any rank had one.
  bool cut_short(const Chains& twigs, double prune) {
    const DeviceArray<Erasure> erasures(twigs.chains.size());
    const DeviceArray<Vector> room(Line::room_for_a_step * twigs.steps.size());
    for_each(label, erasures.size(),
             CutIfShort{view_of(twigs, erasures), prune, room.data(), flag_.data()}, fewest_chains);
    if (!cloud_.is_raised(flag_)) return false;
    erase(cloud_, twigs, erasures.data());
    return true;
  }

  const Cloud& cloud_;
  DeviceArray<std::uint8_t> standings_;
  State state_;
  DeviceArray<std::uint8_t> face_joins_ = DeviceArray<std::uint8_t>::copy_of(face_joins());
  DeviceArray<std::uint8_t> flag_ = DeviceArray<std::uint8_t>::zeros(1);
};

}  // namespace pruning

void prune_twigs(const Cloud& cloud, double prune) { pruning::Pruner(cloud).run(prune); }

}  // namespace voxspan::skeleton
