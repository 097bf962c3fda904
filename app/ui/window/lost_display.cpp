#include "app/ui/window/lost_display.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "app/base/log.hpp"

namespace halotone {
namespace {

std::mutex rescues_mutex;
std::vector<const std::function<void()>*> rescues;

[[noreturn]] void rescue_and_exit(const char* message) {
  // Xlib keeps the display locked meanwhile, so the window's thread soon comes to rest in its next call.
  if (gettid() != getpid()) sleep(1);
  const std::scoped_lock lock(rescues_mutex);
  log::error(message);
  for (const std::function<void()>* rescue : rescues) {
    try {
      (*rescue)();
    } catch (const std::exception& error) {
      log::error(error.what());
    }
  }
  // The graphics driver's exit handlers would talk to the server.
  std::_Exit(EXIT_FAILURE);
}

int on_broken_connection(void* /*display*/) {
  rescue_and_exit("the display was lost, so halotone is closing.");
}

int on_failed_request(void* /*display*/, void* /*event*/) {
  rescue_and_exit("the window was destroyed, or the display refused a request, so halotone is closing.");
}

/// Xlib is there only if GLFW has loaded it. On Wayland, GLFW takes a lost display for a request to close.
template <class Handler>
void set_xlib_handler(const char* setter, Handler* handler) {
  void* xlib = dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD);
  if (xlib == nullptr) return;
  reinterpret_cast<Handler* (*)(Handler*)>(dlsym(xlib, setter))(handler);
  dlclose(xlib);
}

}  // namespace

OnLostDisplay::OnLostDisplay(std::function<void()> rescue) : rescue_(std::move(rescue)) {
  set_xlib_handler("XSetIOErrorHandler", on_broken_connection);
  set_xlib_handler("XSetErrorHandler", on_failed_request);
  const std::scoped_lock lock(rescues_mutex);
  rescues.push_back(&rescue_);
}

OnLostDisplay::~OnLostDisplay() {
  const std::scoped_lock lock(rescues_mutex);
  std::erase(rescues, &rescue_);
}

}  // namespace halotone
