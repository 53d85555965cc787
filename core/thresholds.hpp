#pragma once

#include <cstddef>
#include <cstdint>

#include "core/units.hpp"

/// Where the method draws a line, and why there. None of these is a property of a GPU: those are
/// keys, in hardware/gpu_keys.cpp. A change here changes results, so run the validation suite.
namespace ppt::threshold {

// Cutting a grid into wave groups, and probing them. docs/sampling.md explains the terms.

/// A grid of up to this many waves is read whole, since a sample would be no smaller: one wave
/// warms the caches up, two are compared, and the last is always read.
inline constexpr std::uint64_t kUnsampledWaves = 4;
/// A larger grid gets longer wave groups, so that the survey's memory stays bounded.
inline constexpr std::uint64_t kMostWaveGroups = 1U << 16U;
/// A wave group grows until it has enough marked lines to be compared with another, but only to
/// this many waves, since one that is read is read whole.
inline constexpr std::uint64_t kMostWavesInGroup = 16;
/// How far the survey looks ahead. The emulator must keep the surveyed blocks until they are read
/// or skipped. Stored traces look no further, so that a trace gives the results of its run.
inline constexpr std::uint64_t kSurveyedBytesAhead = 24U << 20U;
/// A few blocks give a mean and a scatter, at a small part of the cost of a wave.
inline constexpr std::uint64_t kBlocksInProbe = 4;
/// Where two neighbouring probes differ, more blocks tell whether that was chance.
inline constexpr std::uint64_t kBlocksInCloseProbe = 16;
/// The weight of atomics that meet on a line, against other events in a probe. All SMs wait for
/// such an operation, so it matters even where it is much rarer.
inline constexpr double kContentionWeight = 8;

// Judging whether two wave groups are alike.

/// The share by which they may differ in their time, and in what is known for every block. A
/// sample's error is about half of it.
inline constexpr double kGroupTolerance = 0.02;
/// Their probes may differ more, since a probe has few blocks, and a block at the border of a
/// matrix is a little different.
inline constexpr double kProbeTolerance = 0.08;
/// For what moves the time less: distinct lines, far hits, and a longest block that is no outlier.
inline constexpr double kWideTolerance = 0.25;
/// A block of this many times the average length may outlast several waves, so it is an outlier,
/// whose exact length counts.
inline constexpr double kOutlierLength = 4;
/// An array has a marked line more or fewer depending on where it starts, so this many sectors of
/// marked lines are no difference.
inline constexpr double kStraySectors = 2 * kSectorsPerLine;
/// A wave group is compared with only this many of the latest kinds, so that a grid in which all
/// differ does not take quadratic time.
inline constexpr std::size_t kKindsCompared = 256;

// Choosing the wave groups that are read.

/// A kind has enough models once the standard error of their mean is this share of their longest
/// rough time. Two models may then differ by twice as much.
inline constexpr double kModelError = 0.0125;
/// A wave of this many times the sample's budget averages over so many instructions that no second
/// model is needed to check it.
inline constexpr double kBudgetsInLongWave = 8;
/// Models are spread over a kind only if it has this many members. With fewer, the models and their
/// warm-ups would be all of them.
inline constexpr std::size_t kMembersToSpreadModels = 5;
/// From this many members on, a kind can afford twice as many spread models.
inline constexpr std::size_t kMembersToDoubleModels = 24;
/// Among this many wave groups, it matters little that the last one finds the caches cold.
inline constexpr std::size_t kGroupsToEndCold = 16;
/// The last waves are read if a block in them is this many times the average length, since the
/// order of its blocks then decides when the kernel ends.
inline constexpr double kUnevenEnding = 1.25;
/// A grid comes back to its data if L2 holds over this share of the lines that later probes ask
/// for. Fewer hits than that are within the tolerance between wave groups.
inline constexpr double kRevisitedShare = 0.02;

// From blocks to cycles.

/// Each new class of blocks widens all classes by this factor, which keeps them to a few dozen.
inline constexpr double kClassWidening = 1.1;
/// This many whole waves, and the partial one after them, are dealt out block by block. They also
/// stand for the start of the grid, in which all blocks of an SM run in step.
inline constexpr std::uint64_t kDealtWaves = 2;
/// The steady state is timed over at least this many waves: the first and the last are not steady,
/// and the rate is taken from those between.
inline constexpr double kFewestSteadyWaves = 4;
/// Short blocks get more waves, up to this many, so that chance in their order evens out.
inline constexpr double kMostSteadyWaves = 16;
/// Those further waves are timed only within this many instructions, which take milliseconds.
inline constexpr double kSteadyInstructions = 50'000;
/// PTX's loads start early within a window of this many instructions. It is an estimate of how
/// far the assembler moves a load.
inline constexpr std::size_t kHoistingWindow = 96;
/// DRAM's load is averaged over many trips to it, since the bursts of different SMs even out.
inline constexpr Cycles kDramLoadWindow{8000};
/// Beyond this load on DRAM, a read waits behind its own SM's backlog, which the queues follow.
inline constexpr double kHighestDramLoad = 0.95;

// Naming the bottleneck. Those for advice are in engine/advice/thresholds.hpp.

/// A resource in use for this share of the time is the limit, whatever the warps wait for.
inline constexpr double kSaturated = 0.75;
/// With none that busy, instructions are the limit if one issues in this share of the cycles, since
/// no wait can then be longer.
inline constexpr double kMostlyIssuing = 0.5;

}  // namespace ppt::threshold
