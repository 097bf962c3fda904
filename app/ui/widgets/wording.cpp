#include "app/ui/widgets/wording.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

namespace halotone::ui {

std::string sentence(std::string words) {
  if (!words.empty())
    words.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(words.front())));
  return words;
}

std::string clock_text(double seconds, int decimals) {
  const double unit = std::pow(10, decimals);
  const double shown = std::floor(seconds * unit + 1e-3) / unit;
  return fmt::format("{}:{:0{}.{}f}", static_cast<int>(shown / 60), std::fmod(shown, 60),
                     decimals > 0 ? decimals + 3 : 2, decimals);
}

std::string duration_text(double microseconds) {
  if (microseconds >= 1000) return fmt::format("{:.{}f} ms", microseconds / 1000, microseconds < 1e5 ? 2 : 0);
  return fmt::format("{:.{}f} µs", microseconds, microseconds < 100 ? 1 : 0);
}

}  // namespace halotone::ui
