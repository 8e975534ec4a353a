#include <gtest/gtest.h>

#include "io/input/axes.hpp"
#include "io/input/file_names.hpp"
#include "io/input/headers/axistags.hpp"
#include "io/input/headers/literal.hpp"
#include "io/input/headers/npy_header.hpp"
#include "io/input/headers/tiff_description.hpp"
#include "tests/io/input/volumes.hpp"

namespace voxspan::io {
namespace {

using Lengths = std::vector<Index>;

std::string npy_with(const std::string& fields) {
  return std::string(npy_magic) + std::string{1, 0, static_cast<char>(fields.size()), 0} + fields;
}

TEST(Literal, RefusesWhatIsMalformedOrTooDeep) {
  EXPECT_TRUE(parse_literal(R"({"a": [1, (2,), 'x\'y'], "b": {}})"));
  for (const char* text : {"", "{", "[1 2]", "{'a' 1}", "'open", "[1]]", "[,]", "'\\"}) {
    EXPECT_FALSE(parse_literal(text)) << text;
  }
  EXPECT_FALSE(parse_literal(std::string(100000, '[') + std::string(100000, ']')));
}

TEST(NpyHeader, ReadsWhatPython2Wrote) {
  const std::string head =
      npy_with("{'descr': '>i2', 'fortran_order': True, 'shape': (3L, 4L), }\n");
  const NpyHeader header = parse_npy_header(head + "data");
  EXPECT_EQ(header.shape, (Lengths{3, 4}));
  EXPECT_EQ(header.type, DataType::int16);
  EXPECT_EQ(header.order, ByteOrder::big);
  EXPECT_TRUE(header.fortran_order);
  EXPECT_EQ(header.data_offset, std::ssize(head));
}

TEST(NpyHeader, RefusesOtherTypesAndDamage) {
  for (const char* fields : {
           "{'descr': '<c8', 'fortran_order': False, 'shape': (3, 4)}",
           "{'descr': '|O', 'fortran_order': False, 'shape': (3, 4)}",
           "{'descr': '|u2', 'fortran_order': False, 'shape': (3, 4)}",
           "{'descr': '<u2', 'fortran_order': False, 'shape': (3, -4)}",
           "{'descr': '<u2', 'fortran_order': False, 'shape': (99999999999999999999, 4)}",
           "{'descr': '<u2', 'shape': (3, 4)}",
       }) {
    EXPECT_THROW(parse_npy_header(npy_with(fields)), HeaderError) << fields;
  }
}

TEST(AxisTags, RefusesUnknownAndRepeatedAxes) {
  EXPECT_EQ(parse_axistags(R"({"axes": [{"key": "x"}, {"key": "y"}]})").letters, "xy");
  for (const char* json : {R"({"axes": [{"key": "x"}, {"key": "y"}, {"key": "fz"}]})",
                           R"({"axes": [{"key": "x"}, {"key": "y"}, {"key": "y"}]})", "{}", "xy"}) {
    EXPECT_THROW(parse_axistags(json), HeaderError) << json;
  }
}

TEST(TiffDescription, OrdersThePagesOfAHyperstack) {
  const TiffDescription description = parse_tiff_description(
      "ImageJ=1.54f\nimages=24\nchannels=2\nslices=3\nframes=4\nspacing=-0.5\nunit=nm\n", 1, 1);
  EXPECT_EQ(description.page_axes, "tzc");
  EXPECT_EQ(description.page_lengths, (Lengths{4, 3, 2}));
  EXPECT_EQ(description.voxel_size[0], 0.5);
  EXPECT_THROW(parse_tiff_description("ImageJ=1\nimages=5\nslices=3\n", 1, 1), HeaderError);
}

TEST(TiffDescription, RefusesOmePagesOutOfOrder) {
  const std::string pixels = R"(<OME><Pixels DimensionOrder="XYZCT" SizeZ="3" SizeC="2">)";
  const auto with = [&](const std::string& plane) {
    return parse_tiff_description(pixels + "<TiffData " + plane + "/>", 1, 1);
  };
  EXPECT_EQ(with(R"(IFD="4" FirstZ="1" FirstC="1")").page_axes, "cz");
  EXPECT_THROW(with(R"(IFD="4" FirstZ="2" FirstC="0")"), HeaderError);
}

TEST(TiffDescription, IgnoresAShapeThatDoesNotFitThePages) {
  EXPECT_EQ(parse_tiff_description(R"({"shape": [2, 3, 4, 6]})", 24, 1).page_lengths,
            (Lengths{2, 3}));
  EXPECT_TRUE(parse_tiff_description(R"({"shape": [2, 3, 4, 6]})", 25, 1).page_lengths.empty());
}

TEST(DefaultAxes, DropOnesFromTheFrontAndThenFromTheBack) {
  EXPECT_EQ(default_axes({4, 5}), "yx");
  EXPECT_EQ(default_axes({4, 5, 1}), "zyx");
  EXPECT_EQ(default_axes({1, 4, 5, 1}), "1zyx");
  EXPECT_EQ(default_axes({1, 3, 4, 5, 1}), "1zyx1");
  EXPECT_EQ(default_axes({3, 1, 4, 5}), "");
}

TEST(FileNames, SortByTheValueOfTheirNumbers) {
  const std::vector<std::string> sorted{"s", "s02", "s2", "s2a", "s10", "s99999999999999999999",
                                        "t"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j) {
      EXPECT_EQ(natural_less(sorted[i], sorted[j]), i < j) << sorted[i] << " " << sorted[j];
    }
  }
}

TEST(FileNames, AFolderThatExistsIsNoPattern) {
  const ScratchFolder scratch;
  const std::filesystem::path folder = scratch / "scan [2]";
  create_directory(folder);
  const std::vector files{write_file(folder / "s9.tif", ""), write_file(folder / "s10.tif", "")};
  EXPECT_FALSE(is_glob(folder / "absent.tif"));
  EXPECT_TRUE(is_glob(folder / "s*.tif"));
  EXPECT_EQ(expand_glob(folder / "s*.tif"), files);
}

}  // namespace
}  // namespace voxspan::io
