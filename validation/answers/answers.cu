// answers TOPIC: asks CUDA's runtime and driver what their manuals leave open, and prints what they
// say. With no argument it lists the topics. validation/cuda_answers.py runs it on a card and under
// ppt. No question uses a handle that was destroyed, which is undefined.

#include "captures.cuh"
#include "device.cuh"
#include "driver.cuh"
#include "faults.cuh"
#include "graphs.cuh"
#include "launches.cuh"
#include "memory.cuh"
#include "streams.cuh"

int main(int count, char** arguments) {
  if (count > 1) {
    topics().at(arguments[1])();
  } else {
    for (const auto& topic : topics()) std::puts(topic.first.c_str());
  }
}
