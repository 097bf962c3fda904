#pragma once

#include <filesystem>
#include <future>
#include <map>

#include "app/session/session.hpp"
#include "kernels/custom/loader.hpp"

namespace halotone {

/// Follows the kernel files of a session's chain. Each version that is saved is built and checked on another
/// thread, and takes the last one's place if it can do no harm.
class KernelWatcher {
 public:
  enum class Leave : std::uint8_t { Unasked, Given, Refused };

  struct File {
    Leave leave = Leave::Unasked;  ///< Until it is given, the file is not even read.
    bool busy = false;
    int versions = 0;                            ///< How many reports there have been.
    std::shared_ptr<const KernelReport> report;  ///< Of the last version. Null before the first.
    std::shared_ptr<const UserKernel> good;      ///< That one if it may run, or else the last that was right.
    std::string refusal;                         ///< Why the chain would not take that one.
  };

  KernelWatcher(Session& session, KernelBuilder build) : session_(session), build_(std::move(build)) {}

  /// Cheap enough for every frame. It may change the session's chain.
  void poll();

  /// The user's answer. It holds until the program ends.
  void set_leave(const std::string& path, bool given) {
    files_[path].leave = given ? Leave::Given : Leave::Refused;
  }

  [[nodiscard]] const File& file(const std::string& path) { return files_[path]; }

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  struct Watched : File {
    std::optional<Stamp> stamp;  // Of the version that was last started on.
    std::string tried_with;      // The settings that it was checked with.
    std::string refused_with;
    std::shared_ptr<const UserKernel> right;
    std::future<KernelReport> job;
  };

  static Stamp stamp_of(const std::string& path);
  [[nodiscard]] std::string settings_text() const;
  void start(Watched& watched, int place);
  static void finish(Watched& watched, const std::string& path);
  void adopt(Watched& watched, const std::string& path);

  Session& session_;
  KernelBuilder build_;
  std::map<std::string, Watched> files_;
};

/// Makes the file an effect at the chain's end, or a variant of its filter's first stage, which is added if
/// need be. Returns that stage. Throws for a file that says it is neither.
Stage& add_kernel_stage(Chain& chain, const Path& file);

}  // namespace halotone
