#pragma once

#include <optional>
#include <string>

#include "kernels/api/halotone.h"
#include "kernels/looks/controls.hpp"
#include "kernels/palette/palette_follower.hpp"

namespace halotone {

/// Choices, and the pipeline that runs them on another program's pictures.
class GuestPipeline {
 public:
  GuestPipeline(const std::string& text, const halotone_options& options);
  ~GuestPipeline();
  GuestPipeline(const GuestPipeline&) = delete;
  GuestPipeline& operator=(const GuestPipeline&) = delete;

  /// If it throws, nothing has changed.
  void set(std::string_view key, const std::string& value);

  void run(const halotone_image* in, const halotone_image* out, double time, void* stream);
  void reset();
  void wait(void* stream) const;

  [[nodiscard]] Choices& choices() { return choices_; }
  [[nodiscard]] const Chain& chain() const { return chain_; }
  [[nodiscard]] const char* why_cpu() const { return search_.gpu ? nullptr : search_.why_not.c_str(); }

 private:
  void use(Choices choices);
  void keep_palettes(const Frame& frame, Continuity step, void* stream);
  [[nodiscard]] std::optional<int> device() const {
    return search_.gpu ? std::optional(search_.gpu->index) : std::nullopt;
  }

  FolderResources resources_;
  bool allow_kernels_;
  GpuSearch search_;
  Choices choices_;
  Chain chain_;
  std::unique_ptr<Pipeline> pipeline_, sampler_;
  std::optional<PaletteFollower> follower_;
  std::optional<double> last_time_;
  bool has_past_ = false;  // Time has moved on since the last start.
  double followed_at_ = 0;
};

}  // namespace halotone
