#include "io/hdf5/file.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "io/hdf5/filters.hpp"

namespace voxspan::io::hdf5 {
namespace {

Handle copy_of(hid_t type) { return {H5Tcopy(type), "copy a type"}; }

Handle boolean_type() {
  Handle type(H5Tenum_create(H5T_NATIVE_INT8), "create the boolean type");
  const std::int8_t no = 0;
  const std::int8_t yes = 1;
  check(H5Tenum_insert(type, "FALSE", &no), "create the boolean type");
  check(H5Tenum_insert(type, "TRUE", &yes), "create the boolean type");
  return type;
}

Handle half_type() {
  Handle type = copy_of(H5T_NATIVE_FLOAT);
  check(H5Tset_fields(type, 15, 10, 5, 0, 10), "create the float16 type");
  check(H5Tset_size(type, 2), "create the float16 type");
  check(H5Tset_ebias(type, 15), "create the float16 type");
  return type;
}

}  // namespace

void initialise() {
  static const bool once = [] {
    // Some versions open linked files and virtual sources without the parent's locking setting.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    // Otherwise it seeks a dataset's external raw files in the working directory.
    setenv("HDF5_EXTFILE_PREFIX", "${ORIGIN}", 0);
    // HDF5's exit handler crashes on a file that failed to close, as on a full disk.
    H5dont_atexit();
    const Lock lock;
    register_filters();
    return true;
  }();
  static_cast<void>(once);
  const Lock silence;
}

std::string library_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  std::string version =
      std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(release);
#ifdef H5_HAVE_PARALLEL
  version += " (parallel)";
#endif
  return version;
}

Handle file_access_properties() {
  initialise();
  Handle properties(H5Pcreate(H5P_FILE_ACCESS), "create file access properties");
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  check(H5Pset_file_locking(properties, false, true), "switch file locking off");
#endif
  return properties;
}

Handle open_file(const std::filesystem::path& path, Access access) {
  const Handle properties = file_access_properties();
  const unsigned flags = access == Access::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR;
  return {H5Fopen(path.c_str(), flags, properties), "open " + path.string()};
}

Handle create_file(const std::filesystem::path& path) {
  const Handle properties = file_access_properties();
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, properties),
          "create " + path.string()};
}

Handle open_object(hid_t location, const std::string& path) {
  return {H5Oopen(location, path.c_str(), H5P_DEFAULT), "open " + path};
}

Handle create_group(hid_t location, const std::string& path) {
  return {H5Gcreate2(location, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
          "create " + path};
}

bool exists(hid_t location, const std::string& path) {
  return H5Oexists_by_name(location, path.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> children_of(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names), "list a group");
  return names;
}

Handle make_space(std::span<const Index> lengths) {
  if (lengths.empty()) return {H5Screate(H5S_SCALAR), "create a dataspace"};
  const std::vector<hsize_t> sizes(lengths.begin(), lengths.end());
  return {H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr),
          "create a dataspace"};
}

std::vector<Index> lengths_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset), "read a dataset's shape");
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank =
      check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr), "read a dataset's shape");
  std::vector<Index> lengths(rank);
  std::transform(sizes.begin(), sizes.begin() + rank, lengths.begin(), [](hsize_t size) {
    return static_cast<Index>(std::min<hsize_t>(size, INT64_MAX));
  });
  return lengths;
}

Handle make_type(DataType type) {
  switch (type) {
    case DataType::boolean:
      return boolean_type();
    case DataType::uint8:
      return copy_of(H5T_NATIVE_UINT8);
    case DataType::uint16:
      return copy_of(H5T_NATIVE_UINT16);
    case DataType::uint32:
      return copy_of(H5T_NATIVE_UINT32);
    case DataType::uint64:
      return copy_of(H5T_NATIVE_UINT64);
    case DataType::int8:
      return copy_of(H5T_NATIVE_INT8);
    case DataType::int16:
      return copy_of(H5T_NATIVE_INT16);
    case DataType::int32:
      return copy_of(H5T_NATIVE_INT32);
    case DataType::int64:
      return copy_of(H5T_NATIVE_INT64);
    case DataType::float16:
      return half_type();
    case DataType::float32:
      return copy_of(H5T_NATIVE_FLOAT);
    default:
      return copy_of(H5T_NATIVE_DOUBLE);
  }
}

std::vector<double> read_doubles(hid_t dataset) {
  const Handle space(H5Dget_space(dataset), "read a dataset's shape");
  std::vector<double> values(check(H5Sget_simple_extent_npoints(space), "read a dataset's shape"));
  if (values.empty()) return values;
  check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
        "read a dataset");
  return values;
}

}  // namespace voxspan::io::hdf5
