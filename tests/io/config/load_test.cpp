#include <cstdlib>

#include "io/config/resolved.hpp"
#include "tests/io/config/config_folder.hpp"

namespace voxspan::io {
namespace {

using Load = ConfigFolder;

const std::string every_key = R"(
input:
  file: data/scan.raw
  axes: TZYXC
  select: {t: 1, c: 2}
  shape: [2, 30, 40, 50, 3]
  dtype: uint16
  byte_order: big
  offset: 512
  region: {z: [1, 9], x: [0, 7]}
  voxel_size: [2, 0.5, 1e-6]
  unit: µm
  origin: [-1, 0, 2.5]
  mask: {file: core.h5, dataset: /inside}
foreground: {equals: [1, 18446744073709551615], not_equals: 2, min: -1, max: .inf, above: 0.1,
             below: 9, otsu: below, fill_holes: true}
labeling: {connectivity: 26, periodic: [y, x]}
filter: {min_voxels: 2, max_voxels: 1e6, min_volume: 0.5, max_volume: 99, touching_border: false,
         percolating: y, largest: 5}
measure: [shape, topology]
fields:
  grey: {select: {c: 0}}
  "no": {file: rgb.tif, channels: luminance, subtract: {file: b.npy}, divide_by: {file: c.npy},
         min_divisor: 0.25}
output: {file: ../out.h5, labels: false, label_type: uint16, mask: true, mask_file: m.tif,
         mask_values: [255, 0], spans: true, voxel_lists: true, compression: none,
         layout: per_rank, csv: 007, xdmf: true, report: r.html}
resources: {memory: 2 GiB, threads: 3, slab_planes: 4, checkpoint_after: 0}
)";

void expect_every_input_key(const InputConfig& input, const std::filesystem::path& folder) {
  const VolumeSpec& volume = input.volume;
  EXPECT_EQ(volume.file, folder / "data/scan.raw");
  EXPECT_EQ(volume.axes, "tzyxc");
  EXPECT_TRUE(volume.select_t == 1 && volume.select_c == 2 && volume.offset == 512);
  EXPECT_TRUE(volume.shape == std::vector<Index>({2, 30, 40, 50, 3}));
  EXPECT_TRUE(volume.dtype == DataType::uint16 && volume.byte_order == ByteOrder::big);
  EXPECT_TRUE(volume.region[0] == (Range{1, 9}) && !volume.region[1] &&
              volume.region[2] == (Range{0, 7}));
  EXPECT_TRUE(input.voxel_size == PerAxis<double>({2, 0.5, 1e-6}) && input.unit == "µm");
  EXPECT_TRUE(input.origin == PerAxis<double>({-1, 0, 2.5}));
  const VolumeSpec mask = input.mask.value_or(VolumeSpec());
  EXPECT_TRUE(mask.dataset == "/inside" && mask.region == volume.region && mask.shape.empty());
}

void expect_every_analysis_key(const Config& config) {
  const Foreground& rule = config.foreground;
  EXPECT_TRUE(rule.equals == std::vector<Number>({1, UINT64_MAX}));
  EXPECT_TRUE(rule.not_equals == std::vector<Number>({2}));
  EXPECT_TRUE(rule.min == -1 && rule.max > 1e308 && rule.above == 0.1 && rule.below == 9);
  EXPECT_TRUE(rule.otsu == OtsuSide::below && rule.fill_holes);
  EXPECT_TRUE(config.labeling.connectivity == Connectivity::corners);
  EXPECT_TRUE(config.labeling.periodic == PerAxis<bool>({false, true, true}));
  const Filter& filter = config.filter;
  EXPECT_TRUE(filter.min_voxels == 2 && filter.max_voxels == 1'000'000 && filter.largest == 5);
  EXPECT_TRUE(filter.min_volume == 0.5 && filter.max_volume == 99 &&
              filter.touching_border == false);
  EXPECT_TRUE(filter.percolating == PerAxis<bool>({false, true, false}));
  EXPECT_TRUE(config.measure == std::vector<std::string>({"shape", "topology"}));

  const VolumeSpec& grey = config.fields.at(0).values;
  EXPECT_TRUE(grey.file == config.input.volume.file && grey.select_t == 1 && grey.select_c == 0);
  const FieldConfig& ratio = config.fields.at(1);
  EXPECT_TRUE(ratio.name == "no" && ratio.values.luminance && ratio.min_divisor == 0.25);
  EXPECT_EQ(ratio.subtract.value_or(VolumeSpec()).file.filename(), "b.npy");
  EXPECT_EQ(ratio.divide_by.value_or(VolumeSpec()).key, "fields.no.divide_by");
}

void expect_every_output_key(const OutputSpec& output, const std::filesystem::path& folder) {
  const std::vector<std::filesystem::path> files{folder.parent_path() / "out.h5", folder / "m.tif",
                                                 folder / "007", folder.parent_path() / "out.xdmf",
                                                 folder / "r.html"};
  EXPECT_TRUE(output.files() == files);
  EXPECT_TRUE(!output.labels && output.mask && output.spans && output.voxel_lists);
  EXPECT_TRUE(output.label_type == DataType::uint16 && output.mask_values[0] == 255);
  EXPECT_TRUE(output.compression == Compression::none && output.layout == FileLayout::per_rank);
}

TEST_F(Load, ReadsEveryKeyAndSoDoesItsResolvedForm) {
  const Config written = load(every_key).config;
  const ResourceConfig& resources = written.resources;
  EXPECT_TRUE(resources.memory == 1U << 31U && resources.threads == 3);
  EXPECT_TRUE(resources.slab_planes == 4 && resources.checkpoint_after == 0);
  for (const Config& config : {written, parse_resolved_yaml(resolved_yaml(written))}) {
    expect_every_input_key(config.input, folder);
    expect_every_analysis_key(config);
    expect_every_output_key(config.output, folder);
  }
}

TEST_F(Load, HasTheDocumentedDefaults) {
  const Config config = load(smallest + "filter:\nmeasure:\nfields:\n").config;
  EXPECT_TRUE(!config.foreground.has_conditions() && config.measure.empty());
  EXPECT_TRUE(config.labeling.connectivity == Connectivity::faces);
  EXPECT_TRUE(config.output.labels && config.output.compression == Compression::gzip);
  EXPECT_EQ(config.output.files().size(), 1U);
}

TEST_F(Load, ResourcesAreNoPartOfTheResolvedForm) {
  EXPECT_EQ(resolved_yaml(load(smallest, {"resources.memory=1GB"}).config),
            resolved_yaml(load(smallest).config));
}

TEST_F(Load, TakesConfigsAsEditorsSaveThem) {
  const std::string plain =
      "input:\n  file: in.h5\nlabeling:\n  by_value: true\noutput:\n  file: o\n";
  std::string windows;
  for (const char letter : plain) windows += letter == '\n' ? "\r\n" : std::string{letter};
  std::string classic_mac = windows;
  std::erase(classic_mac, '\n');
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : windows) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  const std::string expected = resolved_yaml(load(plain).config);
  for (const std::string& text : {windows, classic_mac, "\xEF\xBB\xBF" + windows, little, big,
                                  "---\n" + plain + "...\n", plain.substr(0, plain.size() - 1)}) {
    EXPECT_EQ(resolved_yaml(load(text).config), expected);
  }
}

TEST_F(Load, TakesValuesAsPeopleTypeThem) {
  const auto same = [&](const std::string& typed, const std::string& plain) {
    EXPECT_EQ(resolved_yaml(load(smallest + typed).config),
              resolved_yaml(load(smallest + plain).config));
  };
  same("labeling: {by_value: Yes, connectivity: '26'}",
       "labeling: {by_value: true, connectivity: 26}");
  same("labeling: {periodic: y}", "labeling: {periodic: [Y]}");
  same("labeling: {periodic: TRUE}", "labeling: {periodic: [z, y, x]}");
  same("foreground: ALL", "foreground: all");
  same("measure: Shape", "measure: [shape, shape]");
  same("fields: {a: &v {dataset: d}, b: {<<: *v}}", "fields: {a: {dataset: d}, b: {dataset: d}}");
}

TEST_F(Load, ExpandsTheHomeFolder) {
  setenv("HOME", "/home/zoë", 1);
  EXPECT_EQ(load(smallest, {"input.file=~/my scans/é.h5"}).config.input.volume.file,
            "/home/zoë/my scans/é.h5");
}

TEST_F(Load, SettingsOverrideAddAndRemoveKeys) {
  const Config config =
      load(smallest + "foreground: all\nfilter: {largest: 1, min_voxels: 3}",
           {"foreground.equals=[1, 2]", "filter.largest=null", "output.csv=a=b.csv",
            "labeling.connectivity=18", "labeling.connectivity=26"})
          .config;
  EXPECT_TRUE(!config.foreground.all && config.foreground.equals.size() == 2);
  EXPECT_TRUE(!config.filter.largest && config.filter.min_voxels == 3);
  EXPECT_TRUE(config.labeling.connectivity == Connectivity::corners);
  EXPECT_EQ(config.output.csv, std::filesystem::current_path() / "a=b.csv");
  EXPECT_EQ(config.output.file, folder / "out.h5");
}

TEST_F(Load, SettingsNeedNoQuotesRoundGlobsAndPlaceholders) {
  const ConfigFile file = load("", {"input.files=*.h5", "output.file={name}_out.h5"});
  EXPECT_EQ(file.files.at(0).filename(), "*.h5");
  EXPECT_EQ(file.config.output.file.filename(), "{name}_out.h5");
}

}  // namespace
}  // namespace voxspan::io
