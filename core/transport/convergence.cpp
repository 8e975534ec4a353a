#include "core/transport/convergence.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/support/text.hpp"

namespace voxspan::transport {

double energy_left(std::span<const double> losses, double least_rate) {
  constexpr std::size_t window = 4;
  if (losses.back() == 0) return 0;
  if (losses.size() < window) return HUGE_VAL;
  // The rest of a geometric series, at the slowest of the recent rates.
  double rate = std::clamp(losses.back() / losses.last(2).front(), least_rate, 0.5);
  for (const std::size_t back : {window - 1, 2 * window, 4 * window}) {
    if (back >= losses.size()) break;
    const double fall = losses.back() / losses[losses.size() - 1 - back];
    rate = std::clamp(std::pow(fall, 1 / static_cast<double>(back)), rate, 0.999);
  }
  double next = 0;
  for (const double loss : losses.last(2)) next = rate * std::max(next, loss);
  return next / (1 - rate);
}

void Goal::go_on(Index iterations, double error, double estimate) {
  progress(iterations, error);
  least_ = std::min(least_, estimate);
  bool gives_up = std::isnan(estimate) || iterations >= most_iterations;
  if (iterations >= next_review_) {
    gives_up |= !(least_ < least_before_ / 2) && iterations > first_review;
    least_before_ = least_;
    next_review_ *= 2;
  }
  if (!gives_up) return;
  throw std::runtime_error(stage + " did not converge: after " + counted(iterations, "iteration") +
                           " its error is about " + number_text(error, 2) +
                           ", and no longer falls. " + advice);
}

}  // namespace voxspan::transport
