#pragma once

#include <concepts>
#include <type_traits>

#include "core/support/float_bits.hpp"

namespace voxspan::transport {

template <class T, int n>
struct LanesOf {
  using Type = T[n];
};

#if !defined(__CUDACC__) && !defined(__HIPCC__) && !defined(SYCL_LANGUAGE_VERSION)
/// With the same layout. A CPU's compiler would take an array apart wherever one lane is used
/// alone.
template <>
struct LanesOf<float, 4> {
  using Type = float __attribute__((vector_size(16)));
};
#endif

/// A node's value in each of n problems that share a graph. Solved side by side, they share its
/// indices, launches and messages too, and four make one vector instruction or load.
template <int n, class Real = float>
struct alignas(n * sizeof(float)) Floats {
  typename LanesOf<Real, n>::Type at;

  Floats() = default;
  template <std::same_as<Real>... Each>
  requires(sizeof...(Each) == n) VOXSPAN_INLINE Floats(Each... each) : at{each...} {}

  /// Of change(a's lane, b's) for each.
  template <class Change>
  static VOXSPAN_INLINE Floats each_lane(Floats a, const Floats& b, const Change& change) {
    if constexpr (std::is_array_v<decltype(at)>) {
      VOXSPAN_UNROLL
      for (int lane = 0; lane < n; ++lane) a.at[lane] = change(a.at[lane], b.at[lane]);
    } else {
      a.at = change(a.at, b.at);
    }
    return a;
  }

  friend VOXSPAN_INLINE Floats operator+(const Floats& a, const Floats& b) {
    return each_lane(a, b, [](auto x, auto y) { return x + y; });
  }
  friend VOXSPAN_INLINE Floats operator-(const Floats& a, const Floats& b) {
    return each_lane(a, b, [](auto x, auto y) { return x - y; });
  }
  friend VOXSPAN_INLINE Floats operator*(const Floats& a, const Floats& b) {
    return each_lane(a, b, [](auto x, auto y) { return x * y; });
  }
  friend VOXSPAN_INLINE Floats operator*(Real factor, const Floats& a) {
    return each_lane(a, a, [factor](auto x, auto /*same*/) { return factor * x; });
  }
  /// 0 where `a` is.
  friend VOXSPAN_INLINE Floats operator/(Real dividend, const Floats& a) {
    return each_lane(a, a, [dividend](auto x, auto /*same*/) { return x != 0 ? dividend / x : x; });
  }
  friend VOXSPAN_INLINE Floats largest(const Floats& a, const Floats& b) {
    return each_lane(a, b, [](auto x, auto y) { return x > y ? x : y; });
  }
  VOXSPAN_INLINE Floats& operator+=(const Floats& other) { return *this = *this + other; }

  [[nodiscard]] VOXSPAN_INLINE Real sum() const {
    Real all = at[0];
    VOXSPAN_UNROLL
    for (int lane = 1; lane < n; ++lane) all += at[lane];
    return all;
  }

  friend VOXSPAN_INLINE double dot(const Floats& a, const Floats& b) { return (a * b).sum(); }
};

/// 1 or 0. A cast would become a branch, which no CPU can foresee in a porous sample.
VOXSPAN_INLINE float one_if(bool condition) {
  return same_bits<float>(0x3F800000U & -std::uint32_t{condition});
}

/// The upper halves of floats, which have their range and 8 bits of precision. That does for a
/// preconditioner's coefficients, whose bytes take much of its time.
template <int n>
struct alignas(n * sizeof(std::uint16_t)) Halves {
  std::uint16_t at[n];

  /// The nearest.
  static VOXSPAN_INLINE Halves of(const Floats<n>& values) {
    Halves made;
    VOXSPAN_UNROLL
    for (int lane = 0; lane < n; ++lane) {
      const auto bits = same_bits<std::uint32_t, float>(values.at[lane]);
      made.at[lane] = static_cast<std::uint16_t>((bits + 0x8000U) >> 16U);
    }
    return made;
  }

  [[nodiscard]] VOXSPAN_INLINE Floats<n> widened() const {
    if constexpr (n == 1) {
      return {widened(0)};
    } else {
      return {widened(0), widened(1), widened(2), widened(3)};
    }
  }

  [[nodiscard]] VOXSPAN_INLINE float widened(int lane) const {
    return same_bits<float>(std::uint32_t{at[lane]} << 16U);
  }
};

}  // namespace voxspan::transport
