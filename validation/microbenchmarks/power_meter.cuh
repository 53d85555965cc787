// The board's power under a steady load, from NVML's energy counter. Nothing is set.
#pragma once

#include <dlfcn.h>

#include <chrono>
#include <thread>

#include "bench.cuh"

// The library is loaded by hand, since many installations of CUDA lack its header.
class Nvml {
 public:
  Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
    char bus_id[32];
    check(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, 0));
    call("nvmlInit_v2");
    call("nvmlDeviceGetHandleByPciBusId_v2", bus_id, &device_);
  }

  unsigned long long energy_mj() const {
    return read<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption");
  }
  unsigned sm_clock_mhz() const { return read<unsigned>("nvmlDeviceGetClockInfo", kSmClock); }
  unsigned celsius() const { return read<unsigned>("nvmlDeviceGetTemperature", kDieSensor); }

 private:
  static constexpr int kSmClock = 1, kDieSensor = 0;

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    void* const function = library_ ? dlsym(library_, name) : nullptr;
    if (function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0) return;
    std::fprintf(stderr, "NVML error: %s failed\n", name);
    std::exit(1);
  }

  template <class Value, class... Arguments>
  Value read(const char* name, Arguments... arguments) const {
    Value value = 0;
    call(name, device_, arguments..., &value);
    return value;
  }

  void* library_;
  void* device_ = nullptr;
};

class PowerMeter {
 public:
  // Repeats `launch`, which should take some milliseconds, and reports the steady state.
  template <class Launch>
  void measure(const char* kernel, const Parameters& parameters, Launch launch) const {
    const double launch_us = median_of(1, [&] { return event_us(launch); });
    const int launches = static_cast<int>(kLoadS * 1e6 / launch_us) + 1;
    Reading reading;
    std::thread reader([&] { reading = read(); });
    const double us = event_us([&] {
      for (int i = 0; i < launches; ++i) launch();
    });
    const Clock::time_point end = Clock::now();
    reader.join();
    if (end < reading.end) {
      std::fprintf(stderr, "the load %s ended before its reading\n", kernel);
      std::exit(1);
    }
    print(kernel, parameters, reading);
    report(kernel, parameters, "period", us / launches, "us");
  }

  // With a context, which keeps the clocks up.
  void measure_idle() const { print("idle", {}, read()); }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  // The load outlasts the reading, with its two waits for the counter.
  static constexpr double kSettleS = 0.5, kWindowS = 0.6, kLoadS = 1.6;

  struct Step {
    Clock::time_point time;
    unsigned long long energy_mj;
  };

  struct Reading {
    double watts, clock_mhz, celsius;
    Clock::time_point end;
  };

  // The counter rises about ten times a second, so only the moments of its steps are exact.
  Step next_step() const {
    const unsigned long long before = nvml_.energy_mj();
    unsigned long long now = before;
    while (now == before) now = nvml_.energy_mj();
    return {Clock::now(), now};
  }

  Reading read() const {
    constexpr int kClockSamples = 20;
    std::this_thread::sleep_for(Seconds(kSettleS));
    const Step first = next_step();
    double clock_mhz = 0;
    for (int i = 0; i < kClockSamples; ++i) {
      clock_mhz += 1.0 * nvml_.sm_clock_mhz() / kClockSamples;
      std::this_thread::sleep_for(Seconds(kWindowS / kClockSamples));
    }
    const Step last = next_step();
    const double joules = 1e-3 * (last.energy_mj - first.energy_mj);
    return {joules / Seconds(last.time - first.time).count(), clock_mhz, 1.0 * nvml_.celsius(),
            last.time};
  }

  static void print(const char* kernel, const Parameters& parameters, const Reading& reading) {
    report(kernel, parameters, "power", reading.watts, "W");
    report(kernel, parameters, "clock", reading.clock_mhz, "MHz");
    report(kernel, parameters, "temperature", reading.celsius, "C");
  }

  Nvml nvml_;
};
