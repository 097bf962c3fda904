#include "app/media/write/clip_tracks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <map>
#include <span>

#include "app/base/log.hpp"
#include "app/media/demuxer.hpp"
#include "app/media/standard_input.hpp"
#include "app/media/write/picture_tags.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

/// The tags that say what a clip is. A list of those to keep, so that no way of storing a location gets by.
constexpr std::array kCarriedTags{"title",   "creation_time", "date",     "artist",
                                  "album",   "album_artist",  "composer", "genre",
                                  "comment", "description",   "synopsis", "copyright"};

std::span<AVStream*> streams_of(const AVFormatContext& input) { return {input.streams, input.nb_streams}; }

/// Reads the clip a second time, a little ahead of the picture.
class ClipTracks final : public AudioTrack {
 public:
  explicit ClipTracks(const OutputOptions& options)
      : options_(options),
        demuxer_(options.sound->clip),
        format_(output_format(options.path)),
        whole_(options.sound->whole),
        piped_(options.sound->clip == kStandardInput),
        end_(options.end.value_or(INFINITY)) {
    name_webvtt_tracks(demuxer_.input());
    if (!piped_) telemetry_ = telemetry_tracks(options.sound->clip, demuxer_.input());
  }

  void attach(Muxer& muxer, double origin) override {
    muxer_ = &muxer;
    origin_ = origin;
    end_ -= origin;
    std::vector<int> kept;
    for (const AVStream* stream : streams_of(demuxer_.input())) {
      const AVMediaType type = stream->codecpar->codec_type;
      if (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE) add_track(*stream);
      if (type == AVMEDIA_TYPE_ATTACHMENT && muxer.is("matroska")) add_attachment(*stream);
      // Waiting on a pipe for the next subtitle would hold the picture up, so there the picture sets the
      // pace.
      const bool paces =
          tracks_.contains(stream->index) ? type == AVMEDIA_TYPE_AUDIO : piped_ && type == AVMEDIA_TYPE_VIDEO;
      subtitles_pace_ = subtitles_pace_ && !paces;
      if (paces || tracks_.contains(stream->index)) kept.push_back(stream->index);
    }
    demuxer_.keep_only(kept);
    for (const char* key : kCarriedTags) copy_tag(demuxer_.input().metadata, muxer.context().metadata, key);
    if (const auto lost = carry_picture_tags(demuxer_.input(), options_, &muxer); !lost.empty())
      log::note(fmt::format("the clip's {} cannot be kept in this output.", join(lost, " and ")));
  }

  void write_until(double time) override {
    // Streams lie in a file in roughly the order of their times.
    constexpr double kDisorder = 1;
    time = std::min(time, end_);
    do {
      for (auto& [index, track] : tracks_) write_due(track, time);
    } while (!tracks_.empty() && read_until_ < time + kDisorder && read_packet());
  }

  void finish(double end) override {
    if (!whole_) end_ = std::min(end_, end);
    write_until(end_);
    for (auto& [index, track] : tracks_) {
      write_due(track, INFINITY);
      track.carried->finish(end_);
    }
    add_chapters();
  }

 private:
  struct Track {
    std::unique_ptr<CarriedStream> carried;
    double tick = 0;
    std::deque<av::Packet> waiting;
    std::int64_t next_time = 0;
  };

  /// Only the subtitles' fonts, since a cover or a log may give a location.
  void add_attachment(const AVStream& stream) const {
    const AVDictionaryEntry* type = av_dict_get(stream.metadata, "mimetype", nullptr, 0);
    const AVCodecID id = stream.codecpar->codec_id;
    const bool is_font = id == AV_CODEC_ID_TTF || id == AV_CODEC_ID_OTF ||
                         (type != nullptr && std::strstr(type->value, "font") != nullptr);
    if (is_font && stream.codecpar->extradata_size > 0) {
      muxer_->add_stream(stream);
    } else {
      log::note("an attachment that is no font is left out.");
    }
  }

  void add_track(const AVStream& stream) {
    if (telemetry_.contains(stream.index)) {
      log::note("a subtitle track gives the location, so it is left out.");
      return;
    }
    const bool is_sound = stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    const char* codec = avcodec_get_name(stream.codecpar->codec_id);
    if (auto carried = is_sound ? carry_sound(stream, *muxer_, origin_ > 0 || !whole_ || std::isfinite(end_))
                                : carry_subtitles(stream, *muxer_)) {
      tracks_.emplace(stream.index, Track{std::move(carried), av_q2d(stream.time_base)});
    } else if (is_sound) {
      log::warning(fmt::format("a sound track ({}) cannot be read, and is left out.", codec));
    } else if (stream.codecpar->codec_id == AV_CODEC_ID_NONE) {
      log::note("a subtitle track is in a format that this FFmpeg does not know, so it is left out.");
    } else {
      const bool fits_matroska = avformat_query_codec(av_guess_format("matroska", nullptr, nullptr),
                                                      stream.codecpar->codec_id, FF_COMPLIANCE_NORMAL) == 1;
      log::note(fmt::format("{} cannot hold the subtitles ({}), so they are left out.{}", format_.name, codec,
                            fits_matroska ? " Try .mkv." : ""));
    }
  }

  bool read_packet() {
    // Decoders need a little of what went before, to give the first samples right.
    constexpr double kLeadIn = 0.1;
    av::Packet packet(av_packet_alloc());
    ended_ = ended_ || !demuxer_.read(*packet);
    if (ended_) return false;
    const AVStream& stream = *demuxer_.input().streams[packet->stream_index];
    const double tick = av_q2d(stream.time_base);
    if (packet->pts != AV_NOPTS_VALUE) packet->pts -= std::llround(origin_ / tick);
    const auto found = tracks_.find(stream.index);
    if (found != tracks_.end()) {
      if (packet->pts == AV_NOPTS_VALUE) packet->pts = found->second.next_time;
      found->second.next_time = packet->pts + packet->duration;
    }
    if (packet->pts != AV_NOPTS_VALUE &&
        (subtitles_pace_ || stream.codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE))
      read_until_ = static_cast<double>(packet->pts) * tick;
    if (found != tracks_.end() && static_cast<double>(found->second.next_time) * tick >= -kLeadIn)
      found->second.waiting.push_back(std::move(packet));
    return true;
  }

  /// Where the end is not known yet, a packet waits until the picture has outlasted it.
  void write_due(Track& track, double time) const {
    for (; !track.waiting.empty(); track.waiting.pop_front()) {
      AVPacket& packet = *track.waiting.front();
      if (static_cast<double>(packet.pts + (whole_ ? 0 : packet.duration)) * track.tick >= time) return;
      if (static_cast<double>(packet.pts) * track.tick < end_) track.carried->write(packet, end_);
    }
  }

  /// Both containers take chapters up to the last moment, when the end is known.
  void add_chapters() {
    AVFormatContext& output = muxer_->context();
    const AVFormatContext& input = demuxer_.input();
    for (const AVChapter* original : std::span(input.chapters, input.nb_chapters)) {
      const auto milliseconds = [&](std::int64_t ticks) {
        const double time =
            static_cast<double>(ticks) * av_q2d(original->time_base) - demuxer_.zero() - origin_;
        return std::llround(1000 * std::max(0.0, std::min(time, end_)));
      };
      if (milliseconds(original->end) <= milliseconds(original->start)) continue;
      // The muxer's context frees it.
      auto* chapter = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
      if (chapter == nullptr) throw std::bad_alloc();
      *chapter = {output.nb_chapters + 1,
                  {1, 1000},
                  milliseconds(original->start),
                  milliseconds(original->end),
                  nullptr};
      copy_tag(original->metadata, chapter->metadata, "title");
      av::check(av_dynarray_add_nofree(static_cast<void*>(&output.chapters),
                                       reinterpret_cast<int*>(&output.nb_chapters), chapter),
                "add a chapter");
    }
  }

  const OutputOptions& options_;
  Demuxer demuxer_;
  const OutputFormat& format_;
  bool whole_;
  bool piped_;
  double end_;  // Once attached, in seconds of the output.
  std::set<int> telemetry_;
  Muxer* muxer_ = nullptr;
  double origin_ = 0;
  std::map<int, Track> tracks_;  // By their streams in the clip.
  double read_until_ = -INFINITY;
  bool subtitles_pace_ = true;  // Nothing else is read.
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<AudioTrack> open_clip_tracks(const OutputOptions& options) {
  return std::make_unique<ClipTracks>(options);
}

void note_tracks_left_out(const OutputOptions& options) {
  const av::Input input = av::open_input(options.sound->clip);
  const auto has_stream = [&](AVMediaType type) {
    return std::ranges::any_of(
        streams_of(*input), [type](const AVStream* stream) { return stream->codecpar->codec_type == type; });
  };
  const auto has_tag = [&](const char* key) {
    return av_dict_get(input->metadata, key, nullptr, 0) != nullptr;
  };
  std::vector<std::string_view> names;
  if (has_stream(AVMEDIA_TYPE_AUDIO)) names.emplace_back("sound");
  if (has_stream(AVMEDIA_TYPE_SUBTITLE)) names.emplace_back("subtitles");
  if (input->nb_chapters > 0) names.emplace_back("chapters");
  if (has_tag("title")) names.emplace_back("title");
  if (has_tag("creation_time") || has_tag("date")) names.emplace_back("date");
  std::ranges::copy(carry_picture_tags(*input, options, nullptr), std::back_inserter(names));
  if (!names.empty())
    log::note(fmt::format("{} takes only the picture, and leaves out the clip's {}.",
                          output_format(options.path).name, join(names)));
}

}  // namespace halotone
