#include "memory_model/replay/grid_replay.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "core/support/fibonacci_hash.hpp"
#include "core/support/huge_pages.hpp"

namespace ppt {
namespace {

/// The shortest step lets the fullest SM make this many requests.
constexpr std::size_t kRequestsPerStep = 256;
constexpr std::size_t kMostRounds = 256;

std::vector<AbridgedTrace::Weight> weights_of(const KernelTrace& trace) {
  const auto* const abridged = dynamic_cast<const AbridgedTrace*>(&trace);
  return abridged != nullptr ? abridged->expected_weights() : std::vector<AbridgedTrace::Weight>{};
}

bool has_bulk_copies(const KernelTrace& trace) {
  return std::ranges::any_of(trace.instructions().entries(), [](const auto& entry) {
    return entry.instruction.opcode.async == Async::kBulk;
  });
}

/// std::shuffle differs between standard libraries, and results must not.
void shuffle(std::vector<std::uint32_t>& order, std::uint64_t seed) {
  std::minstd_rand draws(hash_below(UINT32_MAX, seed));
  for (std::size_t left = order.size(); left > 1; --left)
    std::swap(order[left - 1], order[draws() % left]);
}

}  // namespace

GridReplay::GridReplay(Setup setup)
    : setup_(std::move(setup)),
      skimmed_(weights_of(setup_.sm.trace), setup_.sm.gpu.sms),
      workspaces_(setup_.pool.size()) {
  const std::uint64_t used = std::min<std::uint64_t>(setup_.sm.gpu.sms, setup_.sm.trace.blocks());
  const std::size_t bytes = std::max<std::size_t>(used, 1) * L1Cache::bytes_for(setup_.sm.gpu.l1);
  l1_room_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  prefer_huge_pages(l1_room_.get(), bytes);
  l1_memory_.emplace(l1_room_.get(), bytes);
  sms_.reserve(used);
  for (unsigned sm = 0; sm < used; ++sm) sms_.emplace_back(setup_.sm, sm, *l1_memory_);
  order_.resize(used);
  std::iota(order_.begin(), order_.end(), 0);
  filling_.resize(used);
  draining_.resize(used);
}

Tally GridReplay::run(BlockRange blocks) {
  Tally sum;
  setup_.sm.trace.will_read(blocks);
  const std::uint64_t wave = sms_.size() * setup_.sm.occupancy.blocks_per_sm;
  std::uint64_t wave_end = blocks_seen_ + wave;
  // A single thread serves L2 before it runs the SMs, so it needs only one set of queues.
  const bool alone = setup_.pool.size() == 1;
  while (blocks.begin < blocks.end || resident_ > 0) {
    admit(blocks);
    const SmReplay::Rounds rounds = next_rounds();
    const std::uint64_t seen_before = blocks_seen_;
    setup_.pool.run(sms_.size() + 1, [&](std::size_t task, std::size_t worker) {
      if (task == 0) return serve_l2(sum);
      RequestQueue& to_l2 = (alone ? draining_ : filling_)[task - 1];
      sms_[task - 1].advance(rounds, workspaces_[worker], to_l2);
      if (skimmed_.exist()) skimmed_.after_step(task - 1, sms_[task - 1], to_l2);
    });
    // L2 has now served all that the blocks which ended before this step asked for.
    if (seen_before >= wave_end) {
      setup_.l2.end_wave();
      wave_end += wave;
    }
    if (!alone) std::swap(filling_, draining_);
    classify(sum);
    latest_rounds_ = rounds.most;
    quiet_rounds_ = blocks_seen_ == seen_before ? quiet_rounds_ + rounds.most : 0;
    if (setup_.on_progress) setup_.on_progress(ratio(blocks_seen_, setup_.sm.trace.blocks()));
  }
  serve_l2(sum);
  if (setup_.sm.gpu.l1.organisation.write_policy == WritePolicy::kBack) flush_l1s(sum);
  setup_.l2.end_wave();
  skimmed_.end_run();
  setup_.classes.end_range(sum.blocks_by_class);
  for (Workspace& workspace : workspaces_) sum.add(workspace.take_tally());
  return sum;
}

bool GridReplay::l1s_have_room() const { return std::ranges::all_of(sms_, &SmReplay::l1_has_room); }

/// A long step keeps an SM's state in the CPU's cache for longer. But it leaves the slots of blocks
/// that end empty, and its requests wait for L2 in memory, so steps grow only while both are rare.
SmReplay::Rounds GridReplay::next_rounds() const {
  // A persistent block passes all recorded trips of a tile's loop in a few rounds. L2 must get the
  // lines that it is owed for one tile before the next tile asks for the same data.
  if (skimmed_.exist() && setup_.sm.trace.blocks() == resident_ && has_bulk_copies(setup_.sm.trace))
    return {1, 1};
  const std::size_t fullest = std::ranges::max_element(sms_, {}, &SmReplay::warps)->warps();
  const std::size_t fewest = divide_up(kRequestsPerStep, fullest);
  std::size_t lines = 1;
  for (const Outbox& queue : draining_) lines = std::max(lines, queue.line_count());
  const std::size_t fitting = latest_rounds_ * SmReplay::kMostLinesToL2 / 4 / lines;
  return {fewest, std::clamp(std::min(quiet_rounds_ / 4, fitting), fewest, kMostRounds)};
}

/// Blocks start in order, and go round the SMs. On a real GPU, which of them share an SM depends on
/// the sizes of its GPCs and on which block ends first, so each round has an order of its own.
/// A scheduler that fills SMs goes on to the next only when one is full, and keeps their order.
void GridReplay::admit(BlockRange& waiting) {
  const std::size_t slots = setup_.sm.occupancy.blocks_per_sm;
  const bool fills = setup_.sm.gpu.launch.block_scheduler == BlockPolicy::kFill;
  while (waiting.begin < waiting.end && resident_ < slots * sms_.size()) {
    if (!fills && next_sm_ == 0 && waiting.begin >= sms_.size()) shuffle(order_, waiting.begin);
    SmReplay& sm = sms_[order_[next_sm_]];
    if (sm.resident_blocks() < slots) {
      sm.admit(waiting.begin++);
      ++resident_;
    }
    if (!fills || sm.resident_blocks() == slots) next_sm_ = (next_sm_ + 1) % sms_.size();
  }
}

/// Round by round, so that L2 sees the SMs in step.
void GridReplay::serve_l2(Tally& tally) {
  struct Sender {
    RequestQueue* queue;
    unsigned die;
  };
  std::vector<Sender> waiting;
  waiting.reserve(draining_.size());
  for (std::size_t sm = 0; sm < draining_.size(); ++sm)
    waiting.push_back({&draining_[sm], die_of_sm(sm, setup_.sm.gpu)});
  for (unsigned round = 0; !waiting.empty(); ++round) {
    setup_.l2.begin_round();
    for (const auto [queue, die] : waiting) setup_.l2.serve_round(*queue, round, die, tally);
    std::erase_if(waiting, [](Sender sender) { return sender.queue->empty(); });
  }
  for (RequestQueue& queue : draining_) queue.clear();
  if (skimmed_.exist()) skimmed_.after_step(setup_.l2, tally, quiet_rounds_ == 0);
}

void GridReplay::flush_l1s(Tally& tally) {
  for (std::size_t sm = 0; sm < sms_.size(); ++sm) sms_[sm].flush_l1(draining_[sm]);
  serve_l2(tally);
}

void GridReplay::classify(Tally& tally) {
  for (const SmReplay& sm : sms_) {
    for (const FinishedBlock& block : sm.finished()) {
      setup_.classes.add(block, sm.successors(), tally.blocks_by_class);
      ++blocks_seen_;
      --resident_;
    }
  }
}

}  // namespace ppt
