#pragma once

// What a kernel file says of itself in its `#pragma halotone` lines. Reading them compiles nothing.

#include <string>
#include <vector>

#include "kernels/base/error.hpp"
#include "kernels/custom/rivals.hpp"

namespace halotone {

struct Diagnostic {
  int line = 1;
  bool is_error = true;
  std::string text;
};

/// A line each, as compilers print them: "FILE:LINE: error: ...".
std::string diagnostics_text(std::string_view file, const std::vector<Diagnostic>& diagnostics);

/// A file that does not compile.
struct CompileError : Error {
  CompileError(std::string_view file, std::vector<Diagnostic> found)
      : Error(diagnostics_text(file, found)), diagnostics(std::move(found)) {}

  std::vector<Diagnostic> diagnostics;
};

struct Slider {
  std::string name;  ///< Its field of `Params`.
  std::string key;   ///< The same in chain text, which has no capitals.
  std::string help;
  std::string initial;
  bool whole = false;
  double low = 0;
  double high = 0;
};

struct KernelShape {
  Size grid;  ///< In blocks.
  Block block;
  int shared_bytes = 0;
};

struct Declaration {
  struct Formula {
    std::string text;
    int line = 1;
  };

  std::string path;
  std::string text;
  const Rival* rival = nullptr;  ///< Null for an effect.
  int rival_line = 1;
  Block block{32, 8};
  bool fixed_block = false;
  Formula grid{"divide_up(width, blockDim.x), divide_up(height, blockDim.y)"};
  Formula shared{"0"};
  std::vector<Slider> sliders;
  bool reads_last = false;
  std::vector<Diagnostic> warnings;

  [[nodiscard]] std::string name() const { return path.substr(path.rfind('/') + 1); }

  /// `amount` is the rival's. Throws CompileError for a formula that gives nothing that could be launched.
  [[nodiscard]] KernelShape shape(Size picture, Block threads, int amount) const;

  /// The pixels that fall to each block, judged by how the grid grows with the picture.
  [[nodiscard]] Size tile(Size picture, Block threads, int amount) const;
};

/// Throws CompileError.
Declaration read_declaration(const std::string& path, std::string_view text);

/// What the file is called in `program_text`, since its path may hold anything.
inline constexpr std::string_view kUserFileName = "your_file.cu";

/// The file, with what must come before and after it.
std::string program_text(const Declaration& declaration);

/// The `__global__` function in that text.
std::string entry_name(const Declaration& declaration);

}  // namespace halotone
