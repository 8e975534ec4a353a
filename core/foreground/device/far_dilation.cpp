#include "core/foreground/far_dilation.hpp"

#include <algorithm>
#include <bit>

#include "core/exec/launch.hpp"
#include "core/exec/vector_loop.hpp"
#include "core/foreground/dilation.hpp"

namespace voxspan {
namespace {

/// The voxels of an item: a few vectors on a CPU.
using ItemBits = std::conditional_t<on_host, std::uint32_t, std::uint8_t>;
constexpr int item_voxels = 8 * sizeof(ItemBits);

template <class T>
struct CarryReach {
  Grid grid;
  /// Null for a plane without seeds.
  const T* squares;
  T weight;
  T square;
  T extent;
  /// The highest bit of that.
  T first_stride;
  /// For each column of the rows' whole words: this plane and so many less one after it are near a
  /// seed.
  std::int32_t* reach;
  /// Null for a plane that is not wanted.
  ItemBits* near;

  /// How many planes the seeds of this one reach in each column, by bisection.
  KOKKOS_INLINE_FUNCTION void reach_of(const T (&own)[item_voxels],
                                       T (&planes)[item_voxels]) const {
    for (T stride = first_stride; stride > 0; stride /= 2) {
      VOXSPAN_VECTOR_LOOP
      for (int i = 0; i < item_voxels; ++i) {
        const auto further = static_cast<T>(planes[i] + stride);
        const T tried = further < extent ? further : extent;
        const bool fits = static_cast<T>(tried * tried * weight) <= static_cast<T>(square - own[i]);
        planes[i] = fits ? tried : planes[i];
      }
    }
    VOXSPAN_VECTOR_LOOP
    for (int i = 0; i < item_voxels; ++i) {
      planes[i] = own[i] <= square ? static_cast<T>(planes[i] + 1) : T{0};
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const auto row_items = static_cast<std::uint32_t>(grid.row_words * (word_bits / item_voxels));
    const std::uint32_t row = static_cast<std::uint32_t>(item) / row_items;
    const int first =
        static_cast<int>(static_cast<std::uint32_t>(item) - row * row_items) * item_voxels;
    if (first >= grid.width) return;
    T planes[item_voxels] = {};
    if (squares != nullptr) {
      const T* const from = squares + Index{row} * grid.width + first;
      T own[item_voxels];
      if (first + item_voxels <= grid.width) {
        for (int i = 0; i < item_voxels; ++i) own[i] = from[i];
      } else {
        for (int i = 0; i < item_voxels; ++i)
          own[i] = first + i < grid.width ? from[i] : too_far<T>;
      }
      reach_of(own, planes);
    }
    std::int32_t* const columns = reach + item * item_voxels;
    std::uint32_t bits = 0;
    VOXSPAN_VECTOR_LOOP
    for (int i = 0; i < item_voxels; ++i) {
      const auto fresh = static_cast<std::int32_t>(planes[i]);
      const std::int32_t most = columns[i] > fresh ? columns[i] - 1 : fresh;
      columns[i] = most;
      bits |= (most > 0 ? 1U : 0U) << i;
    }
    if (near != nullptr) near[item] |= static_cast<ItemBits>(bits);
  }
};

class Sweeps {
 public:
  Sweeps(const FarBall& ball, const BitArray& others, Range held, Range wanted, Index batch)
      : ball_(ball),
        others_(others),
        held_(held),
        wanted_(wanted),
        batch_(batch),
        plane_(1, ball.shape()),
        storage_(batch * plane_.voxels() * static_cast<Index>(far_batch_bytes(ball))),
        reach_(plane_.words() * word_bits) {}

  /// Adds what the seeds on one side are near to.
  void run(bool ascends, Word* near) {
    clear_device(reach_.data(), reach_.bytes());
    const Index count = ascends ? wanted_.end - held_.begin : held_.end - wanted_.begin;
    for (Index i = 0; i < count; ++i) {
      const Index z = ascends ? held_.begin + i : held_.end - 1 - i;
      if (holds(held_, z) && !holds(measured_, z)) {
        measure(ascends ? Range{z, std::min({z + batch_, held_.end, wanted_.end})}
                        : Range{std::max({z + 1 - batch_, held_.begin, wanted_.begin}), z + 1});
      }
      Word* const out = holds(wanted_, z) ? near + (z - wanted_.begin) * plane_.words() : nullptr;
      with_square_type(ball_.square_type(), [&]<class T>(T) { carry<T>(z, out); });
    }
  }

 private:
  static bool holds(Range planes, Index z) { return z >= planes.begin && z < planes.end; }

  [[nodiscard]] Squares squares() const { return {storage_.data(), ball_.square_type()}; }

  void measure(Range planes) {
    const Grid grid(planes.size(), ball_.shape());
    const bool spreads = grid.height > 1;
    const Squares rows = squares().from(spreads && !work_in_blocks() ? grid.voxels() : 0);
    measure_rows(grid, others_.data() + (planes.begin - held_.begin) * plane_.words(),
                 ball_.axes[2], rows);
    if (spreads) spread({grid.planes, ball_.axes[1], grid.width}, rows, squares(), false);
    measured_ = planes;
  }

  template <class T>
  void carry(Index z, Word* near) const {
    const T* const own =
        holds(held_, z) ? squares().as<T>() + (z - measured_.begin) * plane_.voxels() : nullptr;
    const auto extent = static_cast<T>(ball_.extent_z);
    for_each("voxspan::morphology::carry", plane_.words() * (word_bits / item_voxels),
             CarryReach<T>{plane_, own, static_cast<T>(ball_.axes[0].weight),
                           static_cast<T>(ball_.square), extent, std::bit_floor(extent),
                           reach_.data(), reinterpret_cast<ItemBits*>(near)},
             512);
  }

  const FarBall& ball_;
  const BitArray& others_;
  Range held_;
  Range wanted_;
  Index batch_;
  Grid plane_;
  DeviceArray<std::byte> storage_;
  DeviceArray<std::int32_t> reach_;
  /// The planes whose squares are in the storage.
  Range measured_;
};

}  // namespace

DataType FarBall::square_type() const {
  const Index largest = std::max({square + 1, 256 * axes[1].weight, 256 * axes[2].weight});
  return narrowest_unsigned(static_cast<std::uint64_t>(largest));
}

std::size_t far_batch_bytes(const FarBall& ball) {
  return (work_in_blocks() ? 1 : 2) * size_of(ball.square_type());
}

BitArray near_seeds(const FarBall& ball, const BitArray& others, Range held, Range wanted,
                    Index batch) {
  const Grid grid(wanted.size(), ball.shape());
  BitArray near(grid);
  clear_device(near.data(), bytes_of<Word>(grid.words()));
  Sweeps sweeps(ball, others, held, wanted, batch);
  sweeps.run(true, near.data());
  if (ball.extent_z > 0) sweeps.run(false, near.data());
  return near;
}

BitArray moved_bits(const Grid& from, const Word* bits, const Grid& to, Index y, Index x,
                    bool inverts) {
  BitArray moved(to);
  Word* const out = moved.data();
  for_each(
      "voxspan::morphology::move", to.words(), KOKKOS_LAMBDA(Index word) {
        const Place place = Place::of(to, word);
        const Index row = place.y - y;
        const Word found =
            row < 0 || row >= from.height
                ? 0
                : bits_from(bits + (Index{place.z} * from.height + row) * from.row_words,
                            from.width, false, place.x() - x);
        out[word] = (found ^ all_bits_if(inverts)) & to.bits_in(place.column);
      });
  return moved;
}

}  // namespace voxspan
