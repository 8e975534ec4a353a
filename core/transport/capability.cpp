// Tortuosity and effective diffusivity: the keys and their checks, and the figures of each axis.

#include "core/volume/capability.hpp"

#include <algorithm>
#include <set>

#include "core/keys/keys.hpp"
#include "core/model/numbers.hpp"
#include "core/support/text.hpp"
#include "core/transport/materials.hpp"
#include "core/transport/paths.hpp"
#include "core/transport/solve.hpp"
#include "core/volume/reading.hpp"

namespace voxspan {
namespace {

/// For all levels of the solver. A porous rock takes 70.
constexpr std::size_t bytes_per_node = 96;
/// Beyond it, the preconditioner's floats lose the poor conductors.
constexpr double widest_contrast = 1e7;

std::string potential_name(std::size_t axis) {
  return std::string("potential_") + axis_letters[axis];
}

using Conductivities = std::vector<TransportRule::Conductivity>;

Conductivities as_conductivities(const keys::Value& value) {
  if (value.kind != keys::Value::Kind::map || value.children.empty()) {
    keys::refuse_type(value, "a map from values to conductivities, such as {1: 1.0, 2: 0.01}");
  }
  Conductivities all;
  for (const keys::Value& entry : value.children) {
    const std::optional<Number> key = parse_number(entry.key);
    if (!key) entry.refuse("must be a value of the volume, as in {1: 1.0, 2: 0.01}");
    if (std::ranges::count(all, *key, &TransportRule::Conductivity::value) > 0) {
      entry.refuse("is given twice");
    }
    all.push_back({*key, keys::as_finite(entry)});
    if (all.back().conductivity <= 0) {
      entry.refuse("must be above 0; leave an insulator out with `foreground`");
    }
  }
  return all;
}

keys::Value conductivities_value(const Conductivities& all) {
  keys::Value map;
  for (const auto& [value, conductivity] : all) {
    map.set(format_number(value), keys::number_value(conductivity));
  }
  return map;
}

void check_conductivities(const TransportRule& rule) {
  std::set<double> distinct;
  for (const auto& [value, conductivity] : rule.conductivities) {
    if (!std::isnormal(conductivity) || conductivity < 0) {
      throw InputError("transport.conductivity must be finite and above 0 for each value. Leave " +
                       exact_text(static_cast<double>(value)) + " out of the foreground instead");
    }
    distinct.insert(conductivity);
  }
  if (distinct.size() > transport::Materials::most) {
    throw InputError("transport.conductivity takes at most 256 different ones. Round them");
  }
  if (!distinct.empty() && *distinct.rbegin() > widest_contrast * *distinct.begin()) {
    throw InputError(
        "transport.conductivity: the highest may be at most 1e7 times the lowest. Leave an "
        "insulator out of the foreground instead");
  }
}

bool wants_potential(const Job& job, std::size_t axis) {
  return job.products.wants_map("potential") || job.products.wants_map(potential_name(axis));
}

transport::Solution solve_along(RankContext& context, transport::VoxelNodes& voxels,
                                transport::Materials& materials) {
  if (voxels.total() == 0) return {};
  const Job& job = context.job;
  transport::Goal goal =
      transport::goal_for(context, "transport", voxels.axis(), job.analysis.transport->tolerance,
                          wants_potential(job, voxels.axis()), transport::least_tolerance);
  goal.advice += ", or bring the conductivities closer";
  transport::Solution solution = solve(context.ranks, voxels, materials.graph_of(voxels), goal);
  voxels.disconnect();
  return solution;
}

class TransportCapability final : public Capability {
 public:
  [[nodiscard]] Declaration declaration() const override {
    return {.outputs = {{"potential",
                         "Writes transport's potential along each axis",
                         {potential_name(0), potential_name(1), potential_name(2)}}},
            .kept_as = "transport"};
  }

  void declare(keys::Keys& top, Analysis& analysis) const override {
    top.option("transport", analysis.transport, "Tortuosity and effective diffusivity",
               [](keys::Keys& keys, TransportRule& rule) {
                 keys.key("axes", rule.axes, keys::some_axes(), "Those to solve along");
                 keys.key("conductivity", rule.conductivities,
                          {"Mapping[float, float]", as_conductivities, conductivities_value},
                          "For each value of the foreground");
                 keys.key("tolerance", rule.tolerance, keys::real(keys::as_not_negative),
                          "Of the result, relative");
               });
  }

  [[nodiscard]] bool is_asked_for(const Job& job) const override {
    return job.analysis.transport.has_value();
  }
  [[nodiscard]] Needs needs(const Job& /*job*/) const override { return {final_foreground.name}; }

  void check(const Job& job) const override {
    if (!job.analysis.transport) {
      throw InputError("output.potential needs `transport`; add `transport: true`");
    }
    const TransportRule& rule = *job.analysis.transport;
    transport::AxisChoice{"transport", rule.axes}.check(job, "potential");
    if (!std::isfinite(rule.tolerance) || rule.tolerance < transport::least_tolerance ||
        rule.tolerance >= 1) {
      throw InputError("transport.tolerance must be at least 1e-12, and below 1");
    }
    if (job.analysis.foreground.all && rule.conductivities.empty()) {
      throw InputError(
          "transport with `foreground: all` lets every voxel conduct alike, whatever the volume "
          "holds. Give transport.conductivity for each value, or choose the phase that conducts, "
          "as "
          "in `foreground: {equals: 0}`");
    }
    check_conductivities(rule);
  }

  /// The solver's own memory is known, and checked, once the conducting voxels are.
  [[nodiscard]] MemoryNeed memory(const Job& job, Index depth) const override {
    return {.in_turn = job.voxels_in(depth) * dense_bytes(*job.volume)};
  }

  void run(Work& work) override {
    RankContext& context = work.context;
    const Timed solving(context.clock, "transport");
    transport::Materials materials(context, *work.get(final_foreground)->volumes().values);
    std::deque<transport::VoxelNodes> all = transport::find_paths(
        context, *work.get(final_foreground),
        {.axes = {"transport", context.job.analysis.transport->axes},
         .bytes_per_node = bytes_per_node,
         .visit = [&](Range planes, const Word* bits) { materials.count(planes, bits); }});
    const double mean_conductivity = materials.mean_conductivity();

    for (; !all.empty(); all.pop_front()) {
      transport::VoxelNodes& voxels = all.front();
      const std::size_t axis = voxels.axis();
      const transport::Solution solution = solve_along(context, voxels, materials);
      const transport::NodeValues potentials{solution.potentials.data(), NAN};
      add_section(context, voxels, potentials, "potential_sections", work.summary);
      if (wants_potential(context.job, axis)) {
        write_values(context, work.sink, voxels, potentials, potential_name(axis));
      }

      const double length =
          static_cast<double>(voxels.box()[axis].size()) * voxels.cells().voxel_size[axis];
      const double diffusivity = solution.flow * materials.best() * length * length /
                                 static_cast<double>(context.frame.sample_voxels);
      const auto add = [&](const std::string& name, auto value) {
        work.summary.attributes.push_back({name + "_" + axis_letters[axis], value});
      };
      add("effective_diffusivity", diffusivity);
      add("formation_factor", diffusivity > 0 ? 1 / diffusivity : HUGE_VAL);
      add("tortuosity", diffusivity > 0 ? mean_conductivity / diffusivity : HUGE_VAL);
      add("transport_iterations", solution.iterations);
      add("transport_error", solution.error);
    }
  }
};

}  // namespace

std::unique_ptr<Capability> transport_capability() {
  return std::make_unique<TransportCapability>();
}

}  // namespace voxspan
