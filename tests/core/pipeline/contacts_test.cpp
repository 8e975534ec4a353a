// Contacts in both forms of their kernel, against a count of the faces.

#include <gtest/gtest.h>

#include <map>
#include <random>

#include <voxspan/voxspan.hpp>

#include "core/exec/blocks.hpp"

namespace voxspan {
namespace {

using Faces = std::map<std::array<Index, 2>, double>;

template <class View>
Faces faces_between(const View& labels, bool wraps) {
  const std::array lengths{labels.extent_int(0), labels.extent_int(1), labels.extent_int(2)};
  Faces faces;
  for (int i = 0; i < lengths[0] * lengths[1] * lengths[2]; ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::array at{i / lengths[2] / lengths[1], i / lengths[2] % lengths[1], i % lengths[2]};
      const Index own = labels(at[0], at[1], at[2]);
      if (++at[axis] == lengths[axis] && !wraps) continue;
      at[axis] %= lengths[axis];
      const Index other = labels(at[0], at[1], at[2]);
      if (own != other && own * other != 0) ++faces[{std::min(own, other), std::max(own, other)}];
    }
  }
  return faces;
}

void check_contacts(int width, unsigned values_used, bool wraps, std::minstd_rand& random) {
  const Kokkos::View<std::uint8_t***, Kokkos::LayoutRight> values("values", 4, 5, width);
  const auto host = Kokkos::create_mirror_view(values);
  std::generate_n(host.data(), host.size(), [&, id = std::uint8_t{0}]() mutable {
    return id = random() % 4 == 0 ? static_cast<std::uint8_t>(random() % values_used) : id;
  });
  Kokkos::deep_copy(values, host);
  Analysis analysis;
  analysis.labeling.by_value = true;
  analysis.labeling.periodic.fill(wraps);
  analysis.measure = {"contacts", "distance"};
  const Kokkos::View<int***, Kokkos::LayoutRight> labels("labels", 4, 5, width);
  const ResultTable table =
      label_and_measure(values, analysis, {.labels = labels}).tables.at("contacts");
  kernel_form.as_on_device = true;
  const ResultTable other = label_and_measure(values, analysis).tables.at("contacts");
  kernel_form = {};

  Faces found;
  for (std::size_t row = 0; const double area : table.column<double>("face_area")) {
    found[{table.column<Index>("first")[row], table.column<Index>("second")[row]}] = area;
    ++row;
  }
  EXPECT_EQ(found,
            faces_between(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), labels), wraps));
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    EXPECT_TRUE(table.columns[i].values == other.columns.at(i).values)
        << table.columns[i].info.name;
  }
}

TEST(Contacts, BothFormsCountEveryFace) {
  std::minstd_rand random(1);
  for (const int width : {3, 64, 131}) {
    for (const unsigned values_used : {3U, 200U}) {
      for (const bool wraps : {false, true}) check_contacts(width, values_used, wraps, random);
    }
  }
}

}  // namespace
}  // namespace voxspan
