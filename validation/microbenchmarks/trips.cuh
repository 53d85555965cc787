// Times one trip of a kernel's loop by events alone, so that `ppt run` can predict the same figure.
#pragma once

#include "bench.cuh"

// `launch` takes a number of trips. The difference between two numbers cancels the launch, and
// whatever the kernel does outside its loop.
template <class Launch>
double ns_per_trip(int trips, Launch launch) {
  const auto us = [&](int count) { return queued_us(1, [&] { launch(count); }); };
  const double shorter = us(trips);
  return (us(2 * trips) - shorter) * 1e3 / trips;
}

template <class Launch>
double cycles_per_trip(int trips, Launch launch) {
  const double ns = ns_per_trip(trips, launch);
  return ns * sm_clock_mhz() / 1e3;
}
