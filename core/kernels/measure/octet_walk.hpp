#pragma once

#include <algorithm>
#include <memory>

#include "core/kernels/blocks.hpp"
#include "core/kernels/measure/octet.hpp"
#include "core/kernels/measure/patch_walk.hpp"

namespace voxspan {

/// The terms of the piece that fills most words nearby. They stay in vectors until it changes.
template <class Eights>
class ResidentTerms;

template <int summed, int raised>
class ResidentTerms<Terms<simd::Eight, summed, raised>> {
 public:
  using Eights = Terms<simd::Eight, summed, raised>;
  using Single = Terms<Index, summed, raised>;

  static constexpr Id none = ~Id{0};

  explicit ResidentTerms(Id piece = none) : piece_(piece) {
    VOXSPAN_UNROLL
    for (int i = 0; i < Eights::size; ++i) terms_.at[i] = i < summed ? 0 : INT64_MIN;
  }

  [[nodiscard]] Id piece() const { return piece_; }

  void add(const Eights& more, simd::Choice chosen) {
    VOXSPAN_UNROLL
    for (int i = 0; i < Eights::size; ++i) {
      simd::Eight& own = terms_.at[i];
      own = i < summed ? own + more.at[i].only(chosen) : own.raised(more.at[i], chosen);
    }
  }

  [[nodiscard]] Single total() const {
    Single all;
    VOXSPAN_UNROLL
    for (int i = 0; i < Eights::size; ++i) {
      all.at[i] = i < summed ? terms_.at[i].sum() : terms_.at[i].highest();
    }
    return all;
  }

 private:
  Id piece_;
  Eights terms_;
};

/// For reduce_blocks. Where a measurement looks round, the patches at the border of the slab or of
/// the sample are left to `one_by_one`.
template <class Add>
struct OctetWalk {
  PatchWalk<Add> one_by_one;

  static constexpr bool looks_round = requires(Add add) { add.scene; };

  /// By value, each patch would need rows of its own.
  static bool suits([[maybe_unused]] const Add& add) {
    if constexpr (looks_at_alike<Add>) return add.scene.values == nullptr;
    return true;
  }

  template <class SumsOf>
  void operator()(Range words, const SumsOf& sums_of) const {
    const Grid& grid = one_by_one.spans.grid;
    const Index margin = looks_round ? grid.plane_words() + grid.row_words : 0;
    const Index begin = std::clamp(margin, words.begin, words.end);
    const Index end = std::clamp(grid.words() - margin, begin, words.end);
    if constexpr (looks_round) {
      for (const Range outer : {Range{words.begin, begin}, Range{end, words.end}}) {
        one_by_one(outer, sums_of);
      }
    }
    const std::unique_ptr<Octets> octets(new Octets);
    for (Index word = begin; word < end; word += Octets::most_words) {
      octets->list(one_by_one.spans, {word, std::min(word + Octets::most_words, end)});
      add_octets(*octets, sums_of);
    }
  }

 private:
  using Choice = simd::Choice;
  using Eight = simd::Eight;

  /// Fewer patches of one piece in an octet are added sooner one by one.
  static constexpr int fewest_to_reside = 4;

  static auto terms_of(const Add& add, const Octet& octet) {
    if constexpr (looks_at_alike<Add>) {
      return add.terms(octet, RowsRoundOctet(add.scene, add.scene.spans.bits, octet));
    } else {
      return add.terms(octet);
    }
  }

  static Choice at_border(const Scene& scene, const Octet& octet) {
    Choice found =
        Eight(0).at_least(octet.place.y) | octet.place.y.at_least(scene.spans.grid.height - 1);
    if (scene.sample != nullptr) {
      found |= (octet.mask & ~RowsRoundOctet(scene, scene.sample, octet).interior()).nonzero();
    }
    return found;
  }

  template <class SumsOf>
  __attribute__((noinline)) void add_at_border(const Octets& octets, std::size_t number,
                                               Choice chosen, const SumsOf& sums_of) const {
    const Spans& spans = one_by_one.spans;
    with_bit_instructions([&] {
      for (Word left = chosen; left != 0; left = without_lowest_bit(left)) {
        const std::size_t patch = 8 * number + static_cast<std::size_t>(lowest_bit(left));
        const Index word = octets.groups[octets.group_of[number]].first_word +
                           static_cast<Index>(octets.tags[patch] & 7U);
        add_patches(spans, Place::of(spans.grid, word), octets.masks[patch], one_by_one.add,
                    sums_of);
      }
    });
  }

  template <class SumsOf>
  VOXSPAN_TARGET_AVX512 __attribute__((flatten, noinline)) void add_octets(
      const Octets& octets, const SumsOf sums_of) const {
    const Add add = one_by_one.add;  // So that stores cannot alias its members.
    using Resident = ResidentTerms<decltype(terms_of(add, std::declval<Octet>()))>;
    Resident resident;
    const auto move_in = [&](Id piece) {
      if (resident.piece() != Resident::none) Add::add(sums_of(resident.piece()), resident.total());
      resident = Resident(piece);
    };
    for (std::size_t number = 0; number < octets.size; ++number) {
      const Octet octet = Octet::of(octets, number);
      Choice present = octet.mask.nonzero();
      if constexpr (looks_round) {
        if (const Choice outer = present & at_border(add.scene, octet); outer != 0) [[unlikely]] {
          add_at_border(octets, number, outer, sums_of);
          present ^= outer;
        }
      }
      const auto piece_at = [&](int i) {
        return static_cast<Id>(octets.tags[8 * number + static_cast<std::size_t>(i)] >>
                               Octets::piece_shift);
      };
      const Eight pieces = octet.tags >> Octets::piece_shift;
      Choice others = present & pieces.differs(resident.piece());
      if (others != 0 && (present & pieces.differs(piece_at(0))) == 0 &&
          count_bits(Word{present}) >= fewest_to_reside) {
        move_in(piece_at(0));
        others = 0;
      }
      const auto terms = terms_of(add, octet);
      resident.add(terms, present ^ others);
      if (others == 0) continue;
      alignas(64) Index each[Resident::Single::size][8];
      VOXSPAN_UNROLL
      for (int term = 0; term < Resident::Single::size; ++term) terms.at[term].store(each[term]);
      for (Word left = others; left != 0; left = without_lowest_bit(left)) {
        const int i = lowest_bit(left);
        typename Resident::Single own;
        VOXSPAN_UNROLL
        for (int term = 0; term < Resident::Single::size; ++term) own.at[term] = each[term][i];
        Add::add(sums_of(piece_at(i)), own);
      }
    }
    move_in(Resident::none);
  }
};

}  // namespace voxspan
