// The dynamic loader tells its auditor (rtld-audit(7)) of each file that it looks for, and of each
// that it has mapped, before any of the file's code runs. That holds for `dlopen` too. The auditor
// - gives it a stand-in in place of NVIDIA's library, wherever the program looks for that;
// - points the functions of a statically linked runtime, or of Python's bindings, at the stand-in;
// - makes the functions of NVIDIA's other libraries fail by name.

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "drivers/loader/absent_libraries.hpp"
#include "drivers/loader/elf_image.hpp"
#include "drivers/loader/patch.hpp"

namespace ppt::loader {
namespace {

// The loader holds a lock while it calls the auditor, so these need none.
std::array<char, PATH_MAX> folder;  // of the auditor, and so of the stand-ins

/// A stand-in that is preloaded into every process.
struct Preloaded {
  std::string_view soname;
  const link_map* map = nullptr;
};
constinit Preloaded driver{"libcuda.so.1"};
constinit Preloaded runtime_12{"libcudart.so.12"};
constinit Preloaded runtime_13{"libcudart.so.13"};

bool are_all_preloaded() {
  return driver.map != nullptr && runtime_12.map != nullptr && runtime_13.map != nullptr;
}

/// The program's own file has no name in the loader's list.
const char* path_of(const link_map& map) {
  return *map.l_name == '\0' ? "/proc/self/exe" : map.l_name;
}

/// Where a preloaded stand-in has its functions.
class Exports {
 public:
  explicit Exports(const Preloaded& library)
      : base_(library.map->l_addr), image_(library.map->l_name) {}

  [[nodiscard]] std::optional<std::uintptr_t> address_of(std::string_view name) const {
    const Elf64_Sym* const function = image_.dynamic_symbols().function(name);
    return function != nullptr ? std::optional(base_ + function->st_value) : std::nullopt;
  }

 private:
  std::uintptr_t base_;
  ElfImage image_;
};

void redirect_runtime(const link_map& map, const ElfImage& image, const Preloaded& version) {
  const Exports particular(version);
  const Exports common(driver);
  const Symbols symbols = image.all_symbols();
  for (const Elf64_Sym& symbol : symbols.entries) {
    const std::string_view name = symbols.function_name(symbol);
    if (!name.starts_with("cuda") && !name.starts_with("__cuda")) continue;
    std::optional<std::uintptr_t> target = particular.address_of(name);
    if (!target) target = common.address_of(name);
    if (!target || redirect(map.l_addr, symbol, *target, Transfer::kJump)) continue;
    // With two runtimes each doing a part, the program's results would be wrong.
    ::dprintf(STDERR_FILENO,
              "ppt: error: cannot redirect %.*s in %s; link it with CUDA's shared runtime\n",
              static_cast<int>(name.size()), name.data(), path_of(map));
    ::_exit(1);
  }
}

void refuse_calls(const link_map& map, const ElfImage& image, const AbsentLibrary& library) {
  const std::optional<std::uintptr_t> refusal = Exports(driver).address_of("pptRefuseLibraryCall");
  const Symbols symbols = image.dynamic_symbols();
  for (const Elf64_Sym& symbol : symbols.entries) {
    const std::string_view name = symbols.function_name(symbol);
    // One that is too short to patch stays, and fails for want of NVIDIA's driver.
    if (refusal && name.starts_with(library.prefix) && !works_without_gpu(name))
      redirect(map.l_addr, symbol, *refusal, Transfer::kCall);
  }
}

/// drivers/cuda/python_bindings.cpp says why.
void wrap_python_bindings(const link_map& map, const ElfImage& image) {
  const Symbols symbols = image.dynamic_symbols();
  const Elf64_Sym* const start = symbols.function("PyInit_cyruntime");
  const std::optional<std::uintptr_t> wrap = Exports(driver).address_of("pptWrapPythonBindings");
  if (start == nullptr || !wrap) return;
  const auto wrapped = reinterpret_cast<std::uintptr_t (*)(std::uintptr_t)>(*wrap);
  rebind(map, static_cast<std::size_t>(start - symbols.entries.data()),
         wrapped(map.l_addr + start->st_value));
}

void prepare(const link_map& map) {
  if (&map == driver.map) return;
  const ElfImage image(path_of(map));
  const std::string_view soname = image.dynamic_name(DT_SONAME);
  if (const AbsentLibrary* const library = absent_library(&AbsentLibrary::file, soname))
    return refuse_calls(map, image, *library);
  if (std::strstr(map.l_name, "/cuda/bindings/cyruntime.") != nullptr)
    return wrap_python_bindings(map, image);
  const StaticRuntime runtime = image.static_runtime();
  if (runtime == StaticRuntime::k12) redirect_runtime(map, image, runtime_12);
  if (runtime == StaticRuntime::k13) redirect_runtime(map, image, runtime_13);
}

/// The program and the user's own preloads are mapped before the stand-ins, so they wait for those.
void note_mapped(const link_map& map) {
  if (are_all_preloaded()) return prepare(map);
  const ElfImage image(path_of(map));
  for (Preloaded* const library : {&driver, &runtime_12, &runtime_13}) {
    if (image.dynamic_name(DT_SONAME) == library->soname) library->map = &map;
  }
  if (!are_all_preloaded()) return;
  for (const link_map* earlier = &map; earlier != nullptr; earlier = earlier->l_prev)
    prepare(*earlier);
}

/// The stand-in for a library that is asked for by any path, with its full version or with none.
/// Returns null if there is none. The result lasts until the next call.
const char* stand_in_for(const char* path) {
  static std::array<char, PATH_MAX> found;
  const char* const name = ::basename(path);  // NOLINT(concurrency-mt-unsafe): GNU's form is safe
  const char* const suffix = std::strstr(name, ".so");
  if (suffix == nullptr || std::string_view(name).starts_with("libppt_")) return nullptr;
  const auto exists = [&](long version) {
    const int length = std::snprintf(found.data(), found.size(), "%s/%.*s.so.%ld", folder.data(),
                                     static_cast<int>(suffix - name), name, version);
    return length < PATH_MAX && ::access(found.data(), R_OK) == 0;
  };
  constexpr std::array kNewestVersions{13L, 9L, 1L};  // of the toolkit, of cuDNN and of the driver
  const bool has_stand_in = suffix[3] == '.'
                                ? exists(std::strtol(suffix + 4, nullptr, 10))
                                : suffix[3] == '\0' && std::ranges::any_of(kNewestVersions, exists);
  return has_stand_in ? found.data() : nullptr;
}

}  // namespace
}  // namespace ppt::loader

#pragma GCC visibility push(default)

extern "C" unsigned la_version(unsigned version) {
  using ppt::loader::folder;
  Dl_info own{};
  if (::dladdr(&folder, &own) == 0 || ::realpath(own.dli_fname, folder.data()) == nullptr) return 0;
  *std::strrchr(folder.data(), '/') = '\0';
  return std::min<unsigned>(version, LAV_CURRENT);
}

extern "C" char* la_objsearch(const char* name, std::uintptr_t* /*cookie*/, unsigned stage) {
  const char* const stand_in = stage == LA_SER_ORIG ? ppt::loader::stand_in_for(name) : nullptr;
  return const_cast<char*>(stand_in != nullptr ? stand_in : name);
}

extern "C" unsigned la_objopen(link_map* map, Lmid_t space, std::uintptr_t* /*cookie*/) {
  if (ppt::loader::kCanPatch && space == LM_ID_BASE) ppt::loader::note_mapped(*map);
  return 0;  // No binding of a symbol is audited, so calls cost no more than without an auditor.
}

#pragma GCC visibility pop
