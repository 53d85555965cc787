#pragma once

#include <span>

#include "core/launch_log.hpp"

// The reports of reports.hpp, for predictions whose launches are in a log.
namespace ppt {

struct Explained;

/// Takes a report piece by piece.
using TextSink = std::function<void(std::string_view)>;

/// There is a log for each prediction.
std::string summary(std::span<const Prediction> predictions, std::span<const LaunchLog> logs);
void write_json_report(const Explained& explained, const LaunchLog& log, const TextSink& write);
void write_csv_report(const Prediction& prediction, const LaunchLog& log, const TextSink& write);
/// As `ncu --csv --page raw --print-units base` lays it out, with the metrics that ppt has.
void write_ncu_csv(const LaunchLog& log, const TextSink& write);

}  // namespace ppt
