#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halotone::test {

/// One of the project's own readers, for libFuzzer and for the seeded test.
struct FuzzTarget {
  std::string name;
  std::vector<std::string> seeds;

  /// Whether the bytes were read rather than refused. Throws if a rule is broken: a refusal is an Error, and
  /// what is read can be written, and reads back the same.
  bool (*read)(std::string_view bytes);
};

std::vector<FuzzTarget> fuzz_targets();

FuzzTarget library_fuzz_target();

}  // namespace halotone::test
