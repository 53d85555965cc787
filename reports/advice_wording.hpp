#pragma once

#include "analysis/explanation.hpp"
#include "reports/kernel_labels.hpp"

// What each piece of advice says, in the terminal, on the page and in JSON alike.
namespace ppt {

std::string_view name_of(Advice::Kind kind);
std::string_view name_of(ProgramAdvice::Kind kind);

/// A sentence. The launch must be the kept one that the advice is about.
std::string change_of(const KernelPrediction& launch, const Advice& advice);
std::string change_of(const ProgramAdvice& advice, const KernelLabels& labels);

/// The lines to change, as far as they are known. Those that run most often come first.
std::vector<FileLine> lines_of(const KernelPrediction& launch, const Advice& advice);

/// Such as "7.21 -> 2.31 us (3.12x)".
std::string gain_between(double before_us, double after_us);
/// What sets a floor, such as "DRAM's bandwidth".
std::string_view cause_of(const Floor& floor);
/// The time of a launch that has these cycles in place of its own.
double time_us_at(const KernelPrediction& launch, std::uint64_t cycles);

/// Such as "relu.cu:30", or "line 30" if the file is unknown.
std::string label_of(const FileLine& source);

}  // namespace ppt
