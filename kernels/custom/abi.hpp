#pragma once

// What the program and a user's kernel hand each other. NVRTC compiles this too, so it includes nothing.

namespace halotone::abi {

/// Gray with one channel, or B, G, R with three, or four with an alpha.
struct View {
  unsigned char* data;
  int width, height;
  int pitch;  ///< Bytes from one row to the next.
  int channels;
};

struct List {
  const void* data;
  int size;
};

inline constexpr int kMostSliders = 16;

/// An effect's `Params`: each is an int or a float.
struct Sliders {
  unsigned words[kMostSliders];
};

enum class Access : unsigned char { ReadPicture, WritePicture, ReadTable, ReadTile, WriteTile, PlaceTile };

/// The first access of one kind that went wrong. For PlaceTile, `x` is the bytes that the tile needs, and
/// `width` those that there are.
struct Fault {
  int seen;
  Access access;
  int line;
  int x, y, width, height;
  int block_x, block_y;
  int thread;                    ///< Its rank in the block.
  int other_thread, other_line;  ///< In a race, `thread` reads and this one writes.
};

struct Faults {
  Fault outside;  ///< The access was not made.
  Fault race;     ///< Two threads met at one element of a tile, with no barrier between them.
  Fault unset;    ///< An element was read that nobody had written.
};

/// The last thread that wrote a byte of shared memory, and the last that read it. Zero for none.
struct Touches {
  unsigned long long writer, reader;
};

/// What the checked build records in. All of it starts as zeros.
struct Checks {
  Faults* faults;
  unsigned long long* writers;  ///< For each pixel, 1 + 1024 * block + thread. May be null.
  Touches* touches;             ///< For each byte of shared memory in the first `watched_blocks` blocks.
  unsigned* barriers;           ///< For each of their threads, how many it has passed.
  int shared_bytes;
  int watched_blocks;
};

}  // namespace halotone::abi
