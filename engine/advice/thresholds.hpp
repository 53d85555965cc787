#pragma once

#include <cstdint>

/// Where advice draws a line, and the sizes of the changes that it proposes.
namespace ppt::threshold {

/// A fault in a smaller share of a kernel's accesses or cycles is not worth a user's attention.
inline constexpr double kLeastAdvisedShare = 0.1;
/// A smaller speed-up is within what moving one block between SMs changes.
inline constexpr double kLeastAdvisedGain = 1.05;
/// A change that rewrites a kernel is estimated more roughly and costs more work, so it must gain
/// more.
inline constexpr double kLeastGainOfRewrite = 1.15;
/// The terminal has no advice on a kernel with a smaller share of the time than this.
inline constexpr double kLeastShareOfKernel = 0.01;
/// Blocks of this many threads fill an SM of any GPU, and start no faster than it can take them.
inline constexpr unsigned kAdvisedBlockSize = 256;
/// A compiler can mostly do with this share of the registers that it took, before it spills.
inline constexpr double kLeastShareOfRegisters = 0.75;
/// An instruction that a warp executes this often is taken to be in a main loop.
inline constexpr double kTripsOfLoop = 4;
/// Staging a value costs a store and a share of two barriers, so it must be read this often to pay.
inline constexpr double kLeastReuse = 8;
/// A thread can hold this many words of data in registers, beside its others.
inline constexpr double kMostHeldWords = 64;
/// The compiler guards shorter paths with predicates, and then every warp issues them anyway.
inline constexpr std::size_t kShortestBranch = 8;

}  // namespace ppt::threshold
