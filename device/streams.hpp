#pragma once

#include <set>
#include <thread>

#include "device/graphs/graphs.hpp"

namespace ppt::device {

class Device;

// NOLINTBEGIN(performance-enum-size): they have the sizes of CUDA's
enum class StreamHandle : std::uintptr_t { kDefault, kLegacy, kPerThread };
enum class EventHandle : std::uintptr_t {};

/// Whom a capture forbids the calls that it would not see, numbered as in CUDA's APIs.
enum class CaptureMode : unsigned { kGlobal, kThreadLocal, kRelaxed };
// NOLINTEND(performance-enum-size)

/// What each host thread has of its own. It has no destructor, so it outlasts all the program's.
struct ThreadStreams {
  std::optional<StreamHandle> own_stream;
  bool default_is_own = false;  ///< during a call from code built with per-thread default streams
  CaptureMode capture_mode = CaptureMode::kGlobal;
};

ThreadStreams& streams_of_thread();

/// A graph while streams are capturing it.
struct Capture {
  /// A place in the graph: what a node would depend on there.
  using Point = std::vector<Dependency>;

  std::uint64_t id = 0;  ///< never used twice
  GraphHandle graph{};
  bool owns_graph = true;  ///< and so destroys it if it fails
  bool open = true;
  bool invalidated = false;
  CaptureMode mode = CaptureMode::kGlobal;
  std::thread::id thread = std::this_thread::get_id();  ///< that began it
  std::uint64_t origin = 0;                             ///< the number of the stream that began it
  /// The captured nodes that no other depends on yet. The origin must wait for all of them.
  std::set<NodeHandle> loose_ends;
};

/// What a program can set about a stream, beside its priority. Only the window has an effect.
struct StreamAttributes {
  L2Window l2_window;
  int synchronization_policy = -1;                    ///< none is set
  int sync_domain = 0;                                ///< the default one
  std::array<std::uint8_t, 2> sync_domain_map{0, 1};  ///< the default domain and the remote one
};

struct Stream {
  StreamAttributes attributes;
  std::uint64_t number = 0;  ///< in reports: 0 for the legacy stream, and else from 1 as created
  bool blocking = true;      ///< whether it and the legacy stream wait for each other
  int priority = 0;
  std::shared_ptr<Capture> capture;  ///< the last that it took part in
  Capture::Point captured;
  /// The same as two arrays, which a program may read until its next call about the stream.
  std::vector<NodeHandle> shown_nodes;
  std::vector<EdgeData> shown_edges;

  [[nodiscard]] bool captures() const { return capture && capture->open; }
};

struct Event {
  bool is_timed = true;
  EventState state = std::make_shared<std::optional<Mark>>();
  std::shared_ptr<Capture> capture;  ///< if it was last recorded in one
  Capture::Point captured;
};

/// A context's streams and events, with the rules of capturing graphs. Its calls throw a Failure.
class Streams {
 public:
  static constexpr int kHighestPriority = -5;

  Streams(Device& device, Graphs& graphs) : device_(device), graphs_(graphs) {}

  StreamHandle create(bool blocking, int priority);
  void destroy(StreamHandle handle);
  /// Which stream a handle of a default stream means on this thread.
  StreamHandle resolve(StreamHandle handle);
  Stream& at(StreamHandle handle);

  /// Work goes to the device, or into the graph that the stream is capturing.
  void submit(StreamHandle handle, Operation operation);
  /// Adds a node to the graph that the stream is capturing. `make` gets that graph's handle.
  void capture(StreamHandle handle, const std::function<NodeWork(GraphHandle)>& make);

  /// In a capture, an event only lets other streams join, unless it is `external`.
  void record(EventHandle handle, StreamHandle in, bool external);
  void wait(StreamHandle waiter, EventHandle handle, bool external);
  /// Refuses an event that was last recorded in a capture.
  const Event& uncaptured(EventHandle handle);
  /// The same, for a wait of the host's. That also spoils the capture, and is an unsafe call.
  void forbid_waiting_for(EventHandle handle);

  /// Captures into a new graph, or into the given one behind the nodes `after`.
  void begin_capture(StreamHandle handle, CaptureMode mode, std::optional<GraphHandle> graph = {},
                     const Capture::Point& after = {});
  GraphHandle end_capture(StreamHandle handle);
  /// Adds to what the stream's next node will depend on, or replaces that.
  void update_capture(StreamHandle handle, const Capture::Point& after, bool replaces);
  /// Refuses what cannot be done while a stream captures, and spoils that capture.
  void forbid_capture(StreamHandle handle);
  /// The same, for a call that does not wait for other streams.
  void forbid_own_capture(StreamHandle handle);
  /// For a call that has failed: spoils the capture that the stream is in, if any.
  void spoil_own_capture(StreamHandle handle);
  /// Refuses a call that waits for all streams while any captures, and spoils those captures.
  void forbid_any_capture();
  /// Refuses what a graph would miss, such as allocating, freeing and waiting, during any capture,
  /// unless the modes allow that to this thread.
  void forbid_unsafe_call();
  /// Whether the stream is the legacy one, and would have to wait for one that captures.
  bool waits_for_capture(StreamHandle handle);
  /// Refuses work for such a stream, and spoils those captures.
  void forbid_waiting_for_capture(StreamHandle handle);

  void clear();

  Handles<EventHandle, Event> events;

 private:
  /// Spoils the captures of the streams that are `affected`, and returns whether there are any.
  bool spoil_captures(const std::function<bool(const Stream&)>& affected);

  Device& device_;
  Graphs& graphs_;
  Handles<StreamHandle, Stream> streams_;
  Stream legacy_;
  std::uint64_t created_ = 0;
  std::uint64_t captures_ = 0;
};

}  // namespace ppt::device
