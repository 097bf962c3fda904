#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <utility>

#include "kernels/base/text.hpp"
#include "kernels/custom/compiler.hpp"
#include "kernels/device/shared_library.hpp"

namespace halotone {
namespace {

struct NvrtcLibrary : SharedLibrary {
  NvrtcLibrary() : SharedLibrary(fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000)) {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    version = 10 * major + minor;
    // NVRTC looks for its other half only on the loader's path, or among what is loaded.
    open(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    architectures.resize(count);
    nvrtcGetSupportedArchs(architectures.data());
  }

  HALOTONE_LOADED(nvrtcVersion);
  HALOTONE_LOADED(nvrtcGetErrorString);
  HALOTONE_LOADED(nvrtcGetNumSupportedArchs);
  HALOTONE_LOADED(nvrtcGetSupportedArchs);
  HALOTONE_LOADED(nvrtcCreateProgram);
  HALOTONE_LOADED(nvrtcDestroyProgram);
  HALOTONE_LOADED(nvrtcAddNameExpression);
  HALOTONE_LOADED(nvrtcGetLoweredName);
  HALOTONE_LOADED(nvrtcCompileProgram);
  HALOTONE_LOADED(nvrtcGetProgramLogSize);
  HALOTONE_LOADED(nvrtcGetProgramLog);
  HALOTONE_LOADED(nvrtcGetCUBINSize);
  HALOTONE_LOADED(nvrtcGetCUBIN);
  HALOTONE_LOADED(nvrtcGetPTXSize);
  HALOTONE_LOADED(nvrtcGetPTX);

  int version = 0;                 // 130 for 13.0.
  std::vector<int> architectures;  // Rising.
};

const NvrtcLibrary& nvrtc() {
  static const NvrtcLibrary kLibrary;
  return kLibrary;
}

/// The embedded headers, and stand-ins for the standard ones that they and CUDA programmers' habits include.
std::map<std::string, std::string> header_texts() {
  std::map<std::string, std::string> texts{{"vector", "namespace std { template <class T> class vector; }"}};
  texts["stdint.h"] =
      "#pragma once\nusing uint8_t = unsigned char; using uint16_t = unsigned short; using uint32_t = "
      "unsigned;\n"
      "using int8_t = signed char; using int16_t = short; using int32_t = int;\n"
      "using uint64_t = unsigned long long; using int64_t = long long;\n"
      "namespace std { using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; }";
  texts["cstdint"] = "#include <stdint.h>";
  for (const char* built_in :
       {"cuda.h", "cuda_runtime.h", "device_launch_parameters.h", "math.h", "cmath", "stdio.h", "cstdio"})
    texts[built_in] = "";
  for (const auto& [path, text] : embedded_kernel_headers()) texts[std::string(path)] = text;
  return texts;
}

class NvrtcProgram {
 public:
  explicit NvrtcProgram(const std::string& text) {
    const std::map<std::string, std::string> headers = header_texts();
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& header : headers) {
      names.push_back(header.first.c_str());
      texts.push_back(header.second.c_str());
    }
    require(nvrtc().nvrtcCreateProgram(&program_, text.c_str(), "halotone.cu", static_cast<int>(names.size()),
                                       texts.data(), names.data()));
  }

  ~NvrtcProgram() { nvrtc().nvrtcDestroyProgram(&program_); }
  NvrtcProgram(const NvrtcProgram&) = delete;
  NvrtcProgram& operator=(const NvrtcProgram&) = delete;

  [[nodiscard]] nvrtcProgram get() const { return program_; }

  static void require(nvrtcResult result) {
    if (result != NVRTC_SUCCESS)
      throw Error(fmt::format("NVRTC failed: {}.", nvrtc().nvrtcGetErrorString(result)));
  }

  template <class GetSize, class Get>
  std::string output(GetSize* get_size, Get* get_bytes) const {
    std::size_t size = 0;
    require(get_size(program_, &size));
    std::string bytes(size, '\0');
    require(get_bytes(program_, bytes.data()));
    return bytes;
  }

 private:
  nvrtcProgram program_ = nullptr;
};

/// The number that stands just before `unit`, or zero.
int number_before(std::string_view text, std::string_view unit) {
  const std::size_t end = text.find(unit);
  if (end == std::string_view::npos) return 0;
  text = text.substr(0, end);
  return parse_number<int>(text.substr(text.find_last_not_of("0123456789") + 1)).value_or(0);
}

/// The log has "FILE(LINE): error: ...", and then lines that quote the source or say what was being
/// instantiated. An error in one of halotone's headers is given the user's line that led to it.
std::vector<Diagnostic> read_compiler_log(std::string_view log, int fallback_line) {
  std::vector<Diagnostic> found;
  const std::string led_from = fmt::format(" of {}", kUserFileName);
  for (const std::string_view line : split(log, "\n")) {
    const std::size_t kind = line.find("): ");
    const std::size_t message = line.find(": ", kind + 3);
    // NVRTC 12.0 puts the place of an instantiation on a line of its own.
    if (const bool is_place = line.starts_with(kUserFileName) && line.ends_with("): here");
        is_place || line.starts_with(' ')) {
      if (const int number = number_before(line, is_place ? "): here" : led_from);
          number > 0 && !found.empty())
        found.back().line = number;
    } else if (line.starts_with("ptxas")) {
      if (line.find("Unresolved extern function '_Z6effect") != std::string_view::npos) {
        found.push_back({fallback_line, true,
                         "write it as: __device__ Pixel effect(int x, int y, Inputs in, Params params)"});
      } else if (line.find(" fatal ") != std::string_view::npos ||
                 line.find(" error ") != std::string_view::npos) {
        found.push_back({fallback_line, true, std::string(trim(line.substr(line.find(':') + 1)))});
      }
    } else if (kind != std::string_view::npos && message != std::string_view::npos) {
      const bool is_error = line.substr(kind, message - kind).find("error") != std::string_view::npos;
      const bool is_users = line.starts_with(kUserFileName);
      if (is_error || is_users)
        found.push_back({is_users ? number_before(line, "): ") : fallback_line, is_error,
                         std::string(line.substr(message + 2))});
    }
  }
  return found;
}

/// There is no --generate-line-info, with which the checked build crashes NVRTC 12.0.
std::vector<std::string> compiler_options(int architecture, bool native, KernelBuild build) {
  std::vector<std::string> options{
      fmt::format("--gpu-architecture={}_{}", native ? "sm" : "compute", architecture), "--std=c++17",
      "--ptxas-options=-v", "--diag-suppress=161"};  // An unknown pragma: ours.
  // What comes from the cache has no report of its registers.
  if (nvrtc().version >= 129) options.emplace_back("--no-cache");
  if (build == KernelBuild::Checked)
    options.insert(options.end(),
                   {"-DHALOTONE_CHECKED", fmt::format("--maxrregcount={}", kCheckedRegisters)});
  return options;
}

}  // namespace

std::string why_no_compiler() {
  try {
    nvrtc();
    return {};
  } catch (const Error& error) {
    return fmt::format("{}, so install NVRTC, which comes with CUDA Toolkit {}", error.what(),
                       CUDART_VERSION / 1000);
  }
}

CompiledKernel compile_kernel(const Declaration& declaration, int architecture, KernelBuild build) {
  if (const std::string why = why_no_compiler(); !why.empty())
    throw Error(fmt::format("kernel files cannot be compiled: {}.", why));
  const NvrtcLibrary& library = nvrtc();
  const auto later = std::ranges::upper_bound(library.architectures, architecture);
  if (later == library.architectures.begin())
    throw Error(
        fmt::format("this NVRTC cannot compile for sm_{}. Install an earlier CUDA Toolkit.", architecture));
  const bool native = later[-1] == architecture;
  const std::vector<std::string> options = compiler_options(later[-1], native, build);
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), &std::string::c_str);

  const NvrtcProgram program(program_text(declaration));
  const std::string entry = entry_name(declaration);
  NvrtcProgram::require(library.nvrtcAddNameExpression(program.get(), entry.c_str()));
  const nvrtcResult result =
      library.nvrtcCompileProgram(program.get(), static_cast<int>(words.size()), words.data());
  const std::string log = program.output(library.nvrtcGetProgramLogSize, library.nvrtcGetProgramLog);
  std::vector<Diagnostic> diagnostics = read_compiler_log(log, declaration.rival_line);
  if (result != NVRTC_SUCCESS) {
    std::ranges::stable_partition(diagnostics, &Diagnostic::is_error);
    if (diagnostics.empty() || !diagnostics.front().is_error)
      diagnostics.insert(
          diagnostics.begin(),
          {1, true, fmt::format("{}: {}", library.nvrtcGetErrorString(result), trim(log.c_str()))});
    throw CompileError(declaration.path, std::move(diagnostics));
  }
  const char* lowered = nullptr;
  NvrtcProgram::require(library.nvrtcGetLoweredName(program.get(), entry.c_str(), &lowered));
  std::string_view report = log;
  report.remove_prefix(std::min(report.find(fmt::format("entry function '{}'", lowered)), report.size()));
  report = report.substr(0, report.find("Compiling entry"));
  diagnostics.insert(diagnostics.begin(), declaration.warnings.begin(), declaration.warnings.end());
  return {.code = native ? program.output(library.nvrtcGetCUBINSize, library.nvrtcGetCUBIN)
                         : program.output(library.nvrtcGetPTXSize, library.nvrtcGetPTX),
          .entry = lowered,
          .architecture = later[-1],
          .registers = number_before(report, " registers"),
          .shared_bytes = number_before(report, " bytes smem"),
          .spill_bytes = number_before(report, " bytes stack frame"),
          .warnings = std::move(diagnostics),
          .most_registers = build == KernelBuild::Checked && !native ? kCheckedRegisters : 0};
}

}  // namespace halotone
