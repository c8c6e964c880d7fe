// Beginning and ending captures, and what events do in them. device/capture.h has what other work needs. A breach of
// the rules invalidates the capture, which then refuses work until it is ended. Any thread may call.
#pragma once
#include "device/capture.h"
#include "device/event.h"
#include "device/graph/graph.h"

// The numbers of these two are the APIs'.
typedef enum CaptureMode { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED } CaptureMode;
typedef enum CaptureState { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_INVALIDATED } CaptureState;

typedef struct CaptureInfo {
  CaptureState state;
  Handle id, graph;
  Dependencies dependencies; // Of the stream's next node. They last until the stream is next used.
} CaptureInfo;

// Into a new graph, if `graph` is NULL.
Status capture_begin(Stream *stream, CaptureMode mode, Graph *graph, Dependencies dependencies);

// Gives the graph, or 0 if it fails.
Status capture_end(Stream *stream, Handle *result);

Status capture_describe(Stream *stream, CaptureInfo *info);
Status capture_update_dependencies(Stream *stream, Dependencies dependencies, bool replace);

// Fails while a capture is filling the graph, or with `only_if_given`, one that began with it.
Status capture_check_graph(const Graph *graph, bool only_if_given);

// Sets which captures forbid this thread's unsafe calls, and returns the mode before.
CaptureMode capture_exchange_mode(CaptureMode mode);

// These two are for a stream that is being captured. The first consumes a reference to `work`.
Status capture_work(Stream *stream, Work *work);
Status capture_record(Stream *stream, Event *event);

// For a wait in which the stream or the recording is captured. The stream may join the recording's capture.
Status capture_wait(Stream *stream, const Recording *recording);

// Comes before the host waits for a recording, or asks about it.
Status capture_check_recording(const Recording *recording);
