#include "app/signals.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <string_view>

#include "app/console.hpp"
#include "core/pipeline/runtime.hpp"
#include "io/output/staging.hpp"

namespace voxspan::app {
namespace {

constexpr std::array stop_signals{SIGTERM, SIGINT, SIGHUP, SIGXCPU};

/// mpirun follows SIGTERM with SIGKILL after a second, and rank 0 must have cleaned up by then.
constexpr timeval first_rank_grace{0, 500'000};
constexpr timeval other_rank_grace{5, 0};
constexpr timeval second_look{0, 100'000};

std::atomic<Runtime*> running{nullptr};
std::atomic<bool> is_first_rank{true};
std::atomic<int> received{0};
std::atomic<int> protected_steps{0};

void set_deadline(timeval delay) {
  const itimerval timer{{0, 0}, delay};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void on_deadline(int /*signal*/) {
  if (protected_steps > 0) return set_deadline(second_look);
  io::remove_temporary_files();
  const std::string_view message = received == SIGTERM  ? "voxspan: error: stopped by SIGTERM\n"
                                   : received == SIGINT ? "voxspan: error: stopped by SIGINT\n"
                                                        : "voxspan: error: stopped by a signal\n";
  if (is_first_rank) {
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
  }
  _exit(exit_failed);
}

void on_stop_signal(int signal) {
  if (received.exchange(signal) != 0) return;
  Runtime* runtime = running;
  if (runtime == nullptr) return on_deadline(signal);
  runtime->request_stop(signal);
  set_deadline(is_first_rank ? first_rank_grace : other_rank_grace);
}

/// A signal that the caller ignores, as nohup does, stays ignored.
void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : stop_signals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

StopOnSignals::StopOnSignals(Runtime* runtime) {
  running = runtime;
  is_first_rank = runtime == nullptr || runtime->ranks().rank() == 0;
  std::signal(SIGALRM, on_deadline);
  // A limit on file sizes is then a failed write, and a closed pipe does not cut a batch short.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  handle_stop_signals(on_stop_signal);
}

StopOnSignals::~StopOnSignals() {
  handle_stop_signals(SIG_DFL);
  set_deadline({0, 0});
  running = nullptr;
}

Uninterrupted::Uninterrupted() { ++protected_steps; }
Uninterrupted::~Uninterrupted() { --protected_steps; }

}  // namespace voxspan::app
