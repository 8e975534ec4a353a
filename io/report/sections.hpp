#pragma once

#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "io/export/markup.hpp"
#include "io/export/result_file.hpp"
#include "io/report/colours.hpp"
#include "io/report/report.hpp"

/// The parts of a result's page, in their order. Each is empty if it was not measured.
namespace voxspan::io::report {

Markup subtitle(const ResultFile& result, const Config& config);
Markup headlines(const ResultFile& result, const Config& config);

Markup slices_section(const ResultFile& result, const Config& config, const LabelColours& colours,
                      const ReportResources& resources);

Markup sizes_section(const ResultFile& result);
Markup percolation_section(const ResultFile& result);
Markup profiles_section(const ResultFile& result);
Markup phases_section(const ResultFile& result);

/// The rows of `table` that have the most voxels, as many as a page shows, the largest first.
std::vector<Index> largest_rows(const ResultFile& result, const std::string& table);

Markup components_section(const ResultFile& result, const std::vector<Index>& rows,
                          const LabelColours& colours);

Markup timings_section(const ResultFile& result);
Markup config_section(const ResultFile& result);

}  // namespace voxspan::io::report
