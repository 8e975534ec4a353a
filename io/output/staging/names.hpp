#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The names of what lies beside a file `place`. A token tells one run's files from another's.

namespace voxspan::io {

std::string new_token();
bool made_on_this_host(const std::string& token);

/// .NAME.TOKEN.partial
std::filesystem::path staged_name(const std::filesystem::path& place, const std::string& token);
/// NAME.parts-TOKEN
std::filesystem::path parts_name(const std::filesystem::path& place, const std::string& token);

using Namer = std::filesystem::path (*)(const std::filesystem::path&, const std::string&);

/// The tokens for which `name(place, token)` exists.
std::vector<std::string> tokens_in_use(const std::filesystem::path& place, Namer name);

}  // namespace voxspan::io
