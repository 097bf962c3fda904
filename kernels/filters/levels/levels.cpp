#include "kernels/filters/levels/levels.hpp"

#include <array>
#include <cmath>

#include "kernels/faces/faces.hpp"
#include "kernels/filters/levels/face_light.hpp"
#include "kernels/person/person.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/remembered.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

std::vector<Param> levels_params() {
  using enum Param::Kind;
  return {
      labelled("Strength", {"amount", "How much of the correction is applied.", Real, "1", 0, 1}),
      labelled("Brightness", {"target", "How bright a dim face or scene becomes.", Integer, "132", 32, 224}),
      labelled("Most gain",
               {"limit", "The most that the light is multiplied by. Noise grows as much.", Real, "6", 1, 8}),
      {.key = "pace",
       .help = "smooth glides to a new light. instant meters each frame alone, so a frame is the same "
               "wherever a render starts.",
       .kind = Choice,
       .initial = "smooth",
       .choices = {"smooth", "instant"},
       .label = "Pace"},
      {.key = "meter",
       .help = "face corrects a face's exposure, and with none in view does nothing. scene brightens any dim "
               "picture.",
       .kind = Choice,
       .initial = "face",
       .choices = {"face", "scene"},
       .label = "Meter"}};
}

PassFunction meter_on_cpu(const Pass& pass, Store& store) {
  return [settings = levels_settings(pass),
          &past = Remembered::of(pass.owner, layout_for_values<Light>(), store)](const PassInputs& in,
                                                                                 ImageView curve) {
    std::array<int, kLevels> counts{}, weights{};
    const ConstImageView mask = settings.favours_person ? in.second : ConstImageView();
    for (int y = 0; y < kMeterRows; ++y) {
      for (int x = 0; x < kMeterColumns; ++x) {
        const MeterSample sample = meter_sample(in.first, mask, in.third, x, y);
        counts[sample.gray] += sample.count;
        weights[sample.gray] += sample.weight;
      }
    }
    const Light now{
        {metered_level(counts.data(), 0), metered_level(weights.data(), 1), metered_level(counts.data(), 2)}};
    past.turn(in.history);
    Light light = settings.glides && past.last.data != nullptr
                      ? *reinterpret_cast<const Light*>(past.last.data)
                      : Light();
    for (int step = 0; step < glide_steps(*in.frame); ++step) light = followed(light, now);
    *reinterpret_cast<Light*>(past.next.data) = light;
    for (int byte = 0; byte < kLevels; ++byte)
      curve.data[byte] = static_cast<std::uint8_t>(levelled(byte, light, settings));
  };
}

/// Reads the picture, the person's mask or else anything, and any alpha. It writes the curve.
constexpr Helper kMeter{
    "meter", {"one-block", "Histograms in shared memory.", HALOTONE_LAUNCHER(meter_launcher)}, meter_on_cpu};

constexpr Helper kFaceMeter{"face meter",
                            {"steps", "A thread a level.", HALOTONE_LAUNCHER(face_meter_launcher)},
                            steps_on_cpu<FaceMeterPass>};

ColorAndAlpha wire_levels(const Stage& stage, Wiring& wiring) {
  ColorAndAlpha picture = wiring.picture();
  constexpr Layout kCurve{{kLevels, 1}, Format::Gray};
  if (stage.choice("meter") == "face") {
    if (!nn::has_models()) return picture;
    const PictureId found = find_faces(
        stage.choice("pace") == "smooth" ? FaceSearch::ToMeter : FaceSearch::ToMeterEachFrame, wiring);
    picture.color = wiring.run(
        stage,
        {picture.color, wiring.run(kFaceMeter, stage, {picture.color, found, wiring.bare_source()}, kCurve)});
    return picture;
  }
  std::vector reads{picture.color, finds_person(wiring.chain()) ? rough_person_mask(wiring) : picture.color};
  if (picture.alpha) reads.push_back(*picture.alpha);
  picture.color = wiring.run(stage, {picture.color, wiring.run(kMeter, stage, reads, kCurve)});
  return picture;
}

}  // namespace

LevelsSettings levels_settings(const Pass& pass) {
  const Stage& meter = pass.stage();
  const auto in_256ths = [&](std::string_view key) {
    return static_cast<int>(std::lround(256 * meter.real(key)));
  };
  return {in_256ths("amount"), in_256ths("target"), in_256ths("limit"), pass.reads[1] != pass.reads[0],
          meter.choice("pace") == "smooth"};
}

Filter levels_filter() {
  return {
      .name = "levels",
      .help = "Corrects the exposure of a dim or backlit face, and leaves a well lit one as it is.",
      .formula = "One curve on each channel, made for each frame. docs/people.md defines it.",
      .params = levels_params(),
      .variants = {kVectorized},
      .pixel_ops = [](const Stage&, Layout) -> std::optional<PixelOps> { return PixelOps{op::LiveCurve()}; },
      .wire = wire_levels,
      .may_see_room = true,
      .label = "Auto light"};
}

}  // namespace halotone
