#pragma once

// When a solver has done, and when it gives up.

#include <cmath>
#include <functional>
#include <span>
#include <string>

#include "core/support/index.hpp"

namespace voxspan::transport {

/// Estimates how much energy is left to lose, from what each iteration has lost. The losses are not
/// trusted to go on falling faster than by `least_rate`.
double energy_left(std::span<const double> losses, double least_rate);

/// For one solve. A maze may take thousands of iterations, so what ends a solve early is not their
/// number, but an error that has not halved while they doubled.
class Goal {
 public:
  /// Of the result, relative.
  double tolerance = 0;
  /// For the error: "transport along z", and what to change.
  std::string stage{};
  std::string advice{};
  std::function<void(Index iterations, double error)> progress = [](Index, double) {};
  Index most_iterations = 1'000'000;

  /// After an iteration that left the relative `error` too large. `estimate` is any measure of the
  /// absolute one. Throws std::runtime_error to give up.
  void go_on(Index iterations, double error, double estimate);

 private:
  static constexpr Index first_review = 500;

  Index next_review_ = first_review;
  double least_ = HUGE_VAL;
  double least_before_ = HUGE_VAL;
};

}  // namespace voxspan::transport
