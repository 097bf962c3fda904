#include <png.h>

#include <array>
#include <vector>

#include "app/base/long_jump.hpp"
#include "app/media/read/pictures/still_formats.hpp"

namespace halotone {
namespace {

/// A PNG with its header read.
class PngReader {
 public:
  /// With `bytes`, it reads those in place of the file, and takes their checksums on trust.
  explicit PngReader(StillRequest request, std::string* bytes = nullptr)
      : request_(std::move(request)), file_(request_.open(bytes)) {
    const auto fail = [](png_structp png, png_const_charp message) {
      *static_cast<std::string*>(png_get_error_ptr(png)) = message;
      png_longjmp(png, 1);
    };
    state_.png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &failure_, fail, [](png_structp, png_const_charp) {});
    state_.info = png_create_info_struct(state_.png);
    if (state_.info == nullptr) throw std::bad_alloc();
    attempt([&] {
      png_init_io(state_.png, file_.get());
      png_set_user_limits(state_.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // halotone's own are lower.
      png_set_keep_unknown_chunks(state_.png, PNG_HANDLE_CHUNK_ALWAYS,
                                  reinterpret_cast<png_const_bytep>("cICP"), 1);
      // Compressed text can be a thousand times the size of its file.
      png_set_keep_unknown_chunks(state_.png, PNG_HANDLE_CHUNK_NEVER,
                                  reinterpret_cast<png_const_bytep>("tEXt\0zTXt\0iTXt"), 3);
      if (bytes != nullptr) png_set_crc_action(state_.png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
      png_read_info(state_.png, state_.info);
    });
  }

  [[nodiscard]] bool has_alpha() const {
    return (png_get_color_type(state_.png, state_.info) & PNG_COLOR_MASK_ALPHA) != 0 ||
           png_get_valid(state_.png, state_.info, PNG_INFO_tRNS) != 0;
  }

  StoredPicture decode() {
    png_structp png = state_.png;
    png_infop info = state_.info;
    const auto width = static_cast<int>(png_get_image_width(png, info));
    const auto height = static_cast<int>(png_get_image_height(png, info));
    request_.check_size(width, height);
    StoredPicture stored{.color = color_tags()};
    const bool deep = png_get_bit_depth(png, info) == 16 && request_.managed && ToSrgb(stored.color).active();
    const bool alpha = request_.alpha && has_alpha();
    stored.pixels.create(height, width, CV_MAKETYPE(deep ? CV_16U : CV_8U, alpha ? 4 : 3));
    std::vector<png_bytep> rows(height);
    for (int y = 0; y < height; ++y) rows[y] = stored.pixels.ptr(y);
    attempt([&] {
      png_set_expand(png);
      png_set_gray_to_rgb(png);
      png_set_bgr(png);
      if (!alpha) png_set_strip_alpha(png);
      // A palette's values are rounded, and any other picture's lose their low byte.
      if (deep) {
        png_set_swap(png);
      } else if (request_.alpha && !request_.managed) {
        png_set_scale_16(png);
      } else {
        png_set_strip_16(png);
      }
      png_set_interlace_handling(png);
      png_read_update_info(png, info);
      if (png_get_rowbytes(png, info) != stored.pixels.step)
        png_error(png, "its pixels are of no known kind");
      png_read_image(png, rows.data());
    });
    // EXIF may follow the pixels. They are whole even if the rest is not.
    survives(png_jmpbuf(png), [&] { png_read_end(png, info); });
    png_uint_32 size = 0;
    if (png_bytep exif = nullptr; png_get_eXIf_1(png, info, &size, &exif) != 0)
      stored.orientation = exif_orientation({reinterpret_cast<const char*>(exif), size});
    return stored;
  }

  [[nodiscard]] ColorTags color_tags() const {
    png_structp png = state_.png;
    png_infop info = state_.info;
    ColorTags tags{.gray = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) == 0};
    if (png_unknown_chunkp codes = nullptr; png_get_unknown_chunks(png, info, &codes) > 0 && codes->size == 4)
      tags.codes = {codes->data[0], codes->data[1]};
    png_charp name = nullptr;
    png_bytep profile = nullptr;
    png_uint_32 size = 0;
    if (int method = 0; png_get_iCCP(png, info, &name, &method, &profile, &size) != 0)
      tags.icc.assign(profile, profile + size);
    if (png_get_valid(png, info, PNG_INFO_sRGB) != 0) return tags;
    png_get_gAMA(png, info, &tags.gamma);
    if (std::array<double, 8> xy{};
        png_get_cHRM(png, info, xy.data(), &xy[1], &xy[2], &xy[3], &xy[4], &xy[5], &xy[6], &xy[7]) != 0)
      tags.chromaticities = xy;
    return tags;
  }

 private:
  template <class Work>
  void attempt(const Work& work) {
    if (survives(png_jmpbuf(state_.png), work)) return;
    if (failure_.starts_with("CgBI"))
      throw request_.unsupported("it is in Apple's own form of PNG, from an iOS app");
    if (std::ferror(file_.get()) != 0) throw Error("cannot read " + request_.name() + ". Check its disk.");
    throw request_.damaged(std::feof(file_.get()) != 0 ? "it is cut short" : failure_);
  }

  struct State {
    png_structp png = nullptr;
    png_infop info = nullptr;

    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { png_destroy_read_struct(&png, &info, nullptr); }
  };

  StillRequest request_;
  StillRequest::File file_;
  std::string failure_;
  State state_;
};

}  // namespace

StoredPicture decode_png(const StillRequest& request, std::string* bytes) {
  return PngReader(request, bytes).decode();
}

ColorTags png_color_tags(const Path& path) { return PngReader({path}).color_tags(); }

bool png_declares_alpha(const Path& path) {
  try {
    return PngReader({path}).has_alpha();
  } catch (const Error&) {
    return false;  // Decoding it will say what is wrong.
  }
}

}  // namespace halotone
