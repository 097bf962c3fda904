#pragma once

// Writes picture files with each format's own library, or byte by byte.

#define CMS_NO_REGISTER_KEYWORD 1
#include <lcms2.h>
#include <opencv2/core.hpp>

#include <string>

#include "app/base/files.hpp"

namespace halotone::test {

std::string number_bytes(std::size_t value, int count = 4, bool high_first = true);

std::string png_chunk(const std::string& name, const std::string& data);

/// A zlib stream of one block that is not compressed.
std::string as_zlib(const std::string& data);

std::string file_of(const char* ending, const cv::Mat& pixels);

/// With those chunks after the header.
void write_png(const Path& path, const cv::Mat& pixels, const std::string& chunks);

/// A lossless WebP with a profile or an EXIF block.
void write_webp(const Path& path, const cv::Mat& pixels, const std::string& icc, const std::string& exif);

/// In 16x16 tiles, a plane for each sample.
void write_tiled_tiff(const Path& path, const cv::Mat& bgra, std::uint16_t alpha_kind, int orientation,
                      const std::string& icc = "");

/// HEIC or AVIF by the name. False if this libheif has no encoder for it.
bool write_heif(const Path& path, const cv::Mat& bgra, int orientation, const std::string& icc = "",
                int primaries = 1);

std::string profile_bytes(cmsHPROFILE profile);

/// Display P3, or with a gamma, a gray profile.
std::string icc_profile(double gray_gamma = 0);

std::string iccp_chunk(const std::string& profile);

std::string exif_block(int orientation);

}  // namespace halotone::test
