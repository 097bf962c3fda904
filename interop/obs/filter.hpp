#pragma once

#include "interop/obs/route.hpp"
#include "interop/obs/workshop.hpp"

namespace halotone::obs {

/// One filter on one source.  Its functions come on several threads.
class Filter {
 public:
  explicit Filter(obs_source_t* self) : self_(self) {}
  ~Filter();
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  void update(obs_data_t* settings);
  obs_properties_t* properties();
  void tick(double seconds);
  void render();

 private:
  enum class Showing : std::uint8_t { Nothing, Source, Result };

  void keep_up(const Order& wanted);
  Showing filter_frame(const Wish& wish, std::uint32_t width, std::uint32_t height);
  void draw_source_into(Owned<gs_texrender_t>& canvas, std::uint32_t width, std::uint32_t height);
  void capture(std::uint32_t width, std::uint32_t height);
  void open_route();
  void report();

  obs_source_t* self_;

  std::mutex mutex_;  // For this group. The rest is under OBS's lock on its graphics.
  Wish wish_;
  double clock_ = 0;
  double unchanged_for_ = 0;
  std::string status_ = "Starting.";
  bool status_is_error_ = false;
  bool unshown_ = false;  // The controls do not have the status yet.

  Workshop workshop_;
  bool knows_gpu_ = false;
  std::optional<int> gpu_;  // The one that frames stay on.
  std::string why_copied_ = "OBS does not draw on a GPU that CUDA can use";
  Order asked_;              // The settings' latest.
  Built running_;            // The last that was good.
  bool refused_ = false;     // What was asked for has failed.
  bool has_hidden_ = false;  // The last that ran hid something.
  std::string error_;
  Owned<gs_texrender_t> input_{nullptr, gs_texrender_destroy}, unseen_{nullptr, gs_texrender_destroy};
  std::unique_ptr<Route> route_;
  double time_ = 0;
  double filtered_at_ = -1;
  Showing showing_ = Showing::Nothing;
};

}  // namespace halotone::obs
