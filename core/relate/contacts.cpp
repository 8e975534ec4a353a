#include <cmath>

#include "core/exec/host_loop.hpp"
#include "core/objects/summary.hpp"
#include "core/relate/pair_table.hpp"
#include "core/relate/relations.hpp"
#include "core/relate/scenes.hpp"
#include "core/volume/halo.hpp"
#include "core/volume/metric.hpp"

namespace voxspan {
namespace {

using relate::Meeting;

/// One of the two objects of a contact.
struct End {
  /// 0 if the filter drops it.
  Index label;
  PerAxis<double> centroid;
};

struct Contact {
  Index first;
  Index second;
  double face_area;
  double area;
  double flat_area;
  double length;
  Index neck;
};

Buffer<Meeting> own_meetings(RankContext& context, Components& objects, const Selection& all,
                             SlabSource* squares) {
  std::optional<Halo> halo;
  if (squares != nullptr) halo.emplace(context, *squares, 1);
  relate::PairTable<Meeting> table;
  relate::for_each_scene(
      context, objects, "contacts", [&](std::size_t slab) { return all.numbers_of(slab); }, 0,
      [&](const relate::Numbering& numbering, Range planes) {
        const DenseSlab depths = halo ? halo->values(planes) : DenseSlab{};
        count_meetings(numbering.scene(), depths.values, numbering.adding_to(table));
      });
  table.share_out(context.ranks, all.first_numbers());
  return table.take(relate::shares_a_face);
}

/// The faces' normals add up to the same vector for any surface with the same rim.
double flat_area(const StepAreas& areas, const Meeting& meeting) {
  double square = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double projected =
        areas.of_face(axis) * static_cast<double>(meeting.counts.at[relate::normal_term + axis]);
    square += projected * projected;
  }
  return std::sqrt(square);
}

FurtherTable table_of_contacts(RankContext& context, Buffer<Contact> contacts, bool with_necks) {
  const std::string& unit = context.frame.calibration.unit;
  std::vector<ColumnInfo> columns = relate::area_columns(context.frame);
  columns.insert(columns.begin(),
                 {{"first", DataType::int64, "", "The smaller of the two labels"},
                  {"second", DataType::int64, "", "The larger of the two labels"}});
  columns.push_back({"length", DataType::float64, unit, "Between their centroids"});
  std::optional<Metric> metric;
  if (with_necks) {
    metric = metric_of(context.frame);
    columns.push_back({"inscribed_diameter", DataType::float64, unit,
                       "Of the largest ball that passes from one to the other"});
  }
  columns.push_back(
      {"flat_area", DataType::float64, unit + "^2", "Of a flat cut with the same rim"});
  return relate::table_of(context.ranks, "contacts", std::move(columns), std::move(contacts),
                          [metric](const Contact& row, Cells cells) {
                            cells << row.first << row.second << row.face_area << row.area
                                  << row.length;
                            if (metric) cells << 2 * metric->length(row.neck);
                            cells << row.flat_area;
                          });
}

}  // namespace

Contacts::Contacts(RankContext& context, Components& objects, SlabSource* squares, Table& table)
    : context_(context),
      objects_(objects),
      all_(context, objects, {}),
      with_necks_(squares != nullptr),
      neighbours_(static_cast<std::size_t>(all_.own_rows().size())) {
  const Timed relating(context.clock, "contacts");
  meetings_ = own_meetings(context, objects, all_, squares);
  const Range own = all_.own_rows();
  for (const Meeting& meeting : meetings_) {
    VOXSPAN_ASSERT(own.begin < meeting.key[0] && meeting.key[0] < meeting.key[1]);
    for (const Index number : meeting.key) {
      if (number <= own.end) {
        ++neighbours_[number - 1 - own.begin];
      } else {
        foreign_.push_back(number);
      }
    }
  }
  std::ranges::sort(foreign_);
  to_owners_.emplace(Delivery::by_key(context.ranks, foreign_, all_.first_numbers()));
  asked_for_ = to_owners_->send(foreign_);
  for (const Index number : asked_for_) ++neighbours_[number - 1 - own.begin];
  table.add(all_.column(
      {"neighbours", DataType::int64, "", "The objects that share a face with it, kept or not"},
      neighbours_));
}

FurtherTable Contacts::table(const Selection& kept) {
  const Timed relating(context_.clock, "contacts");
  const Frame& frame = context_.frame;
  const auto own_end = [&](Index number) {
    const auto [table, piece] = all_.owner_of(number - 1);
    const Index row = kept.row_of(table, piece);
    return End{row < 0 ? 0 : static_cast<Index>(kept.label_of_row(row)),
               objects_.body(table, piece).centroid(frame)};
  };
  Buffer<End> foreign_ends(asked_for_.size());
  std::ranges::transform(asked_for_, foreign_ends.begin(), own_end);
  foreign_ends = to_owners_->answer(foreign_ends);

  const StepAreas areas(frame);
  const auto contact_of = [&](const Meeting& meeting) {
    const auto [number, other] = meeting.key;
    const End first = own_end(number);
    const End second =
        other <= all_.own_rows().end
            ? own_end(other)
            : foreign_ends[std::ranges::lower_bound(foreign_, other) - foreign_.begin()];
    const Index* const counts = meeting.counts.at;
    return Contact{first.label,
                   second.label,
                   areas.of_faces(counts),
                   areas.crofton(counts),
                   flat_area(areas, meeting),
                   length_between(frame, first.centroid, second.centroid),
                   counts[relate::neck_term]};
  };
  Buffer<Contact> contacts(meetings_.size());
  for_each_on_host("voxspan::relate::contacts", std::ssize(contacts), 1024,
                   [&](Index i) { contacts[i] = contact_of(meetings_[i]); });
  meetings_ = Buffer<Meeting>();
  std::erase_if(contacts, [](const Contact& row) { return row.first == 0 || row.second == 0; });
  return table_of_contacts(context_, std::move(contacts), with_necks_);
}

Attribute Contacts::coordination_number(const Selection& kept) const {
  std::array<Index, 2> sums{};
  kept.for_each_row([&](std::size_t table, Id piece) {
    const Index count = neighbours_[all_.row_of(table, piece) - all_.own_rows().begin];
    // One at the border has lost neighbours to it, and a loose one is no part of the packing.
    if (count == 0 || objects_.tables()[table].geometry()[piece].touches_border(context_.frame))
      return;
    sums = {sums[0] + count, sums[1] + 1};
  });
  context_.ranks.sum(sums);
  return {"coordination_number",
          sums[1] > 0 ? share_of(sums[0], sums[1]) : std::numeric_limits<double>::quiet_NaN()};
}

}  // namespace voxspan
