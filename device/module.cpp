#include "device/module.hpp"

#include <algorithm>
#include <utility>

#include "core/support/text.hpp"

namespace ppt::device {
namespace {

Failure both(const Failure& sass, const Failure& ptx) {
  if (std::string_view(sass.what()) == ptx.what()) return ptx;
  return Failure(ptx.problem(), sass.what() + std::string("; nor can PTX run: ") + ptx.what());
}

Failure lacking(Problem problem, Isa isa, const std::string& name) {
  return Failure(problem, std::string("the program's ") + name_of(isa) + " has no " + name);
}

}  // namespace

Module::Module(const CodeImage& image, const Gpu& gpu, const Options& options,
               Supervisor& supervisor, emulator::DeviceMemory& memory)
    : options_(options) {
  const CodeUnit::Surroundings surroundings{gpu, options, supervisor, memory};
  const CodeUnit& sass = machine_code_.emplace_back(Isa::kSass, image, surroundings);
  for (const std::string_view part :
       image.linked_from.empty() ? std::vector{image.bytes} : image.linked_from) {
    ptx_.emplace_back(Isa::kPtx, CodeImage{part, {}}, surroundings, &sass);
  }
}

template <class Has>
CodeUnit* Module::find(Isa isa, const Has& has) {
  std::list<CodeUnit>& units = isa == Isa::kSass ? machine_code_ : ptx_;
  for (CodeUnit& unit : units) {
    if (unit.first().module && has(unit)) return &unit;
  }
  for (CodeUnit& unit : units) {
    if (const std::optional<Failure>& failure = unit.first().failure) throw Failure(*failure);
  }
  return nullptr;
}

template <class In>
auto Module::in_best_isa(const In& in) {
  if (const std::optional<Isa> isa = options_.isa) return in(*isa, nullptr);
  try {
    return in(Isa::kSass, nullptr);
  } catch (const Failure& without_sass) {
    try {
      return in(Isa::kPtx, &without_sass);
    } catch (const Failure& without_ptx) {
      // Machine code that loads has settled that the name is unknown.
      const Problem problem = without_sass.problem();
      if (problem == Problem::kNoSuchKernel || problem == Problem::kNoSuchVariable)
        throw Failure(without_sass);
      throw both(without_sass, without_ptx);
    }
  }
}

std::vector<std::string> Module::kernel_names() {
  return in_best_isa([&](Isa isa, const Failure*) {
    std::set<std::string> names;
    find(isa, [&](CodeUnit& unit) {
      for (std::string& name : unit.kernel_names()) names.insert(std::move(name));
      return false;
    });
    return std::vector(names.begin(), names.end());
  });
}

bool Module::has_kernel(const std::string& name) {
  return functions_.contains(name) || std::ranges::binary_search(kernel_names(), name);
}

Function Module::function_in(Isa isa, const std::string& name) {
  CodeUnit* const unit = find(isa, [&](CodeUnit& one) { return one.piece_with(name) != nullptr; });
  if (unit == nullptr) throw lacking(Problem::kNoSuchKernel, isa, name);
  const toolchain::DeviceCode& code = unit->piece_with(name)->code;
  // Only linked code knows the needs of functions in other files.
  const CodeUnit::Piece* const linked = machine_code_.front().loaded();
  const toolchain::DeviceCode& built =
      linked != nullptr && linked->code.functions.contains(name) ? linked->code : code;
  const toolchain::DeviceCode::Resources& resources = built.functions.at(name);
  Function function;
  function.module = this;
  function.kernel = &unit->signature(name);
  function.registers = resources.registers;
  function.static_shared = resources.shared;
  function.local = resources.local;
  function.constant = resources.constant;
  function.clusters = function.kernel->clusters;
  function.ptx_version = code.ptx_version;
  function.sm_version = built.sm_version;
  return function;
}

Function Module::fall_back(const std::string& name, const std::string& reason) {
  Function function = function_in(Isa::kPtx, name);
  function.note = "PTX runs in place of SASS: " + reason;
  function.warning = machine_code_.front().is_unreadable() ? function.note
                                                           : demangled(name) + ": " + function.note;
  return function;
}

Function& Module::function(const std::string& name) {
  const auto known = functions_.find(name);
  if (known != functions_.end()) return known->second;
  Function best = in_best_isa([&](Isa isa, const Failure* without_sass) {
    return without_sass != nullptr ? fall_back(name, without_sass->what()) : function_in(isa, name);
  });
  return functions_.emplace(name, std::move(best)).first->second;
}

/// What the program has set stays.
void Module::run_as_ptx(Function& function, const std::string& reason) {
  Function ptx = fall_back(function.kernel->name, reason);
  function.kernel = ptx.kernel;
  function.note = std::move(ptx.note);
  function.warning = std::move(ptx.warning);
}

void Module::make_ready(const Function& asked) {
  const std::string& name = asked.kernel->name;
  if (ready_.contains(name)) return;
  Function& function = this->function(name);
  const bool may_fall_back = !options_.isa;
  try {
    if (!function.kernel->code) machine_code_.front().decoded(name);
  } catch (const Failure& without_sass) {
    if (!may_fall_back) throw;
    try {
      run_as_ptx(function, without_sass.what());
    } catch (const Failure& without_ptx) {
      throw both(without_sass, without_ptx);
    }
  }
  try {
    if (const std::string& lack = function.kernel->unsupported; may_fall_back && !lack.empty())
      run_as_ptx(function, lack);
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): SASS runs, up to that instruction
  }
  ready_.insert(name);
}

emulator::Module::Variable Module::variable(const std::string& name) {
  return in_best_isa([&](Isa isa, const Failure*) {
    const auto in = [&](CodeUnit& unit) { return unit.first().module->variable(name); };
    CodeUnit* const unit = find(isa, [&](CodeUnit& one) { return in(one).has_value(); });
    if (unit == nullptr) throw lacking(Problem::kNoSuchVariable, isa, name);
    return *in(*unit);
  });
}

void Module::reset() {
  for (CodeUnit& unit : ptx_) unit.reset();
  machine_code_.front().reset();
}

}  // namespace ppt::device
