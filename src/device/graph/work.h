// What one node of a graph does. It never changes once it is filled in, so graphs, their clones, executables and queued
// launches share it, each with a reference. Any thread may call.
#pragma once
#include "device/graph/allocation.h"
#include "device/graph/user_object.h"
#include "device/grid.h"
#include "device/memory.h"

// With both APIs' numbers.
typedef enum NodeKind {
  NODE_KERNEL = 0,
  NODE_COPY = 1,
  NODE_FILL = 2,
  NODE_HOST = 3,
  NODE_CHILD = 4,
  NODE_EMPTY = 5,
  NODE_WAIT = 6,
  NODE_RECORD = 7,
  NODE_ALLOCATE = 10,
  NODE_RELEASE = 11,
  NODE_WORDS = 12,
  NODE_CONDITIONAL = 13,
  NODE_KEEP = 14,    // Not a node: it keeps a graph's user objects for an executable.
  NODE_ROUTINE = 15, // To the APIs it is a kernel.
} NodeKind;

typedef enum Branching { BRANCH_IF, BRANCH_WHILE, BRANCH_SWITCH } Branching;

// What kernels set and a conditional node tests. A graph that has one runs only once at a time, so the value is here.
typedef struct Condition {
  Handled handled;
  atomic_uint references;
  Handle graph;
  const Context *context;
  bool used, has_default;
  uint32_t default_value;
  _Atomic uint32_t value;
  _Atomic uint64_t run; // The last launch of a graph that tests it.
} Condition;

// What a copy or a fill reaches at one end.
typedef struct Operand {
  MemoryKind kind;        // 0 for the host's pageable memory.
  const Context *context; // NULL unless only devices reach it.
} Operand;

typedef struct Work {
  atomic_uint references;
  NodeKind kind;
  Context *context;
  uint64_t context_id;
  const void *caller; // Under a tool, where the program made it.
  union {
    struct {
      const void *key; // As the program named it, or NULL if it was captured.
      GridShape shape;
      KernelRun run;
      bool packed; // The program gave its arguments as one buffer.
      uint32_t parameter_bytes;
      uint8_t *parameters;
      void **arguments; // Each points into `parameters`.
    } kernel;
    struct {
      Transfer transfer;
      Operand to, from;
      uint32_t element_bytes; // Of a fill, or 0 if it was captured.
    };
    struct {
      void (*function)(void *data);
      void *data;
    } host;
    Routine routine;
    Handle event;
    struct {
      Allocation *allocation;
      size_t size;
    };
    struct {
      Word *at;
      uint32_t *forms; // What an update must not change about each.
      uint32_t count;
    } words;
    struct {
      UserObject **at;
      uint32_t count;
    } kept;
    struct {
      Condition *condition;
      Branching branching;
    };
  };
  void *description; // How an API spelled it, for that API to give back. It may be NULL, and is freed with the work.
  _Alignas(16) uint8_t room[];
} Work;

// Zeroed but for its kind, the calling thread's context and one reference. The work owns a reference to the allocation,
// the condition or the user objects that it is given.
Status work_create(NodeKind kind, size_t room, Work **result);

Status work_kernel(Context *context, Kernel *kernel, const GridShape *shape, void *const *arguments, Work **result);
Status work_transfer(Context *context, NodeKind kind, const Transfer *transfer, Work **work);
Status work_host(void (*function)(void *), void *data, Work **work);
Status work_event(NodeKind kind, Handle handle, Work **work);
Status work_words(const Word *words, const uint32_t *forms, uint32_t count, Work **work);

// The routine is released with the work, or at once if this fails.
Status work_routine(Context *context, const Routine *routine, size_t argument_bytes, Work **result);

// The same launch, prepared anew.
Status work_reshape(const Work *old, const GridShape *shape, Work **work);

// Whether it runs in a context that has since been destroyed or reset, and so names memory or code that is gone.
bool work_has_lost_context(const Work *work);

// An address that a copy, a fill or a word could use when the work was made, and now cannot. NULL if there is none.
const void *work_lost_memory(const Work *work);

// Makes a free of the memory that it names wait for the streams of that context too.
void work_note_user(const Work *work, const Context *context);

// Whether it is a kernel that may launch others.
bool work_launches_children(const Work *work);

// These take NULL too.
Work *work_retain(Work *work);
void work_release(Work *work);

// It starts with one reference. NULL if memory runs out.
Condition *condition_create(Handle graph, bool has_default, uint32_t default_value);
Condition *condition_find(Handle handle);
void condition_release(Condition *condition);
