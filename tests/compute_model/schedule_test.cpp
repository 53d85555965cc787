#include <numeric>

#include "core/support/text.hpp"
#include "core/support/thread_pool.hpp"
#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"
#include "trace/packed/block_packer.hpp"
#include "trace/trace_writer.hpp"

namespace ppt::test {
namespace {

struct Scheduled {
  std::string_view text;  // "OPCODE results < sources", where a source may end in `.reuse`
  std::optional<Schedule> schedule;
  std::uint32_t count = 0;  // of a DEPBAR
  unsigned stride = 4;      // between the lanes' addresses
};

/// Each warp runs straight through `code`, `trips` times over. No line of memory is used twice.
struct Loop {
  std::vector<Scheduled> code;
  unsigned trips = 1;
  unsigned warps = 1;
  unsigned sm_version = 70;
};

class LoopTrace final : public KernelTrace {
 public:
  explicit LoopTrace(Loop loop) : loop_(std::move(loop)) {
    info_.id = 1;
    info_.shape = {1, loop_.warps * kWarpSize, 16, {}};
    info_.sm_version = loop_.sm_version;
    info_.has_guards = info_.has_shared_addresses = true;
    for (const Scheduled& line : loop_.code) add(line);
  }

  [[nodiscard]] std::uint64_t blocks() const override { return 1; }
  [[nodiscard]] std::uint64_t size_of_block(std::uint64_t) const override { return 0; }
  [[nodiscard]] std::string place_of(const Opcode&) const override { return {}; }
  [[nodiscard]] std::vector<std::string> warnings() const override { return {}; }

  Cursors open_block(std::uint64_t, TextBuffer&) override {
    BlockPacker packer(store_, loop_.warps);
    for (unsigned i = 0; i < loop_.warps * loop_.trips; ++i) run(packer.warp(i / loop_.trips));
    return packer.finish().open(instructions_);
  }

 private:
  void add(const Scheduled& line) {
    std::string_view text = line.text;
    Instruction instruction;
    instruction.opcode = describe_opcode(Isa::kSass, take_word(text));
    const std::uint64_t pc = instruction.pc = 16 * instructions_.entries().size();
    instruction.immediate = line.count;
    instruction.schedule = line.schedule;
    std::vector<Register>* operands = &instruction.writes;
    for (std::string_view word; !(word = take_word(text)).empty();) {
      const std::string_view name = take_until(word, '.');
      if (!add_sass_operand(name, 1, *operands)) operands = &instruction.reads;
      if (word == "reuse") add_sass_operand(name, 1, instruction.reused);
    }
    instructions_.add(pc, "", std::move(instruction));
  }

  void run(WarpPacker& out) {
    for (const InstructionTable::Entry& entry : instructions_.entries()) {
      const Opcode& opcode = entry.instruction.opcode;
      if (!opcode.accesses_memory()) continue;
      std::array<std::uint32_t, kWarpSize> offsets{};
      for (unsigned i = 0; i < kWarpSize; ++i) offsets[i] = i * loop_.code[entry.id].stride;
      unused_ += kLineBytes;
      out.access(entry.id, kAllLanes, Address{opcode.space == Space::kShared ? 0 : unused_},
                 offsets);
    }
    out.straight_run(0, static_cast<std::uint32_t>(loop_.code.size()), kAllLanes);
  }

  Loop loop_;
  BlockStore store_{Bytes{1'000'000}};
  std::uint64_t unused_ = kHeap;
};

void write(const Loop& loop, const Folder& folder) {
  ThreadPool pool(1);
  LoopTrace trace(loop);
  create_trace(folder.path(), TraceFormat::kNative, "")->add(trace, {}, pool);
}

KernelPrediction predict_loop(const Loop& loop, const Gpu& gpu = with_even_dram("V100")) {
  const Folder folder;
  write(loop, folder);
  return only(predict_folder(folder, gpu));
}

/// By difference, so that the start and the end drop out.
double per_trip(Loop loop, const Gpu& gpu = with_even_dram("V100")) {
  loop.trips = 100;
  const double shorter = execution(predict_loop(loop, gpu));
  loop.trips = 200;
  return (execution(predict_loop(loop, gpu)) - shorter) / 100;
}

double dram_latency(const Gpu& gpu = with_even_dram("V100")) {
  return (gpu.l2.far_latency + gpu.dram.latency).value;
}

/// Then an instruction takes exactly one cycle of its sub-core.
constexpr const char* kWholeSlots = "isa.dispatch.interval=0";

constexpr Schedule stalls(std::uint8_t cycles) { return {.stall = cycles}; }
constexpr Schedule raises(std::uint8_t board) { return {.stall = 4, .write_scoreboard = board}; }
constexpr Schedule awaits(std::uint8_t board) {
  return {.stall = 4, .waits = static_cast<std::uint8_t>(1U << board)};
}
constexpr Schedule on_reading(std::uint8_t board) { return {.stall = 4, .read_scoreboard = board}; }

TEST_CASE("A native trace keeps every field of a schedule, and that there is none") {
  const Schedule full{
      .stall = 15, .yields = true, .write_scoreboard = 5, .read_scoreboard = 0, .waits = 0b101001};
  const Loop loop{{{"MOV", full}, {"MOV", std::nullopt}, {"MOV", Schedule{}}}};
  const Folder folder;
  write(loop, folder);
  ThreadPool pool(1);
  const auto trace = open_app(folder.path()).kernels.at(0).open(pool);
  for (std::size_t i = 0; i < loop.code.size(); ++i)
    CHECK(trace->instructions().entries().at(i).instruction.schedule == loop.code[i].schedule);
}

TEST_CASE("A native trace with an impossible schedule is refused") {
  const Schedule schedule = GENERATE(stalls(16), raises(6), on_reading(8), awaits(6));
  CHECK_THROWS_WITH(predict_loop({{{"MOV", schedule}}}), mentions("kernel_1.ppttrace: "));
}

TEST_CASE("Stall counts take the place of register dependences") {
  CHECK(per_trip({{{"FADD R0 < R1", stalls(9)}}}) == 9);
  // A predicate takes 12 cycles to reach a branch, but 4 to reach a selection.
  CHECK(per_trip({{{"ISETP P0 < R0", stalls(4)}, {"SEL R0 < P0", stalls(4)}}}) == 4 + 4);
}

TEST_CASE("Registers decide unless every instruction has a schedule") {
  CHECK(per_trip({{{"ISETP P0 < R0", stalls(4)}, {"SEL R0 < P0", std::nullopt}}}) == 12 + 4);
}

TEST_CASE("Other warps issue during a stall") {
  // Two warps to a sub-core leave its unit idle. Eight keep it busy, for 2 cycles each.
  CHECK(per_trip({.code = {{"FADD", stalls(8)}}, .warps = 8}) == 8);
  CHECK(per_trip({.code = {{"FADD", stalls(8)}}, .warps = 32}) == 8 * 2);
}

TEST_CASE("A warp that yields sits out a cycle") {
  const Gpu gpu = load_gpu("V100", {kWholeSlots});
  const Schedule yields{.stall = 1, .yields = true};
  CHECK(per_trip({{{"FADD", stalls(1)}, {"MOV", stalls(1)}}}, gpu) == 2);
  CHECK(per_trip({{{"FADD", yields}, {"MOV", stalls(1)}}}, gpu) == 3);
}

TEST_CASE("A branch costs its latency if it is taken, and else its stall count") {
  CHECK(per_trip({{{"BRA", stalls(5)}, {"BRA", stalls(5)}}}) == 5 + 10);
}

TEST_CASE("A stall is charged to what it is for") {
  const auto [line, cause, cycles] = GENERATE(table<Scheduled, Cause, double>({
      {{"FADD R0 < R0", stalls(4)}, Cause::kDependence, 4 - 1},
      {{"FADD R0 < R1", stalls(2)}, Cause::kFp32Pipe, 2 - 1},
      {{"BRA", stalls(15)}, Cause::kBranch, 15 - 1},
      {{"BAR.SYNC", stalls(5)}, Cause::kBarrier, 22 - 1},
      {{"LDS R0", Schedule{.stall = 2, .write_scoreboard = 0, .waits = 1}},
       Cause::kSharedLatency,
       21 - 1},
  }));
  const Timing timing = predict_loop({{line}, 1000}, load_gpu("V100", {kWholeSlots})).timing;
  CHECK(timing.stack[cause] == within(0.005, 1000 * cycles));
  CHECK(timing.stack[Cause::kIssue] == 1000);
  CHECK(std::reduce(timing.stack.values.begin(), timing.stack.values.end()) == timing.cycles);
}

TEST_CASE("A wait lasts until all that raised its scoreboard are done") {
  // The addition needs only the reciprocal, which takes 21 cycles; 100 cycles of work follow.
  const auto with_load_on = [](std::uint8_t board) {
    Loop loop{{{"LDG.E R2", raises(board)}, {"MUFU R0", raises(0)}, {"FADD R1 < R0", awaits(0)}}};
    loop.code.insert(loop.code.end(), 10, {"NOP", stalls(10)});
    loop.code.push_back({"MOV R3 < R2", awaits(board)});
    return per_trip(loop);
  };
  CHECK(with_load_on(1) == within(0.01, dram_latency() + 4));
  CHECK(with_load_on(0) == within(0.01, dram_latency() + 4 + 100 + 4));
}

TEST_CASE("A read scoreboard falls when the operands are read, long before the result") {
  const Schedule both{.stall = 2, .write_scoreboard = 1, .read_scoreboard = 0};
  const Loop loop{{{"MUFU R0 < R1", both}, {"MOV R1", awaits(0)}}};
  CHECK(per_trip(loop) == 10 + 4);
  CHECK(per_trip(loop, load_gpu("V100", {"isa.operand_read.latency=7"})) == 7 + 4);
}

TEST_CASE("An access keeps its operands until its turn in L1") {
  // The second store's turn comes after the first one's 32 conflicts.
  Loop loop{{{.text = "STS", .schedule = stalls(4), .stride = 128},
             {"STS < R1", on_reading(0)},
             {"MOV R1", awaits(0)}}};
  CHECK(per_trip(loop) == 32 + 10 + 4);
  loop.trips = 100;
  // A trip waits 28 cycles for the conflicts, and 3 for the unit that takes the stores.
  const auto stack = predict_loop(loop).timing.stack;
  CHECK(stack[Cause::kSharedBandwidth] == 100UL * (28 + 3));
  CHECK(stack[Cause::kL1Bandwidth] == 0);
}

TEST_CASE("Waits of global accesses count for L1 even where shared memory uses more of it") {
  Loop loop{{{.text = "STS", .schedule = stalls(1), .stride = 128},
             {.text = "STG.E", .schedule = stalls(1), .stride = 4}}};
  loop.trips = 100;
  const auto stack = predict_loop(loop).timing.stack;
  CHECK(stack[Cause::kSharedBandwidth] > 0);
  CHECK(stack[Cause::kL1Bandwidth] > 0);
}

TEST_CASE("A DEPBAR lets as many groups of copies stay in flight as it counts") {
  const std::uint32_t left = GENERATE(0U, 1U, 3U);
  const Loop loop{
      {{"LDGSTS.E", stalls(4)}, {"LDGDEPBAR", raises(2)}, {"DEPBAR.LE", on_reading(2), left}}};
  CHECK(per_trip(loop) == within(0.01, dram_latency() / (left + 1)));
}

TEST_CASE("A DEPBAR counts its own scoreboard, whatever raised it") {
  const auto counting = [](std::uint8_t board) {
    return per_trip({{{"LDG.E R2", raises(0)}, {"DEPBAR.LE", on_reading(board), 1}}});
  };
  CHECK(counting(0) == within(0.01, dram_latency() / 2));
  CHECK(counting(1) < dram_latency() / 20);
}

TEST_CASE("Each bank gives one register a cycle, and one that is kept needs none") {
  const auto [first, second, cycles] = GENERATE(table<const char*, const char*, double>({
      {"FFMA R0 < R2 R3 UR4 P0", "FFMA R1 < R2 R3", 1 + 1},
      {"FFMA R0 < R2 R4 R5", "FFMA R1 < R2 R4 R5", 2 + 2},
      {"FFMA R0 < R2 R4 R6", "FFMA R1 < R2 R4 R6", 3 + 3},
      {"FFMA R0 < R2 R4 R5", "FFMA R1 < R2 R3 R5", 2 + 1},
      {"FFMA R0 < R2.reuse R4 R5", "FFMA R1 < R2 R4 R5", 2 + 1},
      {"FFMA R0 < R2 R4 R6", "STS < R2 R4", 4},  // which reads later, and holds its unit for 4
  }));
  const Loop loop{.code = {{first, stalls(1)}, {second, stalls(1)}}, .sm_version = 90};
  CHECK(per_trip(loop, load_gpu("H100")) == cycles);
}

TEST_CASE("With four banks, three even registers clash only where they are four apart") {
  const char* const text = "FFMA R0 < R2 R4 R6";
  const Loop loop{.code = {{text, stalls(1)}, {text, stalls(1)}}, .sm_version = 90};
  CHECK(per_trip(loop, load_gpu("H100", {"sm.register_banks=4"})) == 2 + 2);
}

TEST_CASE("A latency that is set stretches or shrinks the stalls that wait for it") {
  const unsigned latency = GENERATE(2U, 3U, 4U, 5U, 40U);
  const Gpu gpu = load_gpu("V100", {"isa.fp32.latency=" + std::to_string(latency), kWholeSlots});
  CHECK(per_trip({{{"FADD R0 < R0", stalls(4)}}}, gpu) == latency);
  CHECK(per_trip({{{"FADD R0 < R1", stalls(4)}}}, gpu) == 4);
  // Over an instruction between them, which takes its 1 cycle.
  CHECK(per_trip({{{"FADD R0 < R0", stalls(1)}, {"NOP", stalls(3)}}}, gpu) == latency);
}

TEST_CASE("A result that arrives sooner than the table says keeps that proportion") {
  CHECK(per_trip({{{"ISETP P0 < R0", stalls(4)}, {"SEL R0 < P0", stalls(4)}}},
                 load_gpu("V100", {"isa.compare.latency=24"})) == (4.0 * 24 / 12) + 4);
}

TEST_CASE("A latency that is set counts behind a scoreboard too") {
  CHECK(per_trip({{{"MUFU R0 < R0", raises(3)}, {"MOV R0 < R0", awaits(3)}}},
                 load_gpu("V100", {"isa.sfu.latency=50"})) == 50 + 4);
}

TEST_CASE("Code of another generation runs at this GPU's latencies and rates") {
  const Loop hopper{.code = {{"DFMA R0 < R0", stalls(8)}}, .sm_version = 90};
  CHECK(per_trip(hopper, load_gpu("H100")) == 8);
  CHECK(per_trip(hopper, load_gpu("RTX4090", {"isa.fp64.interval=2"})) == 48);
  const Loop volta{{{"FFMA R0 < R1", stalls(2)}}};
  CHECK(per_trip(volta) == 2);
  CHECK(per_trip(volta, load_gpu("H100")) == 1);
}

}  // namespace
}  // namespace ppt::test
