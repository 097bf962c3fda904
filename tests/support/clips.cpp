#include "tests/support/clips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <sstream>
#include <utility>

#include "app/base/mat.hpp"
#include "kernels/base/text.hpp"

namespace halotone::test {

std::string ffmpeg(const Words& arguments) {
  const Outcome outcome = Process(words("ffmpeg -nostdin -v error -y") + arguments).wait();
  EXPECT_TRUE(succeeded(outcome)) << join(arguments, " ");
  return outcome.out;
}

Words probe(const std::string& file, const std::string& entries, const std::string& stream) {
  const Outcome outcome = Process(words("ffprobe -v error -of default=nw=1:nk=1 -select_streams") +
                                  Words{stream, "-show_entries", entries, "file:" + file})
                              .wait();
  const auto lines = split(outcome.out, "\n");
  return {lines.begin(), lines.end()};
}

void make_base_clip(double seconds) {
  ffmpeg(
      fmt::format("-f lavfi -i testsrc2=160x120:r=30:d={0},eq=saturation=0.5 -f lavfi -i "
                  "nullsrc=16x2:r=30:d={0},format=yuv420p,"
                  "geq=lum='16+219*mod(floor(N/pow(2,X)),2)':cb=128:cr=128,scale=160:30:flags=neighbor "
                  "-filter_complex overlay -c:v ffv1 base.mkv",
                  seconds));
}

int number_in(ImageView picture) {
  int number = 0;
  for (int bit = 0; bit < 16; ++bit)
    number |= (luma(picture.get((2 * bit + 1) * picture.width / 32, picture.height / 12)) > 128 ? 1 : 0)
              << bit;
  return number;
}

std::vector<int> Movie::numbers() const {
  std::vector<int> result(frames.size());
  std::ranges::transform(frames, result.begin(), [](const Image& frame) { return number_in(frame.view()); });
  return result;
}

std::vector<double> times_of(const std::string& file) {
  std::vector<double> times;
  for (const std::string& value : probe(file, "frame=best_effort_timestamp_time"))
    times.push_back(parse_number<double>(value).value_or(-1));
  return times;
}

double duration_of(const std::string& file) { return std::stod(probe(file, "format=duration").at(0)); }

Movie decode(const std::string& file) {
  std::istringstream stream(
      ffmpeg(Words{"-i", "file:" + file} +
             words("-fps_mode passthrough -enc_time_base 1/90000 -sws_flags accurate_rnd+full_chroma_int "
                   "-pix_fmt rgb24 -c:v ppm -f image2pipe -")));
  Movie movie{.times = times_of(file)};
  std::string magic;
  for (int width = 0, height = 0, most = 0; (stream >> magic >> width >> height >> most).ignore();) {
    cv::Mat rgb(height, width, CV_8UC3);
    stream.read(rgb.ptr<char>(), 3L * width * height);
    cv::mixChannels(rgb, as_mat(movie.frames.emplace_back(Layout{{width, height}, Format::Bgr}).view()),
                    {0, 2, 1, 1, 2, 0});
  }
  return movie;
}

std::vector<double> sound_onsets(const std::string& file) {
  constexpr double kRate = 8000;
  const std::string bytes =
      ffmpeg(Words{"-copyts", "-i", file} +
             words("-vn -af aresample=8000:async=1:min_hard_comp=0.002:first_pts=0 -ac 1 -f s16le -"));
  std::vector<std::int16_t> samples(bytes.size() / 2);
  std::memcpy(samples.data(), bytes.data(), 2 * samples.size());
  std::vector<double> onsets;
  double last_loud = -1;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (std::abs(samples[i]) < 4000) continue;
    const double time = static_cast<double>(i) / kRate;
    if (time - std::exchange(last_loud, time) > 0.2) onsets.push_back(time);
  }
  return onsets;
}

double mean_difference(ImageView a, ImageView b) {
  if (a.size() != b.size()) return INFINITY;
  return cv::norm(as_mat(a), as_mat(b), cv::NORM_L1) / static_cast<double>(a.layout().pixel_bytes());
}

int color_distance(Color a, Color b) {
  const Rgb offset = channels_of(a) - channels_of(b);
  return std::max({std::abs(offset.r), std::abs(offset.g), std::abs(offset.b)});
}

std::vector<int> counting(int count, int first) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace halotone::test
