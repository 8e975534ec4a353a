#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/volume/context.hpp"
#include "core/volume/squeezed_file.hpp"

namespace voxspan::split {

/// Keeps some bytes under each of `count` numbers: in memory while there is `room`, which it draws
/// on, and otherwise in a scratch file.
class Spill {
 public:
  /// Both references must outlive it.
  Spill(const RankContext& context, std::size_t count, std::size_t& room)
      : folder_(context.job.resources.scratch), room_(room), places_(count) {}
  ~Spill();
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;

  void put(std::size_t number, Bytes bytes);

  /// A copy. Empty if nothing was put there.
  [[nodiscard]] Bytes get(std::size_t number) const;

  /// The same for the last time, or before a `put`.
  Bytes take(std::size_t number);

  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Place {
    std::optional<Bytes> in_memory;
    Range in_file;
    Index size = 0;
  };

  /// Calls move(offset in the file, offset in the place's bytes, count) on the host's threads.
  static void for_each_part(const Place& place,
                            const std::function<void(Index, Index, Index)>& move);

  const std::string& folder_;
  std::size_t& room_;
  std::vector<Place> places_;
  std::optional<SqueezedFile> file_;
  Index file_end_ = 0;
};

}  // namespace voxspan::split
