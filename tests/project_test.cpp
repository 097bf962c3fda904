// Rules about the repository itself.

#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

namespace fs = std::filesystem;

/// What the pattern's first group matches on each line of the source that has `sign`, by the file's path from
/// the root.
std::multimap<std::string, std::string> find_in_source(std::string_view sign, const char* pattern) {
  const std::regex wanted(pattern);
  std::multimap<std::string, std::string> found;
  for (const char* folder : {"app", "interop", "kernels"}) {
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(Path(HALOTONE_SOURCE_DIR) / folder)) {
      std::istringstream text(entry.is_regular_file() ? read_file(entry) : "");
      std::smatch match;
      for (std::string line; std::getline(text, line);) {
        if (line.find(sign) != std::string::npos && std::regex_search(line, match, wanted))
          found.emplace(entry.path().lexically_relative(HALOTONE_SOURCE_DIR), match[1]);
      }
    }
  }
  return found;
}

TEST(ProjectTest, IncludesPointOneWayAndLibrariesStayHome) {
  // What is included, and the only files that may include it.
  const std::vector<std::pair<std::regex, std::regex>> rules{
      {std::regex("^tests/"), std::regex("^$")},
      {std::regex("^app/"), std::regex("^app/")},
      {std::regex("^app/cli/"), std::regex("^app/(cli/|main)")},
      {std::regex("^(app/ui/|interop/)"), std::regex("^(app/ui/|app/cli/|interop/)")},
      {std::regex("^app/(session|editing|bench)/"), std::regex("^app/(session|editing|bench|ui|cli)/")},
      {std::regex("^(cuda|nvtx|npp|kernels/device/(?!gpu_jpeg)|kernels/backends/cuda/)|\\.cuh$"),
       std::regex("^(kernels/|interop/gl/mapped_buffer.cpp|interop/obs/gpu_route.cpp)")},
      {std::regex("^(imgui|GLFW/)"), std::regex("^app/ui/")},
      {std::regex("^opencv2/"), std::regex("^app/")},
      {std::regex("^glad/"), std::regex("^interop/gl/")},
      {std::regex("^kernels/(?!api/halotone.h)"), std::regex("^(app/|kernels/|interop/gl/)")},
      {std::regex("^(libav|libsw|pulse/|pipewire/|spa/|opencv2/videoio|app/media/libav)"),
       std::regex("^app/(media|devices)/")},
      {std::regex("^linux/"), std::regex("^app/devices/")}};
  const auto all = find_in_source("#include", R"(^#include ["<]([^">]+))");
  ASSERT_GT(all.size(), 300);
  for (const auto& [file, header] : all) {
    for (const auto& [included, allowed] : rules)
      EXPECT_TRUE(!std::regex_search(header, included) || std::regex_search(file, allowed))
          << file << " includes " << header;
  }
}

TEST(ProjectTest, NoFoldersIncludeEachOtherInACircle) {
  std::set<std::pair<std::string, std::string>> edges;
  for (const auto& [file, header] : find_in_source("#include", R"(^#include "([^"]+))")) {
    if (const Path from = Path(file).parent_path(), to = Path(header).parent_path(); from != to)
      edges.emplace(from, to);
  }
  ASSERT_GT(edges.size(), 50);
  // Takes away the folders that include no other, until only circles are left.
  const auto is_leaf = [&](const auto& edge) {
    return std::ranges::none_of(edges, [&](const auto& other) { return other.first == edge.second; });
  };
  while (std::erase_if(edges, is_leaf) > 0) continue;
  EXPECT_THAT(edges, testing::IsEmpty());
}

// Where one skips a field, nvcc 12.0 drops the rest of the list without a word.
TEST(ProjectTest, NvccSeesNoDesignatedInitializer) {
  const auto all = find_in_source(" = ", R"([{ ](\.\w+) = )");
  ASSERT_FALSE(all.empty());
  for (const auto& [file, field] : all)
    EXPECT_FALSE(file.starts_with("kernels/") && !file.ends_with(".cpp")) << file << " has " << field;
}

TEST(ProjectTest, TheFilterReferenceIsCurrent) {
  EXPECT_EQ(read_file(HALOTONE_SOURCE_DIR "/docs/filters.md"), halotone("list filters --markdown").out)
      << "Run: halotone list filters --markdown > docs/filters.md";
}

TEST(ProjectTest, TheManualHasEveryOption) {
  const std::string manual = read_file(HALOTONE_SOURCE_DIR "/docs/usage.md");
  const std::regex option("--[a-z][a-z-]+");
  for (const std::string command : {"", "render", "bench", "kernel new", "palette", "list"}) {
    const std::string help = halotone(command + " --help").out;
    for (std::sregex_iterator match(help.begin(), help.end(), option); match != std::sregex_iterator();
         ++match) {
      EXPECT_NE(manual.find(match->str()), std::string::npos) << match->str();
    }
  }
}

}  // namespace
}  // namespace halotone::test
