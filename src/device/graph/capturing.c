#include "device/graph/capturing.h"

#include "base/lock.h"

// What later work depends on. A graph that is another's body may go with that meanwhile, so a capture keeps handles.
typedef struct Frontier {
  VEC(Handle) nodes;
  VEC(EdgeData) data;
} Frontier;

// One stream's part in a capture.
typedef struct StreamCapture {
  struct Capture *capture;
  Stream *stream; // NULL once it is destroyed.
  Frontier frontier;
  struct StreamCapture *next;
} Member;

typedef struct Capture {
  Handle id, graph;
  bool owns_graph, invalidated;
  CaptureMode mode;
  pthread_t thread;
  Member origin;          // The other members follow it.
  Frontier dropped;       // What the program took out of a stream's dependencies, and so need not join.
  VEC(Frontier) recorded; // By events.
  struct Capture *next;
} Capture;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(Capture *) captures; // Under way. Only whether there are any may be read without the lock.
static Handle last_id;
static _Thread_local CaptureMode thread_mode;

static Dependencies dependencies_of(const Frontier *frontier) {
  return (Dependencies){frontier->nodes.at, frontier->data.at, frontier->nodes.count};
}

static Status extend(Frontier *frontier, Dependencies more) {
  TRY(LIST_RESERVE(&frontier->nodes, more.count));
  TRY(LIST_RESERVE(&frontier->data, more.count));
  for (size_t i = 0; i < more.count; i++) {
    uint32_t index = 0;
    while (index < frontier->nodes.count && frontier->nodes.at[index] != more.nodes[i]) index++;
    if (index < frontier->nodes.count) continue;
    LIST_PUT(&frontier->nodes, more.nodes[i]);
    LIST_PUT(&frontier->data, more.data ? more.data[i] : (EdgeData){0});
  }
  return STATUS_OK;
}

static void free_frontier(Frontier *frontier) {
  free(frontier->nodes.at);
  free(frontier->data.at);
}

// `dependencies` may lie in the frontier itself.
static Status replace(Frontier *frontier, Dependencies dependencies) {
  Frontier fresh = {0};
  Status status = extend(&fresh, dependencies);
  free_frontier(status ? &fresh : frontier);
  if (!status) *frontier = fresh;
  return status;
}

static Status invalidate_if(Capture *capture, Status status) {
  capture->invalidated |= status != STATUS_OK;
  return status;
}

static Capture *find_capture(Handle id) {
  Capture *capture = captures;
  while (capture && capture->id != id) capture = capture->next;
  return capture;
}

// Whether any stream of the context, or any blocking one, is being captured. It can invalidate those captures.
static bool is_captured_in(const Context *context, bool only_blocking, bool invalidate) {
  bool found = false;
  for (Capture *capture = captures; capture; capture = capture->next)
    for (const Member *member = &capture->origin; member; member = member->next)
      if (member->stream && member->stream->context == context && (member->stream->blocking || !only_blocking)) {
        capture->invalidated |= invalidate;
        found = true;
      }
  return found;
}

static bool is_legacy(const Stream *stream) { return stream == stream->context->legacy; }

static Status check_stream(Stream *stream) {
  if (is_legacy(stream) && is_captured_in(stream->context, true, true)) return STATUS_CAPTURE_IMPLICIT;
  return stream->capture && stream->capture->capture->invalidated ? STATUS_CAPTURE_INVALIDATED : STATUS_OK;
}

Status capture_check_submission(Stream *stream) {
  if (!captures) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  return check_stream(stream);
}

Status capture_check_wait(Stream *stream) {
  if (!captures) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  TRY(check_stream(stream));
  return stream->capture ? invalidate_if(stream->capture->capture, STATUS_CAPTURE_UNSUPPORTED) : STATUS_OK;
}

Status capture_check_context(const Context *context) {
  if (!captures) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  return is_captured_in(context, false, true) ? STATUS_CAPTURE_UNSUPPORTED : STATUS_OK;
}

Status capture_check_unsafe_call(void) {
  if (!captures || thread_mode == CAPTURE_RELAXED) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  Status status = STATUS_OK;
  for (Capture *capture = captures; capture; capture = capture->next)
    if (pthread_equal(capture->thread, pthread_self())
            ? capture->mode != CAPTURE_RELAXED
            : capture->mode == CAPTURE_GLOBAL && thread_mode == CAPTURE_GLOBAL)
      status = invalidate_if(capture, STATUS_CAPTURE_UNSUPPORTED);
  return status;
}

Status capture_check_recording(const Recording *recording) {
  if (!recording->capture) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  Capture *capture = find_capture(recording->capture);
  return capture ? invalidate_if(capture, STATUS_CAPTURED_EVENT) : STATUS_INVALID_VALUE;
}

Status capture_check_graph(const Graph *graph, bool only_if_given) {
  if (!captures) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  for (const Capture *capture = captures; capture; capture = capture->next)
    if (capture->graph == graph->handled.handle && !(only_if_given && capture->owns_graph)) return STATUS_ILLEGAL_STATE;
  return STATUS_OK;
}

CaptureMode capture_exchange_mode(CaptureMode mode) {
  CaptureMode before = thread_mode;
  thread_mode = mode;
  return before;
}

static Status check_dependencies(const Graph *graph, Dependencies dependencies) {
  Node *node;
  for (size_t i = 0; i < dependencies.count; i++) TRY(node_find_in(graph, dependencies.nodes[i], &node));
  return STATUS_OK;
}

// Frees it and its members, and its own graph unless that is wanted.
static void dissolve(Capture *capture, bool keep_graph) {
  Graph *graph;
  if (!keep_graph && capture->owns_graph && !graph_find(capture->graph, &graph) && !graph->owner) graph_destroy(graph);
  if (captures == capture) captures = capture->next;
  for (Capture *other = captures; other; other = other->next)
    if (other->next == capture) other->next = capture->next;
  for (Member *member = &capture->origin, *next; member; member = next) {
    next = member->next;
    if (member->stream) member->stream->capture = NULL;
    free_frontier(&member->frontier);
    if (member != &capture->origin) free(member);
  }
  VEC_EACH (frontier, &capture->recorded) free_frontier(&frontier);
  free_frontier(&capture->dropped);
  free(capture->recorded.at);
  free(capture);
}

Status capture_begin(Stream *stream, CaptureMode mode, Graph *graph, Dependencies dependencies) {
  LOCK_UNTIL_RETURN(&lock);
  if (is_legacy(stream)) return STATUS_CAPTURE_UNSUPPORTED;
  if (stream->capture) return STATUS_ILLEGAL_STATE;
  TRY(check_dependencies(graph, dependencies));
  Capture *capture = malloc(sizeof *capture);
  if (!capture) return STATUS_NO_MEMORY;
  *capture = (Capture){.id = ++last_id,
                       .owns_graph = !graph,
                       .mode = mode,
                       .thread = pthread_self(),
                       .origin = {.capture = capture, .stream = stream},
                       .next = captures};
  if (extend(&capture->origin.frontier, dependencies) || (!graph && graph_create(&graph))) {
    dissolve(capture, false);
    return STATUS_NO_MEMORY;
  }
  capture->graph = graph->handled.handle;
  captures = capture;
  stream->capture = &capture->origin;
  return STATUS_OK;
}

// For a stream whose capture can go on.
static Status find_member(Stream *stream, Member **member, Graph **graph) {
  if (!(*member = stream->capture)) return STATUS_ILLEGAL_STATE;
  Capture *capture = (*member)->capture;
  return invalidate_if(capture, capture->invalidated || graph_find(capture->graph, graph) ? STATUS_CAPTURE_INVALIDATED
                                                                                          : STATUS_OK);
}

static Status check_joined(Capture *capture, Graph *graph) {
  if (!capture->origin.next) return STATUS_OK;
  Nodes joined = {0};
  TRY(extend(&capture->dropped, dependencies_of(&capture->origin.frontier)));
  Status status = graph_search(graph, dependencies_of(&capture->dropped), NULL, NULL, &joined);
  free(joined.at);
  TRY(status);
  Node *node;
  for (const Member *member = capture->origin.next; member; member = member->next)
    VEC_EACH (handle, &member->frontier.nodes)
      if (!node_find(handle, &node) && node->visit != graph->visits) return STATUS_CAPTURE_UNJOINED;
  return STATUS_OK;
}

Status capture_end(Stream *stream, Handle *result) {
  LOCK_UNTIL_RETURN(&lock);
  Member *member;
  Graph *graph;
  *result = 0;
  Status status = find_member(stream, &member, &graph);
  if (!member) return status;
  Capture *capture = member->capture;
  if (member != &capture->origin) return invalidate_if(capture, STATUS_CAPTURE_UNMATCHED);
  if (capture->mode != CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
    status = STATUS_CAPTURE_WRONG_THREAD;
  if (!status) status = check_joined(capture, graph);
  if (!status) *result = capture->graph;
  dissolve(capture, !status);
  return status;
}

void capture_forget_stream(Stream *stream) {
  LOCK_UNTIL_RETURN(&lock);
  Member *member = atomic_exchange(&stream->capture, NULL);
  if (!member) return;
  member->stream = NULL;
  if (member == &member->capture->origin) dissolve(member->capture, false);
}

Status capture_describe(Stream *stream, CaptureInfo *info) {
  *info = (CaptureInfo){0};
  if (!captures) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  if (is_legacy(stream) && is_captured_in(stream->context, true, false)) return STATUS_CAPTURE_IMPLICIT;
  const Member *member = stream->capture;
  if (member)
    *info = (CaptureInfo){member->capture->invalidated ? CAPTURE_INVALIDATED : CAPTURE_ACTIVE, member->capture->id,
                          member->capture->graph, dependencies_of(&member->frontier)};
  return STATUS_OK;
}

Status capture_update_dependencies(Stream *stream, Dependencies dependencies, bool replaces) {
  LOCK_UNTIL_RETURN(&lock);
  Member *member;
  Graph *graph;
  TRY(find_member(stream, &member, &graph));
  TRY(check_dependencies(graph, dependencies));
  if (replaces) {
    TRY(extend(&member->capture->dropped, dependencies_of(&member->frontier)));
    return replace(&member->frontier, dependencies);
  }
  Frontier more = {0};
  Status status = extend(&more, dependencies);
  if (!status) status = extend(&member->frontier, dependencies_of(&more));
  free_frontier(&more);
  return status;
}

// Makes a new node all that the stream's next depends on, if making it went well.
static Status advance(Member *member, Status status, Node *const *node) {
  if (!status) {
    Handle handle = (*node)->handled.handle;
    member->frontier.nodes.count = member->frontier.data.count = 0;
    status = extend(&member->frontier, (Dependencies){&handle, NULL, 1});
  }
  return invalidate_if(member->capture, status);
}

Status capture_work(Stream *stream, Work *work) {
  static const Hints none;
  LOCK_UNTIL_RETURN(&lock);
  Member *member;
  Graph *graph;
  Node *node;
  Status status = find_member(stream, &member, &graph);
  if (status) {
    work_release(work);
    return status;
  }
  bool hinted = work->kind == NODE_KERNEL && memcmp(&stream->hints, &none, sizeof none) != 0;
  status = graph_add(graph, dependencies_of(&member->frontier), work, &node);
  if (!status && hinted) status = node_set_hints(node, &stream->hints);
  return advance(member, status, &node);
}

// A graph must not silently lack a node.
static Status capture_if_made(Stream *stream, Status status, Work *const *work) {
  if (!status) return capture_work(stream, *work);
  LOCK_UNTIL_RETURN(&lock);
  return stream->capture ? invalidate_if(stream->capture->capture, status) : status;
}

Status capture_routine(Stream *stream, const Routine *routine, size_t argument_bytes) {
  Work *work;
  return capture_if_made(stream, work_routine(stream->context, routine, argument_bytes, &work), &work);
}

Status capture_kernel(Stream *stream, Kernel *kernel, const GridShape *shape, void *const *arguments) {
  Work *work;
  return capture_if_made(stream, work_kernel(stream->context, kernel, shape, arguments, &work), &work);
}

Status capture_transfer(Stream *stream, const Transfer *transfer) {
  Work *work;
  NodeKind kind = transfer->from.start ? NODE_COPY : NODE_FILL;
  return capture_if_made(stream, work_transfer(stream->context, kind, transfer, &work), &work);
}

Status capture_allocation(Stream *stream, size_t size, void **start) {
  LOCK_UNTIL_RETURN(&lock);
  Member *member;
  Graph *graph;
  Node *node;
  TRY(find_member(stream, &member, &graph));
  Status status = graph_add_allocation(graph, dependencies_of(&member->frontier), stream->context, size, &node);
  if (!status) *start = node->work->allocation->start;
  return advance(member, status, &node);
}

Status capture_release(Stream *stream, void *start) {
  LOCK_UNTIL_RETURN(&lock);
  Member *member;
  Graph *graph;
  Node *node;
  TRY(find_member(stream, &member, &graph));
  return advance(member, graph_add_release(graph, dependencies_of(&member->frontier), start, &node), &node);
}

Status capture_record(Stream *stream, Event *event) {
  LOCK_UNTIL_RETURN(&lock);
  Member *member;
  Graph *graph;
  TRY(find_member(stream, &member, &graph));
  Capture *capture = member->capture;
  TRY(invalidate_if(capture, LIST_PUSH(&capture->recorded, (Frontier){0})));
  TRY(invalidate_if(capture, extend(&VEC_LAST(&capture->recorded), dependencies_of(&member->frontier))));
  event_record_captured(event, capture->id, capture->recorded.count - 1);
  return STATUS_OK;
}

static Status join(Capture *capture, Stream *stream, Member **member) {
  if (is_legacy(stream)) return STATUS_CAPTURE_IMPLICIT;
  if (!(*member = malloc(sizeof **member))) return STATUS_NO_MEMORY;
  **member = (Member){.capture = capture, .stream = stream, .next = capture->origin.next};
  stream->capture = capture->origin.next = *member;
  return STATUS_OK;
}

Status capture_wait(Stream *stream, const Recording *recording) {
  LOCK_UNTIL_RETURN(&lock);
  Member *member = stream->capture;
  Capture *capture = find_capture(recording->capture);
  if (!capture && !member) return STATUS_INVALID_VALUE;
  if (!capture) {
    bool recorded = recording->capture || recording->milestone.stream || recording->number;
    return invalidate_if(member->capture, recorded ? STATUS_CAPTURE_ISOLATION : STATUS_OK);
  }
  if (capture->invalidated) return STATUS_CAPTURE_INVALIDATED;
  if (!member) TRY(invalidate_if(capture, join(capture, stream, &member)));
  if (member->capture != capture) return invalidate_if(member->capture, invalidate_if(capture, STATUS_CAPTURE_MERGE));
  return invalidate_if(capture, extend(&member->frontier, dependencies_of(&capture->recorded.at[recording->frontier])));
}
