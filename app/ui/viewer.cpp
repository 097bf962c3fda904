#include "app/ui/viewer.hpp"

#include <memory>

#include "app/ui/overlay.hpp"
#include "app/ui/panels/source_preview.hpp"
#include "kernels/base/clock.hpp"

namespace halotone {
namespace {

constexpr double kIdleInterval = 0.1;
constexpr double kBusyInterval = 1.0 / 60;
constexpr double kBusyAfterInput = 0.5;  // Popups and tooltips need a few frames to settle.

class Viewer {
 public:
  Viewer(Window& window, Display& display, Session& session, OutputSettings& output)
      : window_(window), display_(display), session_(session), overlay_(window, display, session, output) {}

  bool quitting() { return overlay_.quitting(); }
  ui::View& view() { return overlay_.view(); }
  RecentPalettes& recent_palettes() { return overlay_.recent_palettes(); }

  /// Waits for a frame or for input, and shows the result.
  void turn() {
    const double interval = now() - last_input_ < kBusyAfterInput ? kBusyInterval : kIdleInterval;
    const Input input = window_.wait(session_.player().idle_seconds(drawn_ + interval - now()));
    if (input.any) last_input_ = now();
    // Input is acted on before the frame runs, so that a change shows in it. With none, the overlay is laid
    // out after the frame is shown, and adds nothing to the latency.
    if (input.any || drawn_ == 0) overlay_.update(input);
    overlay_.serve();
    const int frames_before = session_.stats().frames;
    const bool changed = session_.advance();
    if (!changed && now() - drawn_ < (input.any ? kBusyInterval : interval)) return;
    drawn_ = now();
    if (changed) ui::attempt([&] { display_.present(); });
    if (window_.minimized()) return;
    draw();
    if (session_.stats().frames != frames_before) measure_latency();
    window_.swap();
    if (!input.any) overlay_.update({});
    const bool recording = session_.outputs().find(Outputs::Kind::Recording) != nullptr;
    window_.set_title(session_.player().info().label + (recording ? " (recording)" : "") +
                      (session_.microphone_is_on() ? " (microphone on)" : "") + " - halotone");
  }

 private:
  void draw() {
    const ui::CanvasLayout& layout = overlay_.canvas_layout();
    update_source(layout);
    const FeedFrame* frame = session_.frame();
    const auto draw_picture = [&](const Texture& texture, Placement placement, bool has_alpha) {
      if (!has_alpha) placement.checker_side = 0;
      painter_.draw(texture, placement);
    };
    painter_.begin(window_.framebuffer(), theme::kBackdrop);
    if (source_) draw_picture(source_->texture(), *layout.source, frame->picture.format.pixels.has_alpha);
    if (layout.result) draw_picture(display_.texture(), *layout.result, session_.has_alpha());
    ui::Overlay::paint();
  }

  void update_source(const ui::CanvasLayout& layout) {
    const FeedFrame* frame = session_.frame();
    if (!layout.source || frame == nullptr) {
      source_.reset();
      return;
    }
    Frame shown = layout.uncropped ? frame->picture : frame->framed;
    if (layout.uncropped) shown.format.framing = {.canvas = frame->framing.canvas};
    try {
      if (!source_) source_ = std::make_unique<ui::SourcePreview>(display_);
      source_->show(shown);
    } catch (const std::exception& error) {
      log::error(error.what());
      view().divider = view().cropping = false;
    }
  }

  void measure_latency() {
    finish_drawing();
    std::optional<Series>& latency = session_.stats().latency_ms;
    if (!latency) latency.emplace();
    latency->add(1000 * (now() - session_.ready_time()));
  }

  Window& window_;
  Display& display_;
  Session& session_;
  ui::Overlay overlay_;
  Painter painter_;
  std::unique_ptr<ui::SourcePreview> source_;  // Only while it shows, since it holds several pictures.
  double last_input_ = now();
  double drawn_ = 0;
};

}  // namespace

void run_viewer(Window& window, Display& display, Session& session, Settings& settings,
                RecentPalettes& palettes, bool (*stopped)()) {
  Viewer viewer(window, display, session, settings.output);
  viewer.view().mirror = settings.mirror;
  viewer.view().panels = settings.panels;
  viewer.view().habits = settings.habits;
  viewer.recent_palettes() = palettes;
  while (!viewer.quitting() && !session.done() && !stopped()) viewer.turn();
  settings.mirror = viewer.view().mirror;
  settings.panels = viewer.view().panels;
  settings.habits = viewer.view().habits;
  palettes = viewer.recent_palettes();
  settings.window = window.size();
  session.stats().route = to_text(display.route());
  if (!session.stats().latency_ms) session.stats().latency_ms.emplace();
}

}  // namespace halotone
