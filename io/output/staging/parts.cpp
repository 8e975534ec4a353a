#include "io/output/staging/parts.hpp"

#include "io/hdf5/attributes.hpp"
#include "io/hdf5/file.hpp"
#include "io/output/staging/names.hpp"

namespace voxspan::io {
namespace {

std::optional<std::string> stated_folder(const std::filesystem::path& result) {
  try {
    const hdf5::Handle file = hdf5::open_file(result);
    return hdf5::read_text_attribute(hdf5::open_object(file, timings_group), parts_attribute);
  } catch (const hdf5::Error&) {
    return std::nullopt;  // It is no result, so it has no parts.
  }
}

}  // namespace

std::filesystem::path owned_parts_folder(const std::filesystem::path& place) {
  const std::vector<std::string> tokens = tokens_in_use(place, parts_name);
  if (tokens.empty()) return {};
  const std::optional<std::string> stated = stated_folder(place);
  for (const std::string& token : tokens) {
    if (parts_name(place, token).filename().string() == stated) return parts_name(place, token);
  }
  return {};
}

}  // namespace voxspan::io
