
#include "app/base/log.hpp"
#include "app/base/long_jump.hpp"
#include "app/media/read/pictures/still_formats.hpp"

// clang-format off: each needs the one before.
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <cstdlib>

namespace halotone {
namespace {

class JpegReader {
 public:
  explicit JpegReader(StillRequest request) : request_(std::move(request)), file_(request_.open()) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) {
      std::longjmp(static_cast<JpegReader*>(jpeg->client_data)->landing_, 1);
    };
    errors_.emit_message = [](j_common_ptr jpeg, int) {
      if (jpeg->err->msg_code == JWRN_JPEG_EOF) static_cast<JpegReader*>(jpeg->client_data)->ran_out_ = true;
    };
  }

  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;

  StoredPicture decode() {
    constexpr unsigned kWholeMarker = 0xFFFF;
    JOCTET* profile = nullptr;
    unsigned profile_size = 0;
    attempt([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_stdio_src(&jpeg_, file_.get());
      jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, kWholeMarker);
      jpeg_save_markers(&jpeg_, JPEG_APP0 + 2, kWholeMarker);
      jpeg_read_header(&jpeg_, TRUE);
      jpeg_read_icc_profile(&jpeg_, &profile, &profile_size);
    });
    const std::unique_ptr<void, void (*)(void*)> owner(profile, std::free);
    request_.check_size(jpeg_.image_width, jpeg_.image_height);
    StoredPicture stored{.color = {.icc = std::string(profile, profile + profile_size),
                                   .gray = jpeg_.num_components == 1,
                                   .inks = jpeg_.out_color_space == JCS_CMYK}};
    read_rows(stored);
    if (ran_out_) log::warning(request_.name() + " is damaged or cut short. What decodes is used.");
    return stored;
  }

 private:
  void read_rows(StoredPicture& stored) {
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view bytes(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (bytes.starts_with("Exif") && stored.orientation == 1) stored.orientation = exif_orientation(bytes);
    }
    if (!stored.color.inks) jpeg_.out_color_space = JCS_EXT_BGR;
    cv::Mat& pixels = stored.pixels;
    pixels.create(static_cast<int>(jpeg_.image_height), static_cast<int>(jpeg_.image_width),
                  stored.color.inks ? CV_8UC4 : CV_8UC3);
    attempt([&] {
      jpeg_start_decompress(&jpeg_);
      for (int y = 0; y < pixels.rows; ++y) {
        JSAMPROW row = pixels.ptr(y);
        jpeg_read_scanlines(&jpeg_, &row, 1);
      }
    });
    if (stored.color.inks && jpeg_.saw_Adobe_marker != 0) cv::bitwise_not(pixels, pixels);
  }

  template <class Work>
  void attempt(const Work& work) {
    if (survives(landing_, work)) return;
    if (jpeg_.image_width > 0 && jpeg_.image_height > 0)
      request_.check_size(jpeg_.image_width, jpeg_.image_height);
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    switch (errors_.msg_code) {
      case JERR_OUT_OF_MEMORY:
        throw std::bad_alloc();
      case JERR_BAD_PRECISION:
      case JERR_SOF_UNSUPPORTED:
      case JERR_CONVERSION_NOTIMPL:
      case JERR_FRACT_SAMPLE_NOTIMPL:
      case JERR_EMPTY_IMAGE:
      case JERR_NOT_COMPILED:
        throw request_.unsupported(std::string("libjpeg does not read this kind (") + message.data() + ")");
      default:
        throw request_.damaged(message.data());
    }
  }

  StillRequest request_;
  StillRequest::File file_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf landing_{};
  bool ran_out_ = false;
};

}  // namespace

StoredPicture decode_jpeg(const StillRequest& request) { return JpegReader(request).decode(); }

}  // namespace halotone
