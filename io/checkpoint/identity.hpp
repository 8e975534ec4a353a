#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace voxspan::io {

/// What must be the same for one run to take over another's work.
struct JobIdentity {
  /// The resolved YAML.
  std::string config;
  /// From `fingerprint_of`.
  std::string inputs;
};

/// The attribute of /timings that holds JobIdentity::inputs.
inline constexpr const char* fingerprint_attribute = "input_fingerprint";

/// 16 hexadecimal digits that are the same on every machine and in every release.
std::string digest_of(std::string_view text);

/// Changes when the size or the modification time of one of the files does.
std::string fingerprint_of(std::span<const std::filesystem::path> files);

/// Nothing if the file is no result, or does not say.
std::optional<JobIdentity> identity_of_result(const std::filesystem::path& result);

/// What differs, as a clause for a message; nothing if `now` may take over the slabs of `before`.
/// The outputs may differ or have moved, and the inputs may have moved with them.
std::optional<std::string> change_between(const JobIdentity& before, const JobIdentity& now);

/// Whether both write the same files, wherever the result lies.
bool same_outputs(const JobIdentity& before, const JobIdentity& now);

}  // namespace voxspan::io
