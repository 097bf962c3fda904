#pragma once

#include <csetjmp>

namespace halotone {

/// Runs calls into a C library that reports an error by jumping. False if it did. `work` must own nothing.
template <class Work>
[[gnu::noinline]] bool survives(std::jmp_buf& landing, const Work& work) {
  if (setjmp(landing) != 0) return false;
  work();
  return true;
}

}  // namespace halotone
