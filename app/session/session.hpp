#pragma once

#include "app/session/cross_fade.hpp"
#include "app/session/face_lookahead.hpp"
#include "app/session/job.hpp"
#include "app/session/outputs.hpp"
#include "app/session/palettes.hpp"
#include "app/session/player.hpp"
#include "app/session/soundtrack.hpp"
#include "app/session/source_opener.hpp"
#include "app/session/stats.hpp"

namespace halotone {

/// A source playing through a chain into outputs: the one frame loop, of the viewer and of `render`.
class Session {
 public:
  struct Hooks {
    std::function<Targets(Layout)> screen;  ///< Gives the targets that show a Bgra picture of that layout.
    std::function<void()> wake;             ///< Called on the capture thread when a frame is ready.
    std::function<bool()> go_on;  ///< Asked while a clip is sampled for a palette. False stops that.
  };

  /// Starts the job's outputs too. Throws if the job cannot run. Offline, automatic palettes are taken from
  /// the whole range, unless they follow the picture. The others start from the first frame.
  Session(Job job, std::unique_ptr<Source> source, std::unique_ptr<Backend> backend, Hooks hooks = {},
          Clock clock = Clock::RealTime);
  ~Session() { player_->close(); }  // An output's thread may be waiting for the same pipe.
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Runs the frames that are due, waiting up to `patience` seconds for one. Returns whether the picture
  /// changed.
  bool advance(double patience = 0);

  /// Whether --frames is reached, or the source has ended and nobody is watching.
  [[nodiscard]] bool done() const;

  /// Opens another source in the background, and goes over to it in a later `advance`. Until then the old one
  /// plays. If it will not open, that is logged and the old one goes on. The same clip keeps its place.
  void open(const std::string& name, SourceOptions options);

  /// The name of the source that is being opened. Empty if none is.
  [[nodiscard]] const std::string& opening() const { return opener_.name(); }

  /// Goes over to a source that is open. Outputs carry on.
  void play(std::unique_ptr<Source> source, const SourceOptions& options);

  /// Both show on the next `advance`, even while paused. They throw, and change nothing, if it cannot be so.
  /// While the picture plays, another look fades in.
  void set_choices(Choices choices, const PlanOptions& plan);
  void set_framing(const FramingOptions& options);

  void set_fade(double seconds) { job_.fade = seconds; }

  /// Starts a recording or a snapshot. Throws if it cannot be opened.
  void start_file(OutputOptions options);

  void start_virtual_camera(const Path& device, std::optional<Color> matte);

  /// Whether the result may have transparent pixels.
  [[nodiscard]] bool has_alpha() const;

  /// The job as it stands now, with the source, range, framing and chain in use.
  [[nodiscard]] Job job() const;

  [[nodiscard]] const Chain& chain() const { return chain_; }
  [[nodiscard]] Choices choices() const;
  [[nodiscard]] const PlanOptions& plan_options() const { return job_.plan; }
  [[nodiscard]] const Plan& plan() const { return pipeline_.plan(); }
  [[nodiscard]] const FramingOptions& framing() const { return job_.framing; }

  /// The size of the picture that the chain is given.
  [[nodiscard]] Size framed_size() const { return player_->framing().size; }

  /// The source frame on show. Null before the first.
  [[nodiscard]] const FeedFrame* frame() const { return frame_ ? &*frame_ : nullptr; }

  /// When the frame on show was ready to be shown, on the clock of `now()`.
  [[nodiscard]] double ready_time() const { return std::max(frame_->captured, player_->due()); }

  [[nodiscard]] Player& player() const { return *player_; }
  [[nodiscard]] Soundtrack& soundtrack() const { return *soundtrack_; }
  [[nodiscard]] bool microphone_is_on() const {
    return soundtrack_->microphone_is_on() || outputs_.records_microphone();
  }
  Outputs& outputs() { return outputs_; }
  RunStats& stats() { return stats_; }

 private:
  struct InFlight {
    Frame frame;
    bool to_outputs;
  };

  [[nodiscard]] bool reached_frame_limit() const { return job_.frames > 0 && stats_.frames >= job_.frames; }
  [[nodiscard]] bool watched() const { return hooks_.screen && job_.frames == 0; }
  void start(std::unique_ptr<Source> source, TimeRange range);
  void open_output(OutputOptions options, SourceInfo source);
  void take_palettes_from(Source& source, TimeRange range);
  void take_opened_source();
  bool rests(double patience);
  std::optional<FeedFrame> next_frame(double patience);
  [[nodiscard]] double output_time() const;
  bool hear(Frame& frame);
  void end_fade();
  void configure(Chain& chain, const PlanOptions& plan);
  void update_chain(bool new_picture);
  void make_chain_fit(const std::string& cause);
  void submit(Continuity step, std::optional<double> time);
  void collect_until(std::size_t left);
  void watch_source();

  Job job_;
  Chain chain_;  // Derived from the job's choices. Its palettes and pictures are the later ones.
  std::optional<CrossFade> fade_;
  Hooks hooks_;
  Clock clock_;
  RunStats stats_;
  SourceOpener opener_;
  std::unique_ptr<Soundtrack> soundtrack_;  // Before the player, which ends its wait for a pipe.
  std::unique_ptr<Player> player_;
  std::optional<FeedFrame> frame_;
  std::deque<InFlight> in_flight_;
  Outputs outputs_;
  Pipeline pipeline_;          // After all that holds frames, so that it stops using them first.
  Palette palette_;            // The output's only colours, if it has so few.
  bool planned_ = false;       // The plan is for the job's chain, and for the format of the frame on show.
  bool stale_ = false;         // The picture on show is not the chain's.
  bool unheard_ = false;       // The sound of the frame on show was not known yet.
  bool unsent_ = false;        // The outputs have not had the picture on show.
  bool frame_is_own_ = false;  // The frame on show is from the source that is playing.
  bool let_go_ = false;        // The source that is playing was closed, to be opened again.
  SourceStatus status_;        // As last reported.
  int earlier_drops_ = 0;
  int passed_over_ = 0;  // Frames since the one on show that no output wants.
  Palettes palettes_;
  std::optional<FaceLookahead> lookahead_;  // Offline.
};

}  // namespace halotone
