#pragma once

#include "app/media/libav.hpp"

namespace halotone {

/// Copies a tag if it is there, unless it gives a location.
void copy_tag(const AVDictionary* from, AVDictionary*& to, const char* key);

/// A container being written.
class Muxer {
 public:
  /// Writes to `file`. Errors speak of `name`, which is what the user asked for.
  Muxer(const char* format, const Path& file, const Path& name);

  [[nodiscard]] AVFormatContext& context() const { return *context_; }

  /// Whether it is an MP4 or a QuickTime file, which have the same boxes.
  [[nodiscard]] bool is_mp4_or_mov() const { return is("mp4") || is("mov"); }
  [[nodiscard]] bool is(std::string_view format) const { return context_->oformat->name == format; }

  /// Both return the stream's index.
  int add_stream(const AVCodecContext& encoder);
  int add_stream(const AVStream& original);

  /// Gives a stream the language, title and standing of the one that it is made from.
  void describe(int stream, const AVStream& original);

  void start();

  /// Takes the packet's contents. Its times are in `time_base`.
  void write(AVPacket& packet, int stream, AVRational time_base);

  void finish();

  [[nodiscard]] std::int64_t bytes() const { return context_->pb != nullptr ? avio_tell(context_->pb) : 0; }

 private:
  void check_write(int status) const;

  struct Close {
    void operator()(AVFormatContext* context) const;
  };
  std::unique_ptr<AVFormatContext, Close> context_;
  std::string name_;
};

/// Copies the packets of a fragmented "mp4" or "mov" into an ordinary one, with its index in front. Its
/// picture ends at `end` seconds.
void defragment(const char* format, const Path& from, const Path& to, double end);

}  // namespace halotone
