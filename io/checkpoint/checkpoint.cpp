#include "io/checkpoint/checkpoint.hpp"

#include <algorithm>
#include <sstream>
#include <system_error>
#include <utility>

#include "io/checkpoint/sealed_file.hpp"

namespace voxspan::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* identity_file = "job";
constexpr const char* slab_extension = ".slab";

void put_identity(ByteWriter& writer, const JobIdentity& identity) {
  writer.put_array(identity.config);
  writer.put_array(identity.inputs);
}

JobIdentity get_identity(ByteReader& reader) {
  JobIdentity identity;
  reader.get_array(identity.config);
  reader.get_array(identity.inputs);
  return identity;
}

/// Empty if there is no such folder.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    files.push_back(entry->path());
  }
  return files;
}

}  // namespace

fs::path checkpoint_folder(const fs::path& result) { return result.string() + ".checkpoint"; }

std::optional<JobIdentity> identity_of_checkpoint(const fs::path& result) {
  const auto content = read_sealed(checkpoint_folder(result) / identity_file);
  if (!content) return std::nullopt;
  ByteReader reader(*content);
  return get_identity(reader);
}

void remove_checkpoint(const fs::path& result) {
  std::error_code ignored;
  for (const fs::path& file : files_in(checkpoint_folder(result))) {
    const std::string extension = file.extension().string();
    if (file.filename() == identity_file || extension == slab_extension ||
        extension.starts_with(".partial-")) {
      fs::remove(file, ignored);
    }
  }
  if (fs::is_directory(checkpoint_folder(result), ignored)) {
    fs::remove(checkpoint_folder(result), ignored);
  }
}

Checkpoint::Checkpoint(fs::path result, JobIdentity identity, Clock::time_point save_from)
    : result_(std::move(result)), identity_(std::move(identity)), save_from_(save_from) {}

void Checkpoint::resume(Ranks& ranks) {
  // One rank looks for all, since they must plan the same slabs.
  ByteWriter writer;
  if (ranks.rank() == 0) {
    const auto earlier = identity_of_checkpoint(result_);
    if (earlier && !change_between(*earlier, identity_)) identity_ = *earlier;
    put_identity(writer, identity_);
    writer.put_array(list_slabs());
  }
  Bytes found = writer.take();
  ranks.broadcast(found, 0);
  ByteReader reader(found);
  identity_ = get_identity(reader);
  reader.get_array(finished_);
}

std::optional<Bytes> Checkpoint::load(std::string_view stage, Range planes) const {
  if (std::find(finished_.begin(), finished_.end(), planes) == finished_.end()) return std::nullopt;
  return read_sealed(slab_file(stage, planes));
}

void Checkpoint::save(std::string_view stage, Range planes, ByteSpan slab) {
  try {
    if (!identity_saved_) {
      fs::create_directories(checkpoint_folder(result_));
      ByteWriter writer;
      put_identity(writer, identity_);
      write_sealed(checkpoint_folder(result_) / identity_file, writer.take());
      identity_saved_ = true;
    }
    write_sealed(slab_file(stage, planes), slab);
  } catch (const std::system_error& error) {
    // Another job with the same output has finished and removed the folder. Begin a new one.
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    identity_saved_ = false;
  }
}

std::string Checkpoint::prefix() const {
  return digest_of(identity_.config + identity_.inputs) + "-";
}

fs::path Checkpoint::slab_file(std::string_view stage, Range planes) const {
  std::ostringstream name;
  name << prefix() << planes.begin << '-' << planes.end << '-' << stage << slab_extension;
  return checkpoint_folder(result_) / name.str();
}

std::vector<Range> Checkpoint::list_slabs() const {
  const std::string own = prefix();
  std::vector<Range> slabs;
  for (const fs::path& file : files_in(checkpoint_folder(result_))) {
    const std::string name = file.filename().string();
    if (!name.starts_with(own) || file.extension() != slab_extension) continue;
    std::istringstream numbers(name.substr(own.size()));
    Range planes;
    char dash = 0;
    if (numbers >> planes.begin >> dash >> planes.end && !planes.empty()) slabs.push_back(planes);
  }
  return slabs;
}

}  // namespace voxspan::io
