#include "app/ui/overlay.hpp"

#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/ui/window/control_log.hpp"
#include "kernels/chain/chain_text.hpp"

namespace halotone::ui {

Overlay::Overlay(Window& window, const Display& display, Session& session, OutputSettings& output)
    : window_(window),
      session_(session),
      on_gpu_(display.gpu().has_value()),
      output_(output),
      editor_(session),
      look_picker_(editor_, view_.panels.adapt),
      remote_(session, editor_, look_picker_, output, RemoteControl::Kernels::LeaveToTheWindow),
      opener_(session, editor_, look_picker_, dialog_),
      exporter_(display.gpu()),
      shortcuts_(make_shortcuts(window, view_, session, editor_, look_picker_, opener_, output_)),
      feed_(window.handle()),
      crop_tool_(session),
      top_bar_(session, view_, opener_, output_),
      chain_panel_(editor_, dialog_),
      camera_panel_(session),
      look_card_(editor_, look_picker_, dialog_),
      looks_(session, editor_, look_picker_, view_.habits.look_keys, display.gpu()),
      timeline_(session, editor_, view_.habits),
      output_panel_(session, editor_, output_, exporter_, dialog_, display.gpu()),
      lab_(session, editor_, display, dialog_),
      timing_(session, display),
      quit_prompt_(window, exporter_) {
  opener_.open_kernel = [this](const Path& file) { lab_.kernels().open(file); };
  look_card_.on_saved = [this](const std::string& name) { looks_.forget(name); };
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), false);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Overlay::~Overlay() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

float Overlay::sidebar_width() const {
  const float narrowest = em(tab_ == Tab::Lab ? 25 : PanelSettings::kNarrowest);
  const float widest = ImGui::GetIO().DisplaySize.x - em(28);
  return std::max(narrowest, std::min(em(static_cast<float>(view_.panels.side_width)), widest));
}

void Overlay::draw_tabs() {
  constexpr std::array<std::pair<const char*, const char*>, 4> kTabs{
      {{"Chain", "The filters, in order, and their settings."},
       {"Camera", "A camera's own mode, exposure, white balance and focus."},
       {"Output", "Formats, export and the virtual camera."},
       {"Lab", "See why one kernel is faster than another."}}};
  const bool has_camera = session_.player().info().live;
  if (tab_ == Tab::Camera && !has_camera) tab_ = Tab::Chain;
  for (std::size_t i = 0; i < kTabs.size(); ++i) {
    const auto tab = static_cast<Tab>(i);
    if (i > 0) ImGui::SameLine();
    ImGui::BeginDisabled(tab == Tab::Camera && !has_camera);
    if (button(kTabs[i].first, kTabs[i].second, em(4.47F), tab_ == tab ? theme::kAccentDark : theme::kPanel))
      tab_ = tab;
    ImGui::EndDisabled();
  }
}

void Overlay::draw_splitter(const Box& sidebar) {
  const float width = em(0.5F);
  ImGui::PushClipRect(sidebar.corner, sidebar.far_corner(), false);
  ImGui::SetCursorScreenPos(sidebar.at(1, 0) - ImVec2(width, 0));
  const Box grip = canvas("splitter", {width, sidebar.size.y}, "Drag to widen the panel.");
  const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
  if (lit) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive()) {
    view_.panels.side_width = std::clamp<double>((ImGui::GetMousePos().x + width / 2) / ImGui::GetFontSize(),
                                                 PanelSettings::kNarrowest, PanelSettings::kWidest);
  }
  const ImVec2 half{em(0.1F), em(1.25F)};
  ImGui::GetWindowDrawList()->AddRectFilled(grip.at(0.5F, 0.5F) - half, grip.at(0.5F, 0.5F) + half,
                                            ink(lit ? theme::kAccent : theme::kFieldHovered), half.x);
  ImGui::PopClipRect();
}

void Overlay::draw_sidebar(const Box& box) {
  begin_panel("sidebar", box);
  draw_tabs();
  const bool has_footer = tab_ == Tab::Chain || (tab_ == Tab::Lab && on_gpu_);
  ImGui::BeginChild(static_cast<ImGuiID>(tab_) + 1, {0, has_footer ? -footer_height_ : 0});
  if (tab_ == Tab::Chain) {
    look_card_.draw();
    chain_panel_.draw_stages();
  }
  if (tab_ == Tab::Camera) camera_panel_.draw();
  if (tab_ == Tab::Output) output_panel_.draw();
  if (tab_ == Tab::Lab) lab_.draw();
  ImGui::EndChild();
  if (has_footer) {
    const float top = ImGui::GetCursorPosY();
    if (tab_ == Tab::Chain) chain_panel_.draw_buttons();
    ImGui::Separator();
    draw_launch_controls(editor_, on_gpu_ && heeds_shared_block(session_.plan(), session_.chain()));
    footer_height_ = ImGui::GetCursorPosY() - top;
  }
  draw_splitter(box);
  ImGui::End();
}

Box Overlay::draw_panels() {
  Box rest{{}, ImGui::GetIO().DisplaySize};
  const float bar = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y;
  const auto cut_bottom = [&](float height) {
    rest.size.y -= height;
    return Box{rest.at(0, 1), {rest.size.x, height}};
  };
  top_bar_.draw({{}, {rest.size.x, bar}});
  const float side = sidebar_width();
  draw_sidebar({{0, bar}, {side, rest.size.y - bar}});
  rest = {{side, bar}, rest.size - ImVec2(side, bar)};
  timing_.draw(cut_bottom(TimingPanel::height(view_.panels.timing)), view_.panels.timing);
  // The Lab has the room, and the GPU, to itself.
  looks_box_ = view_.panels.looks && tab_ != Tab::Lab ? cut_bottom(LooksPanel::height(rest.size.x)) : Box();
  if (looks_box_.size.y > 0) looks_.draw(looks_box_, window_.pixel_ratio());
  if (session_.player().info().seekable) timeline_.draw(cut_bottom(Timeline::height()));
  if (view_.cropping) {
    begin_panel("crop", cut_bottom(bar));
    view_.cropping = crop_tool_.draw_presets();
    ImGui::End();
  }
  return lab_.draw_beside(rest, tab_ == Tab::Lab);
}

void Overlay::open_dropped(const DroppedFiles& dropped) {
  const bool pointing = view_.overlay && ImGui::IsMousePosValid();
  const float across = ImGui::GetMousePos().x;
  for (const Path& path : dropped.paths) {
    attempt([&] {
      if (pointing && ImGui::IsMouseHoveringRect(looks_box_.corner, looks_box_.far_corner(), false)) {
        opener_.open_as_background(path);
      } else {
        opener_.open(path, pointing && across < sidebar_width());
      }
    });
  }
}

void Overlay::update(const Input& input) {
  // Dear ImGui takes a frame to open a popup or move the focus, and another to find the popup's size.
  constexpr int kFramesToSettle = 2;
  if (input.events.empty()) lay_out(nullptr);
  for (const InputEvent& event : input.events) {
    lay_out(&event);
    for (int i = 0; i < kFramesToSettle && has_consequences(event); ++i) lay_out(nullptr);
  }
  control_log::publish();
}

void Overlay::lay_out(const InputEvent* event) {
  if (const float scale = window_.content_scale(); std::exchange(content_scale_, scale) != scale)
    theme::apply(scale, window_.pixel_ratio());
  ImGui_ImplOpenGL3_NewFrame();
  feed_.begin_frame(event);
  control_log::begin_frame(event);
  lab_.kernels().poll();
  editor_.begin();
  opener_.poll();
  if (const auto* key = std::get_if<KeyEvent>(event);
      key != nullptr && !key->released() && !quit_prompt_.takes(key->press))
    handle_key(key->press, shortcuts_, view_, dialog_);
  if (const auto* dropped = std::get_if<DroppedFiles>(event)) open_dropped(*dropped);
  camera_panel_.poll();

  // What the user asks to see brings the overlay back, since without it nothing is drawn.
  if (view_.help || view_.cropping || dialog_.showing() || (window_.closing() && exporter_.busy()))
    view_.overlay = true;
  const Box picture = view_.overlay ? draw_panels() : Box{{}, ImGui::GetIO().DisplaySize};
  canvas_layout_ = draw_canvas(view_, crop_tool_, session_, picture, window_.pixel_ratio());
  if (view_.overlay && canvas_layout_.result) lab_.draw_over(*canvas_layout_.result, window_.pixel_ratio());
  if (view_.overlay) draw_notices(session_, opener_.opening(), picture);
  if (view_.help) draw_help(shortcuts_, view_.help);
  if (window_.closing()) dialog_.dismiss();  // Two modal windows would close each other.
  dialog_.draw();
  quit_prompt_.draw();

  const std::string refusal = editor_.refusal();
  attempt([&] { editor_.commit(ImGui::IsAnyItemActive()); });
  // Only these two tabs have a place that explains a refusal.
  const bool explained = view_.overlay && (tab_ == Tab::Chain || tab_ == Tab::Lab);
  if (!explained && !editor_.refusal().empty() && editor_.refusal() != refusal)
    log::warning(editor_.refusal());
  control_log::add_fact("chain", [&] { return chain_text(session_.chain()); });
  control_log::add_fact("frames", [&] { return std::to_string(session_.stats().frames); });
  control_log::add_fact("command", [&] { return command_for(session_, output_); });
  ImGui::Render();
}

bool Overlay::quitting() {
  exporter_.poll();
  return quit_prompt_.lets_quit();
}

void Overlay::paint() { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

}  // namespace halotone::ui
