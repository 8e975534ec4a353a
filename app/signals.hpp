#pragma once

namespace voxspan {
class Runtime;
}

namespace voxspan::app {

/// While it lives, SIGTERM, SIGINT, SIGHUP and SIGXCPU stop the program and leave no partial file.
/// A job is first asked to stop, so that all ranks end together. If it does not, perhaps because
/// another rank has died, the process cleans up and exits on its own.
class StopOnSignals {
 public:
  /// Without a runtime there is nobody to ask.
  explicit StopOnSignals(Runtime* runtime);
  ~StopOnSignals();
  StopOnSignals(const StopOnSignals&) = delete;
  StopOnSignals& operator=(const StopOnSignals&) = delete;
};

/// While it lives, no signal makes the process exit: for steps that must not be left half done.
class Uninterrupted {
 public:
  Uninterrupted();
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
};

}  // namespace voxspan::app
