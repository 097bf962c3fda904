// The C interface as a script of calls: a look or chain, and then after each '|' a `key value` or a run.

#include <array>
#include <memory>
#include <stdexcept>

#include "kernels/api/halotone.h"
#include "kernels/base/text.hpp"
#include "tests/support/fuzz_targets.hpp"

namespace halotone::test {
namespace {

bool went_well(halotone_status status) {
  if (status != HALOTONE_OK && status != HALOTONE_END && *halotone_error() == 0)
    throw std::logic_error("a failure gives its cause");
  return status == HALOTONE_OK;
}

/// A picture from six letters. Its planes end with their last samples, so that a sanitizer sees one byte too
/// many.
struct FuzzedPicture {
  FuzzedPicture(std::string_view letters, int width, int height) {
    const auto number = [&](int place) { return letters[place] - 'a'; };
    image = {sizeof image, number(0), width, height, number(1) / 25, {}, {}, number(2), number(3)};
    const int format = image.format;
    const int sample = format >= HALOTONE_P010 ? 2 : 1;
    const bool half_across = format >= HALOTONE_I420 && format != HALOTONE_I444 && format != HALOTONE_I444_10;
    const bool paired = format == HALOTONE_NV12 || format == HALOTONE_NV21 || format == HALOTONE_P010;
    const bool half_down = paired || format == HALOTONE_I420 || format == HALOTONE_I420_10;
    const int step = format == HALOTONE_RGB || format == HALOTONE_BGR     ? 3
                     : format >= HALOTONE_RGBA && format <= HALOTONE_BGRX ? 4
                     : format == HALOTONE_YUYV || format == HALOTONE_UYVY ? 2
                                                                          : sample;
    for (int plane = 0; plane < 4 && width > 0 && height > 0; ++plane) {
      const int row =
          plane == 0 ? width * step : (half_across ? (width + 1) / 2 : width) * sample * (paired ? 2 : 1);
      const int rows = plane > 0 && half_down ? (height + 1) / 2 : height;
      const int offset = number(5) & 3;
      image.pitch[plane] = row + number(4);
      bytes[plane].resize(offset + (std::max(number(4), 0) + row) * (rows - 1) + row);
      for (std::size_t i = 0; i < bytes[plane].size(); ++i)
        bytes[plane][i] = static_cast<char>(i * i * number(5));
      image.data[plane] = &bytes[plane][offset];
    }
  }

  halotone_image image{};
  std::array<std::vector<char>, 4> bytes;
};

bool fuzz_library(std::string_view bytes) {
  constexpr std::size_t kRunLetters = 16;
  const std::vector<std::string_view> calls = split(bytes, "|");
  const halotone_options options{.size = sizeof options, .backend = HALOTONE_BACKEND_CPU};
  halotone_pipeline* made = nullptr;
  if (calls.empty() || !went_well(halotone_create(std::string(calls[0]).c_str(), &options, &made)))
    return false;
  const std::unique_ptr<halotone_pipeline, void (*)(halotone_pipeline*)> pipeline(made, halotone_destroy);
  for (std::size_t i = 1; i < std::min<std::size_t>(calls.size(), 8); ++i) {
    const std::string call(calls[i]);
    if (call.size() == kRunLetters && call[0] == '>') {
      const int width = (call[1] - 'a') % 70;
      const int height = (call[2] - 'a') % 20;
      const FuzzedPicture in(call.substr(4, 6), width, height), out(call.substr(10, 6), width, height);
      went_well(halotone_run(made, &in.image, &out.image, call[3] * 0.1, nullptr));
    } else {
      const std::size_t space = std::min(call.find(' '), call.size() - 1);
      went_well(halotone_set(made, call.substr(0, space).c_str(), call.substr(space + 1).c_str()));
    }
    halotone_param param{.size = sizeof param};
    went_well(halotone_get_param(made, call.back() % 16, &param));
  }
  const char* text = nullptr;
  return went_well(halotone_chain(made, &text));
}

}  // namespace

FuzzTarget library_fuzz_target() {
  return {"library",
          {"pico8|>kdacaaaaaeaaabb|cell 2|>kdbnaaacdkabaab",
           "blur:k=2,steady,tone|blur.k 5%|>ieaparaabfaaaaa|strength 0.5|>ieatafabbbaaaaa",
           "quantize:palette=auto:colors=3|>ffajaaaaciaaadb|look tape,tube|palette nes|>ffzsaaaabuaaaaa"},
          fuzz_library};
}

}  // namespace halotone::test
