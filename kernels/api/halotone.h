/* halotone's C interface. docs/library.md is its manual.
 *
 * A pipeline belongs to one thread at a time, and pipelines share nothing. Text is UTF-8. Set each struct's
 * `size` to its sizeof, so that it can grow, and leave what you do not need zero. */

#ifndef HALOTONE_HALOTONE_H
#define HALOTONE_HALOTONE_H

/* NOLINTBEGIN: this is C. */

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef enum halotone_status {
  HALOTONE_OK = 0,
  HALOTONE_INVALID = 1, /* An argument, a name or a value is wrong. Nothing has changed. */
  HALOTONE_FAILED = 2,  /* A file or the GPU failed. */
  HALOTONE_NO_MEMORY = 3,
  HALOTONE_END = 4 /* A list has nothing at that index. */
} halotone_status;

/* Why this thread's last call failed, and what to do. Valid until its next call that fails. */
const char* halotone_error(void);

/* Such as "1.2.0". */
const char* halotone_version(void);

/* Pipelines */

typedef struct halotone_pipeline halotone_pipeline;

enum { HALOTONE_BACKEND_AUTO = 0, HALOTONE_BACKEND_CPU = 1, HALOTONE_BACKEND_CUDA = 2 };

typedef struct halotone_options {
  size_t size;
  int backend;
  int device;         /* CUDA's number for the GPU. */
  int allow_kernels;  /* Lets the chain compile and run the .cu files that it names. */
  const char* folder; /* Where relative paths start. Null for the current one. */
} halotone_options;

/* From a look's name, a .look file's path, or chain text. `options` may be null. */
halotone_status halotone_create(const char* look_or_chain, const halotone_options* options,
                                halotone_pipeline** pipeline);

/* Waits for the work that it has queued. Null is fine. */
void halotone_destroy(halotone_pipeline* pipeline);

/* Null if it runs on a GPU, and otherwise a clause that says why not. */
const char* halotone_why_cpu(const halotone_pipeline* pipeline);

/* `key` is a parameter's, such as "blur.k", or "look", "background", "only", "follow", "strength", "palette",
 * "cell" or "k". `value` is as chain text has it. A new number costs next to nothing, so it may change with
 * every frame. */
halotone_status halotone_set(halotone_pipeline* pipeline, const char* key, const char* value);

/* The chain that runs, as text, with a palette file's colours in it. Valid until the next call with this
 * pipeline. */
halotone_status halotone_chain(halotone_pipeline* pipeline, const char** text);

/* Pictures */

enum {
  HALOTONE_GRAY = 1,
  HALOTONE_RGB = 2, /* Bytes, in the order of the name. */
  HALOTONE_BGR = 3,
  HALOTONE_RGBA = 4, /* Alpha is straight. */
  HALOTONE_BGRA = 5,
  HALOTONE_RGBX = 6, /* X is ignored, and written as 255. */
  HALOTONE_BGRX = 7,
  HALOTONE_PLANAR_RGB = 8,
  HALOTONE_PLANAR_RGBA = 9,
  HALOTONE_I420 = 10, /* Planes of Y, U and V. */
  HALOTONE_I422 = 11,
  HALOTONE_I444 = 12,
  HALOTONE_NV12 = 13,
  HALOTONE_NV21 = 14,
  HALOTONE_YUYV = 15, /* These two need an even width. */
  HALOTONE_UYVY = 16,
  HALOTONE_P010 = 17,    /* Ten bits, high in little-endian words. */
  HALOTONE_I420_10 = 18, /* Ten bits, low in little-endian words. */
  HALOTONE_I422_10 = 19,
  HALOTONE_I444_10 = 20
};

/* For YUV. The last three are for inputs alone. */
enum {
  HALOTONE_COLOR_AUTO = 0, /* BT.709 for HD, and BT.601 below it. */
  HALOTONE_COLOR_BT601 = 1,
  HALOTONE_COLOR_BT709 = 2,
  HALOTONE_COLOR_BT2020 = 3,
  HALOTONE_COLOR_HLG = 4,
  HALOTONE_COLOR_PQ = 5
};

enum { HALOTONE_HOST = 0, HALOTONE_DEVICE = 1 };

typedef struct halotone_image {
  size_t size;
  int format;
  int width, height; /* Each from 1 to 16384. */
  int memory;
  void* data[4];      /* Each plane's first row, at any alignment. */
  ptrdiff_t pitch[4]; /* Bytes from one row to the next. Zero for rows with no padding. */
  int color;
  int full_range; /* For YUV, which is otherwise in video range. */
} halotone_image;

/* Filters `in` into `out`, which has its size and may be the same picture. Where `out` has no alpha, the
 * result lies on black.
 *
 * `time` is in seconds. A later one than the last is the next frame, the same one that frame again, and an
 * earlier one a new start. On a GPU the work is queued on `stream`, a cudaStream_t, and with both pictures on
 * the device the call does not wait for it. */
halotone_status halotone_run(halotone_pipeline* pipeline, const halotone_image* in, const halotone_image* out,
                             double time, void* stream);

/* Makes the next frame a new start, from which automatic palettes are taken again too. */
halotone_status halotone_reset(halotone_pipeline* pipeline);

/* Waits for that stream of the pipeline's GPU, for a caller that has no CUDA of its own. */
halotone_status halotone_wait(halotone_pipeline* pipeline, void* stream);

/* Lists, for building controls. Count an index up from 0 until HALOTONE_END. What they point to is valid
 * until this thread's next call of the same function. */

enum { HALOTONE_LOOKS = 0, HALOTONE_FILTERS = 1, HALOTONE_PALETTES = 2 };

typedef struct halotone_entry {
  size_t size;
  const char *name, *label, *help;
} halotone_entry;

halotone_status halotone_list(int list, int index, halotone_entry* entry);

enum {
  HALOTONE_INTEGER = 0,
  HALOTONE_REAL = 1,
  HALOTONE_CHOICE = 2,
  HALOTONE_TEXT = 3 /* A palette, a file or a layer's name, or else one of its choices. */
};

typedef struct halotone_param {
  size_t size;
  const char* key;   /* For halotone_set. */
  const char* stage; /* Its stage's label. */
  const char *label, *help;
  const char *value, *initial;
  const char* const* choices; /* Ends with a null. */
  double low, high;
  int kind;
  int is_length; /* It is in pixels, or else a percentage of the height, as in "2%". */
  int relevant;  /* It has a say, given the other values. */
} halotone_param;

halotone_status halotone_get_param(halotone_pipeline* pipeline, int index, halotone_param* param);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
