// libFuzzer's way in. HALOTONE_FUZZ names the target, and the last argument is the corpus folder, which gets
// the target's seeds.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "app/base/files.hpp"
#include "tests/support/fuzz_targets.hpp"

namespace {

bool (*fuzzed_reader)(std::string_view) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const char* name = std::getenv("HALOTONE_FUZZ");
  const auto targets = halotone::test::fuzz_targets();
  const auto target =
      std::ranges::find(targets, name != nullptr ? name : "", &halotone::test::FuzzTarget::name);
  if (target == targets.end())
    throw std::invalid_argument("set HALOTONE_FUZZ to palette, chain, settings or library");
  fuzzed_reader = target->read;
  const halotone::Path corpus = (*argv)[*argc - 1];
  for (std::size_t i = 0; i < target->seeds.size() && std::filesystem::is_directory(corpus); ++i)
    halotone::write_atomically(corpus / ("seed-" + std::to_string(i)), target->seeds[i]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzzed_reader({reinterpret_cast<const char*>(data), size});
  return 0;
}
