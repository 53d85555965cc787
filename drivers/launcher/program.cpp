#include "drivers/launcher/program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/support/whole_file.hpp"
#include "drivers/launcher/preload.hpp"
#include "toolchain/descriptor.hpp"
#include "toolchain/tools.hpp"
#include "toolchain/workspace.hpp"

namespace ppt::run {

namespace fs = std::filesystem;

namespace {

/// Links a source with the libraries that it calls. Those with a stand-in are linked from ppt's own
/// folder, so the toolkit need not have them.
std::vector<std::string> library_flags(const fs::path& nvcc, const std::string& major,
                                       const fs::path& folder) {
  // A wheel has its libraries in lib, where its nvcc may not look. Nor need the loader know a
  // toolkit's folders.
  const fs::path toolkit = canonical(nvcc).parent_path().parent_path();
  std::vector<std::string> flags{"-L" + folder.string(), "-Xlinker",
                                 fmt::format("--as-needed,-Y{0},-rpath,{1}/lib64:{1}/lib",
                                             (folder / "absent").string(), toolkit.string())};
  if (exists(toolkit / "lib/libcudadevrt.a") && !exists(toolkit / "lib/libcudart.so"))
    flags.push_back("-L" + (toolkit / "lib").string());
  const auto link_own = [&](const std::string& name, const std::string& number) {
    const std::string file = fmt::format("lib{}.so.{}", name, number);
    create_symlink(stand_in_folder() / file, folder / fmt::format("lib{}.so", name));
    flags.push_back("-l" + name);
  };
  link_own("cudart", major);
  link_own("cuda", "1");
  link_own("cublas", major);
  link_own("cublasLt", major);
  link_own("cudnn", "9");
  link_own("nvidia-ml", "1");
  // The linker searches -Y last, so an empty library there serves only a toolkit that has none.
  create_directory(folder / "absent");
  for (const std::string name :
       {"nvrtc", "nvJitLink", "cufft", "curand", "cusolver", "cusparse", "nccl"}) {
    toolchain::write_bytes(folder / "absent" / ("lib" + name + ".a"), "!<arch>\n");
    flags.push_back("-l" + name);
  }
  return flags;
}

}  // namespace

fs::path find_program(const std::string& name) {
  if (name.find('/') == std::string::npos) {
    if (const auto found = toolchain::find_on_path(name)) return *found;
    const bool here = !name.empty() && fs::exists(name);
    throw Error(name, "no such command on PATH" + (here ? " (did you mean ./" + name + "?)" : ""));
  }
  if (::access(name.c_str(), F_OK) != 0) toolchain::fail(name, errno);
  if (!fs::is_regular_file(name) || ::access(name.c_str(), X_OK) != 0)
    throw Error(name, "not an executable or a .cu file");
  return name;
}

namespace {

/// From Hopper on, instructions such as `wgmma` need the target that ends in `a`. With `-arch`,
/// nvcc would also compile for the plain target, and fail there.
std::string target_flag(unsigned version) {
  constexpr unsigned kFirstWithOwnFeatures = 90;
  if (version < kFirstWithOwnFeatures) return fmt::format("-arch=sm_{}", version);
  return fmt::format("--generate-code=arch=compute_{0}a,code=[sm_{0}a,compute_{0}a]", version);
}

}  // namespace

Compilation plan_compilation(const fs::path& source, const Gpu& gpu, const fs::path& folder) {
  if (::access(source.c_str(), R_OK) != 0) toolchain::fail(source, errno);
  const fs::path nvcc = toolchain::cuda_tools("nvcc").front();
  // Older code runs on a newer GPU, but not the other way round.
  const std::vector<unsigned> versions = toolchain::architectures_of(nvcc);
  const auto newer = std::ranges::upper_bound(versions, gpu.sm_version);
  const unsigned version = newer == versions.begin() ? *newer : *std::prev(newer);

  Compilation plan;
  plan.source = source;
  plan.program = folder / "bin" / source.stem();
  create_directory(plan.program.parent_path());
  plan.nvcc.file = nvcc;
  // With `-cudart none`, nvcc would leave out the device link that `-rdc=true` needs.
  plan.nvcc.arguments = {"-cudart",
                         "shared",
                         "-lineinfo",
                         "-O2",
                         target_flag(version),
                         source.native().starts_with('-') ? "." / source : source,
                         "-o",
                         plan.program};
  constexpr unsigned kOldestOfCuda13 = 75;
  const std::string major = versions.front() < kOldestOfCuda13 ? "12" : "13";
  std::ranges::move(library_flags(nvcc, major, folder), std::back_inserter(plan.nvcc.arguments));
  plan.nvcc.output = STDERR_FILENO;
  plan.nvcc.variables["TMPDIR"] = folder;  // nvcc leaves its files behind if it is killed.
  if (version != gpu.sm_version) {
    plan.note = fmt::format("{} cannot target {} (sm_{}), so {} is compiled for sm_{}",
                            nvcc.string(), gpu.name, gpu.sm_version, source.string(), version);
  }
  return plan;
}

// nvcc would pass the text of -D through a shell, and define a name such as T for CUDA's own
// headers.
void define_macros(const std::vector<std::pair<std::string, std::string>>& macros,
                   Compilation& plan) {
  std::string text;
  for (const auto& [name, value] : macros) text += fmt::format("#define {} {}\n", name, value);
  const fs::path header = plan.program.parent_path() / "ppt_variant.h";
  write_whole_file(header, text);
  plan.nvcc.arguments.insert(plan.nvcc.arguments.end(), {"--pre-include", header});
}

void compile(const Compilation& plan, const std::string& hint) {
  const toolchain::Ending ending = toolchain::wait_for(toolchain::start(plan.nvcc));
  if (ending.signal != 0) throw Error(plan.source, "nvcc " + ending.text());
  if (ending.code != 0) throw Error(plan.source, "nvcc could not compile it" + hint);
}

}  // namespace ppt::run
