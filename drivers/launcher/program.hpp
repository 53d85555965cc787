#pragma once

#include <filesystem>

#include "core/hardware/gpu.hpp"
#include "toolchain/process.hpp"

namespace ppt::run {

/// The executable that a command names, as a shell finds it.
std::filesystem::path find_program(const std::string& name);

/// How the user's nvcc makes a program of a `.cu` file.
struct Compilation {
  std::filesystem::path source;
  toolchain::Invocation nvcc;
  std::filesystem::path program;
  std::string note;  ///< where nvcc cannot target the GPU
};

Compilation plan_compilation(const std::filesystem::path& source, const Gpu& gpu,
                             const std::filesystem::path& folder);

/// Has the source see these macros, each a name and its value.
void define_macros(const std::vector<std::pair<std::string, std::string>>& macros,
                   Compilation& plan);

/// nvcc's output goes to standard error. If nvcc rejects the source, this throws with `hint` in the
/// message.
void compile(const Compilation& plan, const std::string& hint);

}  // namespace ppt::run
