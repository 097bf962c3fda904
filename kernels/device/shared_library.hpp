#pragma once

#include <dlfcn.h>

#include <string>

#include "kernels/base/error.hpp"

namespace halotone {

/// One of NVIDIA's libraries, loaded at run time so that the program starts without it. It stays loaded.
class SharedLibrary {
 public:
  /// Throws, with a clause, if it is not installed.
  explicit SharedLibrary(const std::string& name) : name_(name), handle_(open(name)) {
    if (handle_ == nullptr) throw Error(name + " is not installed");
  }

  /// Null if it is not installed.
  static void* open(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    // A toolkit's folder is often not on the loader's path.
    return handle != nullptr ? handle
                             : dlopen((HALOTONE_CUDA_LIBRARIES "/" + name).c_str(), RTLD_NOW | RTLD_LOCAL);
  }

  template <class Function>
  Function* find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) throw Error(name_ + " lacks " + symbol);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_;
};

/// In a class derived from SharedLibrary: a member with that function's name and type.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HALOTONE_LOADED(function) decltype(::function)* function = find<decltype(::function)>(#function)

}  // namespace halotone
