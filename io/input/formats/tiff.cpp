#include "io/input/formats.hpp"
#include "io/input/tiff/tiff_volume.hpp"

namespace voxspan::io {
namespace {

bool is_tiff(const VolumeSpec& /*spec*/, std::string_view head) {
  using namespace std::string_view_literals;
  const std::string_view magic = head.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

}  // namespace

Format tiff_format() {
  Format format{"TIFF", is_tiff, nullptr, "libtiff"};
#ifdef VOXSPAN_HAVE_TIFF
  format.open = [](const VolumeSpec& spec) { return open_tiff_pages(spec, spec.file); };
#endif
  return format;
}

Format tiff_slices_format() {
  const auto is_many = [](const VolumeSpec&, std::string_view head) { return head.empty(); };
  Format format{"TIFF slices", is_many, nullptr, "libtiff"};
#ifdef VOXSPAN_HAVE_TIFF
  format.open = open_tiff_slices;
#endif
  return format;
}

}  // namespace voxspan::io
