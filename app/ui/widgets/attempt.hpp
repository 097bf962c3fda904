#pragma once

#include <exception>

#include "app/base/log.hpp"

namespace halotone::ui {

/// Runs something that the user asked for. If it fails they are told, and the viewer goes on.
template <class Work>
void attempt(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    log::error(error.what());
  }
}

}  // namespace halotone::ui
