#include "engine/sweep/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/support/varint.hpp"

namespace ppt {
namespace {

constexpr std::size_t kMostRows = 50'000'000;

/// Opens the application, with its kernels up to the last one that is wanted.
App open_wanted(const Plan::Application& named, const Plan& plan) {
  if (!named.program.empty())
    throw Error(
        named.label,
        "only 'ppt sweep' traces a plan's programs; here, name a folder that 'ppt trace' wrote");
  const std::filesystem::path& folder = named.folder;
  App app = open_app(folder, plan.isa);
  try {
    if (app.kernels.empty()) throw Error("it has no kernel");
    check_kernels(app, plan.options);
  } catch (const Error& error) {
    throw Error(folder, error.what());
  }
  while (!plan.options.wants(app.kernels.back().id)) app.kernels.pop_back();
  return app;
}

void put_kernel(std::string& bytes, std::optional<unsigned> id) {
  put_varint(bytes, id ? std::uint64_t{*id} + 1 : 0);
}

std::optional<unsigned> take_kernel(ByteReader& in) {
  const std::uint64_t id = in.varint();
  return id > 0 ? std::optional(static_cast<unsigned>(id - 1)) : std::nullopt;
}

/// Calls `visit` with each of a result's figures.
template <class Result, class Visit>
void each_figure(Result& result, const Visit& visit) {
  visit(result.area_mm2);
  visit(result.energy_j);
  for (auto& time_us : result.causes.stack_us.values) visit(time_us);
  for (auto& time_us : result.causes.limited_us.values) visit(time_us);
}

}  // namespace

SweepTasks::SweepTasks(const Plan& plan) : designs(plan), options(plan.options) {
  options.on_kernel = {};
  options.on_progress = {};
  const bool in_stream = options.launch == LaunchMode::kStream;
  for (std::size_t index = 0; index < plan.apps.size(); ++index) {
    App app = open_wanted(plan.apps[index], plan);
    warnings.push_back(std::move(app.warnings));
    for (KernelSource& source : app.kernels) {
      const bool wanted = options.wants(source.id);
      if (!wanted && !in_stream) continue;
      if (!in_stream || units.size() == index)
        units.push_back({.app = index, .kernels = {app.isa, {}, {}, app.gpu}});
      units.back().rows += wanted ? 1 : 0;
      units.back().cost += source.cost;
      units.back().kernels.kernels.push_back(std::move(source));
    }
  }
  for (const KernelSet& unit : units) rows += unit.rows * designs.capacity();
  if (rows > kMostRows) {
    throw Error(fmt::format(
        "the plan has {} rows, more than the limit of 50,000,000; choose fewer kernels or points",
        fmt::group_digits(rows)));
  }
  if (!in_stream) options.kernels.clear();
}

std::string TaskResult::encode() const {
  std::string bytes;
  put_varint(bytes, rows.size());
  for (const SweepRow& row : rows) {
    put_kernel(bytes, row.kernel);
    put_bytes(bytes, row.error);
    put_varint(bytes, std::bit_cast<std::uint64_t>(row.time_us));
    put_bytes(bytes, row.cells);
  }
  put_varint(bytes, is_ruled_out ? 1 : 0);
  each_figure(*this,
              [&](double figure) { put_varint(bytes, std::bit_cast<std::uint64_t>(figure)); });
  for (const Warning& warning : warnings) {
    put_kernel(bytes, warning.kernel);
    put_bytes(bytes, warning.text);
  }
  return bytes;
}

TaskResult TaskResult::decode(std::string_view bytes) {
  TaskResult result;
  ByteReader in(bytes);
  const std::uint64_t rows = in.varint();
  check_data(rows > 0);
  while (result.rows.size() < rows) {
    SweepRow& row = result.rows.emplace_back();
    row.kernel = take_kernel(in);
    row.error = in.bytes();
    row.time_us = std::bit_cast<double>(in.varint());
    row.cells = in.bytes();
  }
  result.is_ruled_out = in.varint() != 0;
  each_figure(result, [&](double& figure) { figure = std::bit_cast<double>(in.varint()); });
  while (!in.empty()) result.warnings.push_back({take_kernel(in), std::string(in.bytes())});
  return result;
}

}  // namespace ppt
