#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/devices/camera.hpp"
#include "app/media/libraries.hpp"
#include "app/media/read/video/decoders.hpp"
#include "app/session/open_source.hpp"
#include "app/ui/window/window.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/custom/compiler.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/person/person.hpp"

namespace halotone {

void run_command(const InfoArguments& arguments) {
  const auto line = [](const char* name, std::string_view value) { fmt::print("{:<10} {}\n", name, value); };
  const GpuSearch search = find_gpu();
  const std::unique_ptr<Source> source =
      arguments.source ? open_source(*arguments.source, {.gpu = search.gpu}) : nullptr;
  line("halotone", HALOTONE_VERSION);
  line("GPU", search.gpu
                  ? fmt::format("{}, running sm_{} code", search.gpu->name, search.gpu->limits.architecture)
                  : "none: " + search.why_not);
  line("driver", search.gpu ? search.gpu->driver : "none");
  line("backend", search.gpu ? "cuda" : "cpu");
  try {
    const Window window({64, 64}, Window::Visibility::Hidden);
    const Display display = open_display("auto", "auto");
    line("route", fmt::format("{}: {}", to_text(display.route()), display.why()));
    line("OpenGL", gl_description());
  } catch (const Error& error) {
    line("route", fmt::format("{} in render. For the viewer, {}", search.gpu ? "copy" : "cpu", error.what()));
  }
  line("CUDA", cuda_version());
  line("NVRTC", why_no_compiler().empty() ? "found, for your own kernels" : "none: " + why_no_compiler());
  line("OpenCV", opencv_version());
  line("FFmpeg", libav_version());
  line("window", Window::library_versions());
  line("nvdec", nvdec_support(search.gpu));
  line("software", software_support());
  line("opencv", opencv_support());
  line("MJPEG", mjpeg_support(search.gpu));
  line("encoders", join(working_encoders()));
  line("person", why_no_person().empty() ? "the model is in this build" : "none: " + why_no_person());
  if (!source) return;
  const SourceInfo& info = source->info();
  line("source",
       fmt::format("{}, {}{}{}", info.label, to_text(info.size), info.has_alpha ? " with alpha" : "",
                   info.still ? "" : fmt::format(", {:.5g} frames a second", info.rate)));
  line("decoder", fmt::format("{}: {}", source->status().decoder, source->status().why));
}

}  // namespace halotone
