// Picture files as people bring them.

#define TIFF_DISABLE_DEPRECATED
#include "app/media/read/pictures/still.hpp"

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include <array>
#include <cstdio>
#include <tuple>
// It needs <cstdio> first.
#include <jpeglib.h>

#include "app/session/open_source.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/picture_files.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sources.hpp"

namespace halotone::test {
namespace {

using namespace std::string_literals;
using StillTest = SandboxTest;

cv::Mat photo_pixels(const Path& path) { return as_mat(read_photo(path).view()).clone(); }

double worst_error(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() && a.type() == b.type() ? cv::norm(a, b, cv::NORM_INF) : INFINITY;
}

/// Two grays side by side, of which the lower left quarter is half transparent and the lower right hidden.
cv::Mat quartered_card() {
  cv::Mat card(64, 96, CV_8UC4, cv::Scalar(200, 200, 200, 255));
  card(cv::Rect(48, 0, 48, 32)).setTo(cv::Scalar(90, 90, 90, 255));
  card(cv::Rect(0, 32, 48, 32)).setTo(cv::Scalar(200, 200, 200, 51));
  card(cv::Rect(48, 32, 48, 32)).setTo(0);
  return card;
}

TEST_F(StillTest, AlphaComesFromEveryFormatThatHasIt) {
  const cv::Mat card = quartered_card();
  cv::imwrite("card.png", card);
  Words files{"card.png", "card.webp", "tiled.tif", "multiplied.tif"};
  cv::imwrite("card.webp", card);
  write_tiled_tiff("tiled.tif", card, EXTRASAMPLE_UNASSALPHA, 1);
  cv::Mat multiplied;
  cv::cvtColor(card, multiplied, cv::COLOR_RGBA2mRGBA);
  write_tiled_tiff("multiplied.tif", multiplied, EXTRASAMPLE_ASSOCALPHA, 1);
  std::string command = "-i card.png";
  for (const std::string& file :
       words("ya8.png ya16be.png rgba64be.png rgba.tif ya8.tif ya16le.tif rgba64le.tif bgra.bmp rgba.pam")) {
    command += fmt::format(" -pix_fmt {} {}", Path(file).stem().string(), file);
    files.push_back(file);
  }
  ffmpeg(command);
  for (const std::string& file : files) EXPECT_LE(worst_error(photo_pixels(file), card), 1) << file;

  // One gray, one colour or one entry of a palette can be the transparent one.
  const cv::Mat grays = (cv::Mat_<std::uint8_t>(1, 2) << 7, 9);
  const cv::Mat keyed = (cv::Mat_<cv::Vec4b>(1, 2) << cv::Vec4b(7, 7, 7, 255), cv::Vec4b(9, 9, 9, 0));
  cv::Mat colors;
  cv::cvtColor(grays, colors, cv::COLOR_GRAY2BGR);
  write_png("gray.png", grays, png_chunk("tRNS", "\0\x09"s));
  write_png("color.png", colors, png_chunk("tRNS", "\0\x09\0\x09\0\x09"s));
  write_file("palette.png", "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", "\0\0\0\2\0\0\0\1\x08\3\0\0\0"s) +
                                png_chunk("PLTE", "\7\7\7\x09\x09\x09") + png_chunk("tRNS", "\xFF\0"s) +
                                png_chunk("IDAT", as_zlib("\0\0\1"s)) + png_chunk("IEND", ""));
  for (const char* file : {"gray.png", "color.png", "palette.png"}) {
    EXPECT_EQ(worst_error(photo_pixels(file), keyed), 0) << file;
    EXPECT_TRUE(declares_alpha(file)) << file;
    EXPECT_EQ(read_still(file).layout().format, Format::Bgr) << file;
  }
}

TEST_F(StillTest, OpaquePicturesAreAsOpenCvReadsThem) {
  cv::Mat deep(9, 13, CV_16UC3);
  cv::RNG(1).fill(deep, cv::RNG::UNIFORM, 0, 65536);
  cv::imwrite("deep.png", deep);
  Words files = words(
      "rgba.png rgba64be.png gray16be.png pal8.png monob.png rgba64le.tif gray.tif rgba.tif bgra.bmp "
      "rgb24.ppm yuv420p.webp bgra.webp yuvj420p.jpg");
  std::string command = "-i deep.png";
  for (const std::string& file : files)
    command += fmt::format(" -pix_fmt {} {}", Path(file).stem().string(), file);
  ffmpeg(command);
  write_png("gamma.png", deep, png_chunk("gAMA", number_bytes(45455)));
  write_png("srgb.png", deep, iccp_chunk(profile_bytes(cmsCreate_sRGBProfile())));
  cv::extractChannel(deep, deep, 0);
  write_png("gray.png", deep, iccp_chunk(icc_profile(2.2)));
  for (const std::string& file : files + words("deep.png gamma.png srgb.png gray.png"))
    EXPECT_EQ(worst_error(photo_pixels(file), cv::imread(file)), 0) << file;
}

TEST_F(StillTest, TransparentPicturesAreTurnedUpright) {
  const cv::Mat card = quartered_card();
  for (int orientation = 1; orientation <= 8; ++orientation) {
    // OpenCV turns an opaque JPEG, which shows where each quarter belongs.
    cv::Mat marks;
    cv::extractChannel(card, marks, 3);
    marks(cv::Rect(48, 0, 48, 32)).setTo(150);
    write_file("a.jpg", file_of(".jpg", marks)
                            .insert(2,
                                    "\xFF\xE1\0\x22"
                                    "Exif\0\0"s +
                                        exif_block(orientation)));
    marks = cv::imread("a.jpg", cv::IMREAD_GRAYSCALE);
    cv::Mat upright(marks.size(), CV_8UC4, cv::Scalar::all(0));
    for (const auto& [least, place] : {std::pair{25, cv::Point(0, 63)}, {100, {95, 0}}, {200, {0, 0}}})
      upright.setTo(card.at<cv::Vec4b>(place), marks > least);

    write_png("a.png", card, png_chunk("eXIf", exif_block(orientation)));
    write_webp("a.webp", card, "", exif_block(orientation));
    write_tiled_tiff("a.tif", card, EXTRASAMPLE_UNASSALPHA, orientation);
    for (const char* file : {"a.png", "a.webp", "a.tif"})
      EXPECT_EQ(worst_error(photo_pixels(file), upright), 0) << file << " " << orientation;
    write_tiled_tiff("opaque.tif", card | cv::Scalar(0, 0, 0, 255), EXTRASAMPLE_UNASSALPHA, orientation);
    cv::cvtColor(upright, marks, cv::COLOR_BGRA2BGR);
    EXPECT_EQ(worst_error(photo_pixels("opaque.tif"), marks), 0) << orientation;
    if ((orientation == 1 || orientation == 6) && write_heif("a.heic", card, orientation)) {
      EXPECT_LE(worst_error(photo_pixels("a.heic"), upright), 6) << orientation;
    }
  }
}

TEST_F(StillTest, AnAnimatedPngIsConvertedAsAStillIs) {
  ffmpeg("-f lavfi -i color=0xEA3323@0.5:16x16:d=0.12,format=rgba -f apng plain.png");
  write_file("p3.png", read_file("plain.png").insert(33, iccp_chunk(icc_profile())));
  const Movie movie = read_all(*open_source("p3.png"));
  ASSERT_EQ(movie.frames.size(), 3);
  EXPECT_LE(color_distance(movie.frames[2].view().get(9, 9), 0xFF0000), 4);
  EXPECT_NEAR(movie.frames[2].view().data[3], 128, 1);
}

TEST_F(StillTest, AnAnimatedAvifHasItsProfileAndItsCountOfPlays) {
  ffmpeg("-f lavfi -i color=0xEA3323:16x16:d=0.12 -c:v libaom-av1 -cpu-used 8 -use_editlist 0 plain.avif");
  // FFmpeg 5.1 writes neither, so a new index follows the frames, with a box added for each.
  const std::string plain = read_file("plain.avif");
  const auto box = [](const std::string& name, const std::string& data) {
    return number_bytes(data.size() + 8) + name + data;
  };
  const auto inside = [&](const char* name) {
    const std::size_t at = plain.find(name, plain.find("moov"));
    return plain.substr(at + 4, 256 * std::uint8_t(plain[at - 2]) + std::uint8_t(plain[at - 1]) - 8);
  };
  std::string track = box("av01", inside("av01") + box("colr", "prof" + icc_profile()));
  for (const auto& [parent, child] :
       {std::pair{"stsd", "av01"}, {"stbl", "stsd"}, {"minf", "stbl"}, {"mdia", "minf"}}) {
    std::string data = inside(parent);
    track = box(parent, data.replace(data.find(child) - 4, inside(child).size() + 8, track));
  }
  constexpr std::size_t kTicks = 1536;  // The three frames.
  for (const auto& [repeats, length, plays] :
       {std::tuple{0, kTicks, 1}, {1, 3 * kTicks, 3}, {1, UINT32_MAX, 0}}) {
    const std::string header = inside("tkhd").substr(inside("tkhd").size() - 60);
    const std::string edits = number_bytes(repeats) + number_bytes(1) + number_bytes(kTicks) +
                              number_bytes(0) + number_bytes(1 << 16);
    std::string file = plain;
    for (const char* name : {"tkhd", "moov"}) file.replace(file.find(name), 4, "free");
    std::string head =
        number_bytes(3) + std::string(8, '\0') + number_bytes(1) + number_bytes(0) + number_bytes(length);
    head += header;
    std::string boxes = box("tkhd", head) + box("edts", box("elst", edits));
    boxes += track;
    write_file("a.avif", file + box("moov", box("mvhd", inside("mvhd")) + box("trak", boxes)));
    const std::unique_ptr<Source> source = open_source("a.avif");
    EXPECT_EQ(source->info().plays, plays);
    const Movie movie = read_all(*source);
    ASSERT_EQ(movie.frames.size(), 3);
    EXPECT_LE(color_distance(movie.frames[2].view().get(9, 9), 0xFF0000), 6);
  }
}

TEST_F(StillTest, ASourceIsConvertedToSrgbButNoPaletteOrMask) {
  const cv::Mat red(64, 64, CV_8UC4, cv::Scalar(35, 51, 234, 255));  // sRGB's, in Display P3.
  const std::string p3 = icc_profile();
  write_png("icc.png", red, iccp_chunk(p3));
  write_png("cicp.png", red, png_chunk("cICP", "\x0C\x0D\0\1"s));
  write_file("a.jpg",
             file_of(".jpg", red)
                 .insert(2, "\xFF\xE2" + number_bytes(p3.size() + 16, 2) + "ICC_PROFILE\0\1\1"s + p3));
  write_webp("a.webp", red, p3, "");
  write_tiled_tiff("a.tif", red, EXTRASAMPLE_UNASSALPHA, 1, p3);
  Words files = words("icc.png cicp.png a.jpg a.webp a.tif");
  if (write_heif("icc.heic", red, 1, p3)) files.emplace_back("icc.heic");
  if (write_heif("nclx.avif", red, 1, "", 12)) files.emplace_back("nclx.avif");
  for (const std::string& file : files) {
    EXPECT_LE(color_distance(read_photo(file).view().get(9, 9), 0xFF0000), 4) << file;
    for (const Alpha alpha : {Alpha::Drop, Alpha::Keep})
      EXPECT_LE(color_distance(read_still(file, alpha).view().get(9, 9), 0xEA3323), 2) << file;
  }

  // Half of the light is 188 in sRGB, and a thousandth is 3: too little for 8 linear bits.
  const cv::Mat linear =
      (cv::Mat_<cv::Vec4w>(1, 2) << cv::Vec4w(32768, 32768, 32768, 65535), cv::Vec4w(65, 65, 65, 257 * 40));
  write_png("linear.png", linear, png_chunk("gAMA", number_bytes(100000)));
  const cv::Mat expected =
      (cv::Mat_<cv::Vec4b>(1, 2) << cv::Vec4b(188, 188, 188, 255), cv::Vec4b(3, 3, 3, 40));
  EXPECT_EQ(worst_error(photo_pixels("linear.png"), expected), 0);
  write_png("gray.png", cv::Mat(1, 1, CV_8U, 128), iccp_chunk(icc_profile(1)));
  EXPECT_EQ(read_photo("gray.png").view().get(0, 0), 0xBCBCBC);

  // 203 cd/m² in PQ is SDR's white, which the tone map puts a little under the top.
  write_png("pq.png", cv::Mat(1, 1, CV_16UC3, cv::Scalar::all(0.5807 * 65535)),
            png_chunk("cICP", "\x09\x10\0\1"s));
  EXPECT_LE(color_distance(read_photo("pq.png").view().get(0, 0), 0xEBEBEB), 2);
}

/// A press on which the first ink alone gives sRGB's 188 gray, as no rule of thumb would.
std::string press_profile() {
  cmsHPROFILE profile = cmsCreateProfilePlaceholder(nullptr);
  cmsSetProfileVersion(profile, 2.1);
  cmsSetDeviceClass(profile, cmsSigInputClass);
  cmsSetColorSpace(profile, cmsSigCmykData);
  cmsSetPCS(profile, cmsSigLabData);
  std::vector<cmsUInt16Number> corners;
  for (int inks = 0; inks < 16; ++inks) {
    const double lightness = inks == 8 ? 76.2 : 0;
    corners.insert(corners.end(), {static_cast<cmsUInt16Number>(lightness * 652.8), 0x8000, 0x8000});
  }
  cmsPipeline* table = cmsPipelineAlloc(nullptr, 4, 3);
  cmsPipelineInsertStage(table, cmsAT_END, cmsStageAllocCLut16bit(nullptr, 2, 4, 3, corners.data()));
  cmsWriteTag(profile, cmsSigAToB0Tag, table);
  cmsPipelineFree(table);
  return profile_bytes(profile);
}

TEST_F(StillTest, InksAreMixedByTheirProfile) {
  const std::string profile = press_profile();
  std::array<std::uint8_t, 4> cyan{255, 0, 0, 0};
  TIFF* tiff = TIFFOpen("a.tif", "w");
  for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 1},
                                   {TIFFTAG_IMAGELENGTH, 1},
                                   {TIFFTAG_BITSPERSAMPLE, 8},
                                   {TIFFTAG_SAMPLESPERPIXEL, 4},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED},
                                   {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG}})
    TIFFSetField(tiff, tag, value);
  TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()), profile.data());
  TIFFWriteScanline(tiff, cyan.data(), 0);
  TIFFClose(tiff);

  // Adobe's JPEGs count the other way.
  std::array<std::uint8_t, 4> inverted{0, 255, 255, 255};
  JSAMPROW row = inverted.data();
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  std::FILE* stream = std::fopen("a.jpg", "wb");
  jpeg_stdio_dest(&jpeg, stream);
  jpeg.image_width = jpeg.image_height = 1;
  jpeg.input_components = 4;
  jpeg.in_color_space = JCS_CMYK;
  jpeg_set_defaults(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  jpeg_write_icc_profile(&jpeg, reinterpret_cast<const JOCTET*>(profile.data()), profile.size());
  jpeg_write_scanlines(&jpeg, &row, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::fclose(stream);
  for (const char* file : {"a.tif", "a.jpg"}) {
    EXPECT_LE(color_distance(read_photo(file).view().get(0, 0), 0xBCBCBC), 3) << file;
    EXPECT_LE(color_distance(read_still(file).view().get(0, 0), 0x00FFFF), 3) << file;
  }
}

TEST_F(StillTest, TheLimitOpensAndOnePastItDoesNot) {
  for (const char* ending : {".png", ".jpg", ".tif", ".bmp", ".pgm"}) {
    write_file("limit", file_of(ending, cv::Mat::zeros(2, kMaxSide, CV_8U)));
    EXPECT_EQ(read_photo("limit").layout().size, (Size{kMaxSide, 2})) << ending;
    write_file("past", file_of(ending, cv::Mat::zeros(kMaxSide + 1, 2, CV_8U)));
    EXPECT_THAT([] { read_photo("past"); }, fails_with("is 2x16385 pixels")) << ending;
  }
  cv::imwrite("square.png", cv::Mat::zeros(kMaxSide, kMaxSide, CV_8U), {cv::IMWRITE_PNG_BILEVEL, 1});
  EXPECT_EQ(read_photo("square.png").layout().size, (Size{kMaxSide, kMaxSide}));
}

TEST_F(StillTest, ARefusalGivesTheTrueReason) {
  const cv::Mat picture = as_mat(noise({64, 64}).view()).clone();
  for (const char* ending : {".png", ".webp", ".tif"}) {
    write_file("cut", file_of(ending, picture).substr(0, 900));
    EXPECT_THAT([] { read_photo("cut"); }, fails_with("is damaged")) << ending;
  }
  cv::imwrite("a.png", picture);
  ffmpeg("-i a.png -c:v ljpeg -pix_fmt bgr24 lossless.jpg");
  EXPECT_THAT([] { read_photo("lossless.jpg"); }, fails_with("libjpeg does not read this kind"));
  if (!write_heif("a.heic", quartered_card(), 1)) return;
  std::string heic = read_file("a.heic");
  write_file("cut.heic", heic.substr(0, heic.size() - 20));
  EXPECT_THAT([] { read_photo("cut.heic"); }, fails_with("cut short"));
  write_file("new.heic", heic.replace(heic.find("hvc1"), 4, "new1"));
  EXPECT_THAT([] { read_photo("new.heic"); }, fails_with("cannot decode 'new.heic': libheif"));
}

TEST_F(StillTest, EveryRarerFormatGivesItsColours) {
  const cv::Mat picture = as_mat(noise({13, 9}).view()).clone();
  cv::imwrite("in.png", picture);
  ffmpeg("-i in.png a.tga -rle 0 plain.tga a.qoi a.sgi a.dpx a.ras a.ppm a.pam -pred 1 -pix_fmt rgb24 a.jp2");
  for (const std::string& file : words("a.tga plain.tga a.qoi a.sgi a.dpx a.ras a.ppm a.pam a.jp2"))
    EXPECT_EQ(worst_error(photo_pixels(file), picture), 0) << file;
}

TEST_F(StillTest, LinearLightGoesThroughTheSrgbCurve) {
  cv::Mat light(2, 16, CV_32FC3, cv::Scalar(0.001, 0.2158, 7));
  light.row(1).setTo(0);
  cv::imwrite("a.pfm", light);
  cv::imwrite("a.tif", light, {cv::IMWRITE_TIFF_COMPRESSION, COMPRESSION_NONE});
  write_file("light.raw",
             {reinterpret_cast<const char*>(std::vector(96, 0.2158F).data()), 96 * sizeof(float)});
  ffmpeg("-f rawvideo -pix_fmt gbrpf32le -s 16x2 -i light.raw a.exr -format half half.exr");
  cv::imwrite("runs.hdr", cv::Mat(2, 16, CV_32FC3, cv::Scalar::all(0.2158)));
  write_file("plain.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\xDD\xDD\xDD\x7E");
  for (const char* file : {"a.pfm", "a.tif"}) EXPECT_EQ(read_photo(file).view().get(0, 0), 0xFF8003) << file;
  for (const char* file : {"a.exr", "half.exr", "runs.hdr", "plain.hdr"})
    EXPECT_LE(color_distance(read_photo(file).view().get(0, 0), 0x808080), 1) << file;
  write_file("cut.hdr", read_file("runs.hdr").substr(0, read_file("runs.hdr").size() - 3));
  EXPECT_THAT([] { read_photo("cut.hdr"); }, fails_with("is damaged"));
}

TEST_F(StillTest, ATiffOfAnyDepthIsReadAndLabIsNamed) {
  const auto write_tiff = [](int bits, int samples, int model, std::string row) {
    TIFF* tiff = TIFFOpen("a.tif", "w");
    for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 2},
                                     {TIFFTAG_IMAGELENGTH, 1},
                                     {TIFFTAG_BITSPERSAMPLE, bits},
                                     {TIFFTAG_SAMPLESPERPIXEL, samples},
                                     {TIFFTAG_PHOTOMETRIC, model},
                                     {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG}})
      TIFFSetField(tiff, tag, value);
    TIFFWriteScanline(tiff, row.data(), 0);
    TIFFClose(tiff);
  };
  for (const auto& [bits, row] : {std::pair{2, "\x70"}, {4, "\x5F"}, {12, "\x55\x5F\xFF"}}) {
    write_tiff(bits, 1, PHOTOMETRIC_MINISBLACK, row);
    EXPECT_EQ(colors_of(read_photo("a.tif").view()), (Palette{0x555555, kWhite})) << bits;
    write_tiff(bits, 1, PHOTOMETRIC_MINISWHITE, row);
    EXPECT_EQ(colors_of(read_photo("a.tif").view()), (Palette{0xAAAAAA, 0})) << bits;
  }
  write_tiff(8, 3, PHOTOMETRIC_CIELAB, "abcdef");
  EXPECT_THAT([] { read_photo("a.tif"); }, fails_with("Lab"));
}

TEST_F(StillTest, AnAvifHasFullRangeAndKeepsItsAlphaWhenTurned) {
  const cv::Mat card = quartered_card();
  cv::imwrite("card.png", card);
  cv::Mat turned, mirrored;
  cv::rotate(card, turned, cv::ROTATE_90_COUNTERCLOCKWISE);
  cv::flip(card, mirrored, 1);
  for (const auto& [options, expected] : {std::pair{"-y 400 -d 10 -r limited", card},
                                          {"-y 400 -r limited", card},
                                          {"--irot 1", turned},
                                          {"--imir 1", mirrored},
                                          {"--crop 40,20,16,24", card(cv::Rect(40, 20, 16, 24))}}) {
    ASSERT_TRUE(succeeded(
        Process(
            words(std::string("avifenc -s 10 --min 0 --max 0 --minalpha 0 --maxalpha 0 card.png a.avif ") +
                  options))
            .wait()));
    EXPECT_LE(worst_error(photo_pixels("a.avif"), expected), 1) << options;
  }
}

TEST_F(StillTest, AnAnimatedPngGivesEveryFrameOfAnyDepthAndNeverItsFallback) {
  make_base_clip(0.3);
  for (const std::string pixels : {"rgb24", "rgba", "rgb48be", "rgba64be", "gray", "ya8"}) {
    ffmpeg("-y -i base.mkv -pix_fmt " + pixels + " -plays 0 -f apng a.png");
    EXPECT_EQ(read_all(*open_source("a.png")).numbers(), counting(9)) << pixels;
  }
  EXPECT_TRUE(succeeded(
      Process({"sh", "-c", "cat a.png | \"$0\" render - --chain none -o a.mkv", built("halotone")}).wait()));
  EXPECT_EQ(decode("a.mkv").numbers(), counting(9));

  const std::string one = number_bytes(1), zero = number_bytes(0);
  write_file("one.png", "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", one + one + "\x08\2\0\0\0"s) +
                            png_chunk("acTL", one + zero) + png_chunk("IDAT", as_zlib("\0\xFF\0\0"s)) +
                            png_chunk("fcTL", zero + one + one + zero + zero + "\0\1\0\1\0\0"s) +
                            png_chunk("fdAT", one + as_zlib("\0\0\xFF\0"s)) + png_chunk("IEND", ""));
  EXPECT_EQ(read_photo("one.png").view().get(0, 0), 0x00FF00);
}

TEST_F(StillTest, WhatAGifClearsAwayIsTransparent) {
  // Two pixels wide. The first frame fills it with red, and is cleared. The second is one green pixel.
  write_file("a.gif",
             "GIF89a\2\0\1\0\x81\0\0\0\0\xFF\xFF\0\0\0\xFF\0\0\0\0"
             "!\xF9\4\x08\x0A\0\0\0,\0\0\0\0\2\0\1\0\0\2\2\x4C\x0A\0"
             "!\xF9\4\x08\x0A\0\0\0,\1\0\0\0\1\0\1\0\0\2\2\x54\1\0;"s);
  const Movie movie = read_all(*open_source("a.gif"));
  ASSERT_EQ(movie.frames.size(), 2);
  const auto pixels = [&](int frame) {
    return reinterpret_cast<const Color*>(movie.frames[frame].view().data);
  };
  EXPECT_EQ(std::tuple(pixels(0)[0], pixels(1)[0], pixels(1)[1]), std::tuple(0xFFFF0000, 0, 0xFF00FF00));
}

}  // namespace
}  // namespace halotone::test
