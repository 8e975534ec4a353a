#pragma once

#include "core/kernels/atomics.hpp"
#include "core/kernels/slab.hpp"

namespace voxspan {

/// Union-find over a slab's spans, in the array that ends up holding their pieces.
///
/// The larger id is hooked under the smaller, so a root is its piece's first span whatever the
/// order of the unions. An entry is marked for as long as it is a parent and not yet a piece.
struct Forest {
  static constexpr Id parent_mark = Id{1} << 31U;

  Id* entries;

  [[nodiscard]] VOXSPAN_INLINE Id parent(Id span) const {
    return load_shared(entries + span) ^ parent_mark;
  }

  VOXSPAN_INLINE void set_parent(Id span, Id to) const {
    store_shared(entries + span, to ^ parent_mark);
  }

  /// Halves the path on its way. That is safe among threads, since any ancestor is a valid parent.
  [[nodiscard]] VOXSPAN_INLINE Id root(Id span) const {
    for (Id next = parent(span);; next = parent(span)) {
      const Id after = parent(next);
      if (after == next) return next;
      set_parent(span, after);
      span = after;
    }
  }

  /// Makes a span's grandparent its parent, and returns that. This and the next are for trees that
  /// no other thread touches.
  VOXSPAN_INLINE Id lift(Id span) const {
    return (entries[span] = entries[entries[span] ^ parent_mark]) ^ parent_mark;
  }

  VOXSPAN_INLINE void unite_alone(Id a, Id b) const {
    const Id root_a = root(a);
    const Id root_b = root(b);
    const Id smaller = root_a < root_b ? root_a : root_b;
    set_parent(root_a ^ root_b ^ smaller, smaller);
  }

  VOXSPAN_INLINE void unite(Id a, Id b) const {
    for (a = root(a), b = root(b); a != b;) {
      const Id smaller = a < b ? a : b;
      const Id larger = a ^ b ^ smaller;
      const Id seen =
          compare_and_swap(entries + larger, larger ^ parent_mark, smaller ^ parent_mark) ^
          parent_mark;
      if (seen == larger) return;
      a = root(seen);
      b = smaller;
    }
  }
};

}  // namespace voxspan
