#pragma once

#include <map>
#include <set>

#include "app/base/worker.hpp"
#include "app/editing/look_picker.hpp"
#include "interop/gl/gl.hpp"

namespace halotone::ui {

/// Each look as it would come out on the current frame, scaled down. They are painted on another thread.
class LookThumbnails {
 public:
  struct Preview {
    std::shared_ptr<const Image> small, large;  ///< Null until it is painted, or if there is a problem.
    std::string problem;
  };

  struct Thumbnail {
    Preview preview;
    Texture small, large;
  };

  struct Request {
    LookOptions options;
    Size size;  ///< Of the small pictures, in the screen's own pixels. It is 4:3.

    bool operator==(const Request&) const = default;
  };

  LookThumbnails(const Session& session, std::optional<Gpu> gpu) : session_(session), gpu_(std::move(gpu)) {}

  /// Only the looks in view are painted. Unless they are `watched`, a changing picture is followed ever less
  /// often.
  void refresh(std::vector<std::string> in_view, const Request& request, bool watched);

  /// For a look whose file has changed.
  void forget(const std::string& name) { asked_.erase(name); }

  /// Null for one that was never in view.
  [[nodiscard]] const Thumbnail* find(const std::string& name) const;

 private:
  using Previews = std::map<std::string, Preview>;

  void take_news();
  bool is_stale(const Request& request, bool watched);
  void paint(const std::vector<std::string>& names);

  const Session& session_;
  std::optional<Gpu> gpu_;
  std::map<std::string, Thumbnail> thumbnails_;
  std::set<std::string> asked_;  // The looks that have been painted as the next three say, or are being.
  Request request_;
  std::pair<std::string, Framing> source_;
  double captured_ = 0;
  double painted_at_ = 0;
  double interval_ = 0;
  Worker<Previews> painter_;
};

}  // namespace halotone::ui
