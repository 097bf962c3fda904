#pragma once

#include "kernels/filters/cells/field.hpp"
#include "kernels/plan/wiring.hpp"
#include "kernels/run/store.hpp"

namespace halotone {

/// What both backends' renderers give a Drawing to keep its fields and tables in.
class DrawingMemory {
 public:
  explicit DrawingMemory(Store& store) : store_(&store) {}

  template <class T>
  [[nodiscard]] Field<T> field(Size size, int margin) const {
    return Field<T>::in(store_->allocate<T>(Field<T>::count(size, margin)), size, margin);
  }

  template <class T>
  [[nodiscard]] const T* table(const std::vector<T>& values) const {
    return store_->upload(values.data(), values.size());
  }

  template <class Inputs, class Make>
  auto keep(const Inputs& inputs, const Make& make) const {
    return store_->keep(inputs, make);
  }

 private:
  Store* store_;
};

/// The means of the picture's cells of that side, in which what is wholly transparent is black.
ColorAndAlpha cell_layers(int cell, Wiring& wiring);

/// Runs the stage on the picture and its cells. Alpha stays as it is.
ColorAndAlpha wire_with_cells(const Stage& stage, int cell, Wiring& wiring);

/// The `wire` of the filter that `Drawing` draws.
template <class Drawing>
ColorAndAlpha wire_drawing(const Stage& stage, Wiring& wiring) {
  return wire_with_cells(stage, Drawing::cell_of(stage), wiring);
}

/// The `output` of a filter that paints in colour, whatever it is given.
inline Layout in_color(const Stage& /*stage*/, Layout input) { return {input.size, Format::Bgr}; }

/// The parameters of a filter that draws a LineFinder's lines.
Param line_size_param();
Param line_level_param(std::string_view initial);

/// Each thread of a painting kernel takes four pixels from this many rows.
inline constexpr int kPaintedRows = 8;

/// The variant that runs a Drawing.
Variant drawing_variant(NamedLauncher launcher);

}  // namespace halotone
