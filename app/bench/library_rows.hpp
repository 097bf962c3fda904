// The benchmark's rows that go through the C interface, from device to device.

#pragma once

#include "app/bench/suite.hpp"

namespace halotone {

/// A blur's time on the GPU, and its call's on the host.
std::vector<BenchRow> call_rows(GpuBench& bench, Size size, const Gpu& gpu);

/// A look while the number that costs it most changes with every frame. Its floor is the look at rest, with
/// that number at the slower of its two values.
BenchRow moving_row(GpuBench& bench, Size size, const Gpu& gpu, const std::string& look);

}  // namespace halotone
