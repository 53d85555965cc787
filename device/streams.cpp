#include "device/streams.hpp"

#include <algorithm>
#include <utility>

#include "device/device.hpp"

namespace ppt::device {
namespace {

/// A graph's node may have recorded the event again since its capture.
bool is_left_by_capture(const Event& event) { return event.capture && !event.state->has_value(); }

constexpr const char* kRecordedInCapture =
    "the event was last recorded in a capture that has ended";

void require_capture_for_external(const Stream& stream, bool external) {
  if (external && !stream.captures())
    throw Failure(Problem::kIllegalState, "an event can be external only in a capture");
}

bool blocks_legacy_stream(const Stream& stream) { return stream.captures() && stream.blocking; }

void include(Capture::Point& point, const Capture::Point& more) {
  for (const Dependency& one : more) {
    if (std::ranges::count(point, one.node, &Dependency::node) == 0) point.push_back(one);
  }
}

/// The stream takes part in the event's capture, and comes after all that the event does.
void join(Stream& stream, const Event& event) {
  if (stream.capture != event.capture) {
    require(!stream.captures(), Problem::kCaptureMerge);
    stream.capture = event.capture;
    stream.captured.clear();
  }
  include(stream.captured, event.captured);
}

/// Whether the point comes after all of the `nodes`.
bool follows(const EditableGraph& graph, Capture::Point point, std::set<NodeHandle> nodes) {
  std::set<NodeHandle> seen;
  while (!nodes.empty() && !point.empty()) {
    const NodeHandle node = point.back().node;
    point.pop_back();
    nodes.erase(node);
    if (!seen.insert(node).second) continue;
    const std::vector<Dependency>& after = graph.nodes.at(node).after;
    point.insert(point.end(), after.begin(), after.end());
  }
  return nodes.empty();
}

void require_whole(const Stream& origin, const EditableGraph& graph) {
  const Capture& capture = *origin.capture;
  require(!capture.invalidated, Problem::kCaptureInvalidated);
  require(capture.mode == CaptureMode::kRelaxed || capture.thread == std::this_thread::get_id(),
          Problem::kCaptureWrongThread);
  if (!follows(graph, origin.captured, capture.loose_ends))
    throw Failure(Problem::kCaptureUnjoined, "its stream has not waited for all the work");
}

}  // namespace

ThreadStreams& streams_of_thread() {
  static thread_local ThreadStreams state;
  return state;
}

StreamHandle Streams::create(bool blocking, int priority) {
  Stream made;
  made.number = ++created_;
  made.blocking = blocking;
  made.priority = std::clamp(priority, kHighestPriority, 0);
  device_.order().add_stream(made.number, blocking, made.priority);
  return streams_.add(made);
}

void Streams::destroy(StreamHandle handle) {
  const std::uint64_t number = streams_.at(handle).number;
  device_.after_submitted(number, [this, number] { device_.order().remove_stream(number); });
  streams_.remove(handle);
}

StreamHandle Streams::resolve(StreamHandle handle) {
  ThreadStreams& thread = streams_of_thread();
  if (handle == StreamHandle::kDefault)
    handle = thread.default_is_own ? StreamHandle::kPerThread : StreamHandle::kLegacy;
  if (handle != StreamHandle::kPerThread) return handle;
  if (!thread.own_stream || !streams_.all().contains(*thread.own_stream))
    thread.own_stream = create(true, 0);
  return *thread.own_stream;
}

Stream& Streams::at(StreamHandle handle) {
  handle = resolve(handle);
  return handle == StreamHandle::kLegacy ? legacy_ : streams_.at(handle);
}

void Streams::submit(StreamHandle handle, Operation operation) {
  if (auto* const kernel = std::get_if<KernelLaunch>(&operation)) {
    std::optional<L2Window>& own = kernel->launch.l2_policy.window;
    const L2Window& of_stream = at(handle).attributes.l2_window;
    if (!own && of_stream.size.value > 0) own = of_stream;
  }
  forbid_waiting_for_capture(handle);
  const Stream& stream = at(handle);
  if (!stream.captures()) return device_.submit(stream.number, operation);
  if (auto* const kernel = std::get_if<KernelLaunch>(&operation))
    kernel->priority = kernel->priority.value_or(stream.priority);
  capture(handle, [&](GraphHandle) { return NodeWork{std::move(operation)}; });
}

void Streams::capture(StreamHandle handle, const std::function<NodeWork(GraphHandle)>& make) {
  Stream& stream = at(handle);
  Capture& open = *stream.capture;
  require(!open.invalidated, Problem::kCaptureInvalidated);
  NodeWork work = make(open.graph);
  std::vector<Dependency> after = stream.captured;
  if (const auto* const kernel = work.as<KernelLaunch>();
      kernel != nullptr && kernel->is_programmatic) {
    for (Dependency& earlier : after) {
      if (graphs_.node(earlier.node).work.as<KernelLaunch>() != nullptr)
        earlier.data = kProgrammaticEdge;
    }
  }
  const NodeHandle node = graphs_.add_node(open.graph, std::move(after), std::move(work));
  for (const Dependency& earlier : stream.captured) open.loose_ends.erase(earlier.node);
  open.loose_ends.insert(node);
  stream.captured = {{node}};
}

void Streams::record(EventHandle handle, StreamHandle in, bool external) {
  Event& event = events.at(handle);
  const Stream& stream = at(in);
  require_capture_for_external(stream, external);
  if (stream.captures() && !external) {
    require(!stream.capture->invalidated, Problem::kCaptureInvalidated);
    event.capture = stream.capture;
    event.captured = stream.captured;
    event.state->reset();
    return;
  }
  event.capture.reset();
  submit(in, EventRecord{event.state});
}

void Streams::wait(StreamHandle waiter, EventHandle handle, bool external) {
  Stream& stream = at(waiter);
  const Event& event = events.at(handle);
  require_capture_for_external(stream, external);
  if (event.capture && event.capture->open) {
    if (resolve(waiter) == StreamHandle::kLegacy) {
      event.capture->invalidated = true;
      throw Failure(Problem::kCaptureImplicit, "the default stream cannot join a capture");
    }
    join(stream, event);
  } else if (is_left_by_capture(event) && !external) {
    spoil_own_capture(waiter);
    throw Failure(Problem::kInvalidValue, kRecordedInCapture);
  } else if (!stream.captures() || external) {
    submit(waiter, EventWait{event.state});
  } else if (event.state->has_value()) {
    stream.capture->invalidated = true;
    throw Failure(Problem::kCaptureIsolation,
                  "a capture can wait for work outside it only with cudaEventWaitExternal");
  }
}

const Event& Streams::uncaptured(EventHandle handle) {
  const Event& event = events.at(handle);
  if (event.capture && event.capture->open) throw Failure(Problem::kCapturedEvent);
  if (is_left_by_capture(event)) throw Failure(Problem::kInvalidValue, kRecordedInCapture);
  return event;
}

void Streams::forbid_waiting_for(EventHandle handle) {
  if (const auto& capture = events.at(handle).capture) capture->invalidated = true;
  uncaptured(handle);
  forbid_unsafe_call();
}

void Streams::begin_capture(StreamHandle handle, CaptureMode mode, std::optional<GraphHandle> graph,
                            const Capture::Point& after) {
  require(resolve(handle) != StreamHandle::kLegacy, Problem::kCaptureUnsupported);
  Stream& stream = at(handle);
  require(!stream.captures(), Problem::kIllegalState);
  EditableGraph& target = graphs_.at(graph ? *graph : graphs_.create());
  require(!target.is_being_captured, Problem::kIllegalState);
  target.require_own(after);
  target.is_being_captured = true;
  stream.capture = std::make_shared<Capture>();
  stream.capture->id = ++captures_;
  stream.capture->graph = target.handle;
  stream.capture->owns_graph = !graph;
  stream.capture->mode = mode;
  stream.capture->origin = stream.number;
  stream.captured = after;
}

GraphHandle Streams::end_capture(StreamHandle handle) {
  const Stream& stream = at(handle);
  require(stream.captures(), Problem::kIllegalState);
  Capture& ended = *stream.capture;
  require(stream.number == ended.origin, Problem::kCaptureUnmatched);
  ended.open = false;
  EditableGraph& graph = graphs_.at(ended.graph);
  graph.is_being_captured = false;
  try {
    require_whole(stream, graph);
  } catch (const Failure&) {
    if (ended.owns_graph) graphs_.destroy(ended.graph);
    throw;
  }
  return ended.graph;
}

void Streams::update_capture(StreamHandle handle, const Capture::Point& after, bool replaces) {
  Stream& stream = at(handle);
  require(stream.captures(), Problem::kIllegalState);
  graphs_.at(stream.capture->graph).require_own(after);
  if (replaces) {
    for (const Dependency& dropped : std::exchange(stream.captured, {}))
      stream.capture->loose_ends.erase(dropped.node);
  }
  include(stream.captured, after);
}

void Streams::forbid_capture(StreamHandle handle) {
  forbid_waiting_for_capture(handle);
  forbid_own_capture(handle);
}

void Streams::forbid_own_capture(StreamHandle handle) {
  if (!at(handle).captures()) return;
  spoil_own_capture(handle);
  throw Failure(Problem::kCaptureUnsupported, "its stream is capturing a graph");
}

void Streams::spoil_own_capture(StreamHandle handle) {
  if (const Stream& stream = at(handle); stream.captures()) stream.capture->invalidated = true;
}

void Streams::forbid_any_capture() {
  if (spoil_captures(&Stream::captures))
    throw Failure(Problem::kCaptureUnsupported, "a stream is capturing a graph");
}

void Streams::forbid_unsafe_call() {
  using enum CaptureMode;
  const CaptureMode own = streams_of_thread().capture_mode;
  const auto forbids = [&](const Stream& stream) {
    if (!stream.captures() || own == kRelaxed || stream.capture->mode == kRelaxed) return false;
    return stream.capture->thread == std::this_thread::get_id() ||
           (own == kGlobal && stream.capture->mode == kGlobal);
  };
  if (spoil_captures(forbids)) {
    throw Failure(Problem::kCaptureUnsupported,
                  "a stream is capturing a graph, and not in the relaxed mode");
  }
}

bool Streams::waits_for_capture(StreamHandle handle) {
  return resolve(handle) == StreamHandle::kLegacy &&
         std::ranges::any_of(streams_.all(),
                             [](const auto& entry) { return blocks_legacy_stream(entry.second); });
}

void Streams::forbid_waiting_for_capture(StreamHandle handle) {
  if (resolve(handle) != StreamHandle::kLegacy || !spoil_captures(blocks_legacy_stream)) return;
  throw Failure(Problem::kCaptureImplicit,
                "the default stream would wait for one that is capturing a graph");
}

bool Streams::spoil_captures(const std::function<bool(const Stream&)>& affected) {
  bool any = false;
  for (const auto& [handle, stream] : streams_.all()) {
    if (affected(stream)) any = stream.capture->invalidated = true;
  }
  return any;
}

void Streams::clear() {
  while (!streams_.all().empty()) destroy(streams_.all().begin()->first);
  events.all().clear();
  legacy_ = {};
  device_.order().set_priority(0, 0);
}

}  // namespace ppt::device
