// Linked into every program of an AddressSanitizer build.

/// Keeps libraries loaded until the leak check. Closing a window unloads the OpenGL driver, and whatever its
/// globals point to would then look leaked: on AMD processors, Mesa's map of the caches.
extern "C" int dlclose(void* /*library*/) { return 0; }
