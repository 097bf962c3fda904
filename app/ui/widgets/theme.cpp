#include "app/ui/widgets/theme.hpp"

#include <imgui_impl_opengl3.h>

#include <array>
#include <cmath>
#include <map>

#include "app/ui/widgets/widgets.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_fonts();

namespace theme {
namespace {

constexpr float kFontPixels = 16;

void set_colors(ImGuiStyle& style) {
  const auto set = [&](Color color, std::initializer_list<ImGuiCol> roles, float opacity = 1) {
    for (const ImGuiCol role : roles)
      style.Colors[role] = ImGui::ColorConvertU32ToFloat4(ui::ink(color, opacity));
  };
  set(kText, {ImGuiCol_Text});
  set(kDim, {ImGuiCol_TextDisabled});
  set(kPanel, {ImGuiCol_WindowBg});
  set(kPanel, {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg}, 0);
  set(kCard, {ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
  set(kField, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab});
  set(kFieldHovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                      ImGuiCol_HeaderHovered, ImGuiCol_Border, ImGuiCol_ScrollbarGrabHovered});
  set(kAccentDark, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive,
                    ImGuiCol_ScrollbarGrabActive, ImGuiCol_TextSelectedBg, ImGuiCol_PlotHistogram});
  set(kAccent, {ImGuiCol_CheckMark, ImGuiCol_PlotLines});
  set(kBackdrop, {ImGuiCol_ModalWindowDimBg}, 0.6F);
#if IMGUI_VERSION_NUM >= 19280
  set(kField, {ImGuiCol_CheckboxSelectedBg});
#endif
}

/// From 1.92, Dear ImGui draws glyphs on demand, at the right density. The second font, its own, is for code.
void load_font(float content_scale, float pixel_ratio) {
  ImGuiIO& io = ImGui::GetIO();
  const std::string_view font = embedded_fonts().begin()->second;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  void* bytes = const_cast<char*>(font.data());
#if IMGUI_VERSION_NUM >= 19200
  if (io.Fonts->Fonts.empty()) {
    io.Fonts->AddFontFromMemoryTTF(bytes, static_cast<int>(font.size()), kFontPixels, &config);
    io.Fonts->AddFontDefault();
  }
  ImGui::GetStyle().FontSizeBase = kFontPixels;
  ImGui::GetStyle().FontScaleDpi = content_scale / pixel_ratio;
#else
  // Latin, Greek, Cyrillic and punctuation.
  static constexpr std::array<ImWchar, 7> kLetters{0x20, 0x17F, 0x370, 0x45F, 0x2010, 0x2026, 0};
  io.Fonts->Clear();
  io.Fonts->AddFontFromMemoryTTF(bytes, static_cast<int>(font.size()),
                                 std::round(kFontPixels * content_scale), &config, kLetters.data());
  ImFontConfig code;
  code.SizePixels = 13 * std::round(content_scale);  // It is drawn in whole pixels.
  code.OversampleH = code.OversampleV = 1;
  code.PixelSnapH = true;
  io.Fonts->AddFontDefault(&code);
  io.FontGlobalScale = 1 / pixel_ratio;
  // Before the first frame there is none, and the backend makes it then.
  if (io.Fonts->TexID != ImTextureID{}) {
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
  }
#endif
}

}  // namespace

void apply(float content_scale, float pixel_ratio) {
  ImGuiStyle& style = ImGui::GetStyle();
  style = ImGuiStyle();
  style.WindowPadding = {12, 10};
  style.FramePadding = {8, 4};
  style.ItemSpacing = {6, 6};
  style.ItemInnerSpacing = {6, 4};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = style.WindowRounding = 4;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.GrabMinSize = 8;
  style.ScaleAllSizes(content_scale / pixel_ratio);
  set_colors(style);
  load_font(content_scale, pixel_ratio);
}

}  // namespace theme
}  // namespace halotone
