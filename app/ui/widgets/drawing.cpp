#include "app/ui/widgets/drawing.hpp"

#include "app/ui/widgets/theme.hpp"

namespace halotone::ui {

ImU32 ink(Color color, float opacity) {
  const Rgb rgb = channels_of(color);
  return IM_COL32(rgb.r, rgb.g, rgb.b, std::lround(255 * opacity));
}

std::string fitted(std::string words, float width) {
  if (ImGui::CalcTextSize(words.c_str()).x <= width) return words;
  const char* rest = nullptr;
  ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), width - em(1), 0, words.c_str(), nullptr, &rest);
  words.resize(rest - words.c_str());
  return words + "…";
}

void draw_text(ImVec2 anchor, std::string_view words, Color color, ImVec2 alignment) {
  const char* first = std::to_address(words.begin());
  const char* last = std::to_address(words.end());
  const ImVec2 size = ImGui::CalcTextSize(first, last);
  ImGui::GetWindowDrawList()->AddText(anchor - ImVec2(size.x * alignment.x, size.y * alignment.y),
                                      ink(color, ImGui::GetStyle().Alpha), first, last);
}

void draw_label(ImVec2 anchor, const std::string& words, Color color, ImVec2 alignment) {
  const ImVec2 padding{em(0.35F), em(0.1F)};
  const ImVec2 size = ImGui::CalcTextSize(words.c_str()) + padding * 2;
  const ImVec2 corner = anchor - ImVec2(size.x * alignment.x, size.y * alignment.y);
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, ink(theme::kBackdrop, 0.8F), em(0.2F));
  draw_text(corner + padding, words, color);
}

ImTextureID texture_id(const Texture& texture) {
  // ImTextureID is a pointer in some versions and an integer in others, and only this cast suits both.
  return (ImTextureID) static_cast<std::uintptr_t>(texture.name());  // NOLINT(performance-no-int-to-ptr)
}

void draw_texture(const Texture& texture, const Box& box) {
  ImGui::GetWindowDrawList()->AddImageRounded(texture_id(texture), box.corner, box.far_corner(), {0, 0},
                                              {1, 1}, ink(kWhite), ImGui::GetStyle().FrameRounding);
}

void draw_swatches(const Palette& colors, const Box& box) {
  const float step = 1 / static_cast<float>(colors.size());
  float across = 0;
  for (const Color color : colors) {
    ImGui::GetWindowDrawList()->AddRectFilled(box.at(across, 0), box.at(across + step, 1), ink(color));
    across += step;
  }
}

void draw_icon(Icon icon, ImVec2 centre) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImU32 color = ImGui::GetColorU32(ImGuiCol_Text);
  const auto at = [&](float x, float y) { return centre + ImVec2(x, y) * em(0.25F); };
  const auto line = [&](ImVec2 from, ImVec2 to) {
    draw.AddLine(from - ImVec2(0.5F, 0.5F), to - ImVec2(0.5F, 0.5F), color, ImGui::GetFontSize() / 11);
  };
  const float way = icon == Icon::Up || icon == Icon::Back ? -1 : 1;
  switch (icon) {
    case Icon::Up:
    case Icon::Down:
      line(at(-1, -0.5F * way), at(0, 0.5F * way));
      line(at(1, -0.5F * way), at(0, 0.5F * way));
      break;
    case Icon::Remove:
      line(at(-1, -1), at(1, 1));
      line(at(1, -1), at(-1, 1));
      break;
    case Icon::Add:
      line(at(-1.2F, 0), at(1.2F, 0));
      line(at(0, -1.2F), at(0, 1.2F));
      break;
    case Icon::Pause:
      draw.AddRectFilled(at(-1, -1.25F), at(-0.25F, 1.25F), color);
      draw.AddRectFilled(at(0.25F, -1.25F), at(1, 1.25F), color);
      break;
    case Icon::Play:
      draw.AddTriangleFilled(at(-1, -1.4F), at(1.4F, 0), at(-1, 1.4F), color);
      break;
    default:
      draw.AddTriangleFilled(at(-way, -way), at(0.6F * way, 0), at(-way, way), color);
      line(at(way, -1), at(way, 1));
  }
}

}  // namespace halotone::ui
