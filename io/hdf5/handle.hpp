#pragma once

#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace voxspan::io::hdf5 {

/// A failed HDF5 call: "cannot ACTION: REASON". Where the user's file or path is at fault, the
/// caller turns it into an InputError.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The reason that HDF5 gave for this thread's last failure. It is then forgotten.
std::string take_reason();

/// Throws an Error with that reason.
[[noreturn]] void fail(std::string_view action);

/// Passes on the result of an HDF5 call unless it is negative. `action` reads like "write /labels".
template <class Status>
Status check(Status status, std::string_view action) {
  if (status < 0) fail(action);
  return status;
}

/// Held around HDF5 calls made from worker threads. It also keeps HDF5 from printing its error
/// stack, which is a setting of each thread. It may be nested.
class Lock {
 public:
  Lock();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  Handle() = default;
  /// Throws an Error about `action` if the call that gave `id` failed.
  Handle(hid_t id, std::string_view action) : id_(check(id, action)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  /// Closes now. Unlike the destructor, it reports a failure to flush.
  void close(std::string_view action);

  [[nodiscard]] bool valid() const { return id_ >= 0; }
  [[nodiscard]] hid_t id() const { return id_; }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_ = H5I_INVALID_HID;
};

}  // namespace voxspan::io::hdf5
