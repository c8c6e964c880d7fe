// All that the device knows of a tool: hooks, none of which is NULL. Under a tool, kernels run as it prepares them, and
// their IR and names last while it `needs` them. Every wait and every copy is an entry of a queue, even if it could be
// done at once, and a pool never hands out a block twice.
#pragma once
#include <signal.h>

#include "device/memory.h"
#include "device/routine.h"

struct Plan;

typedef enum RangeUse { RANGE_COPY_FROM, RANGE_COPY_TO, RANGE_FILL } RangeUse;

typedef struct Tool {
  // Kernels. `explains` is told of a launch's failure, and returns true if the device need not say `message`.
  bool keeps_mistakes; // `IrOptions.for_checking`
  bool steps;          // `IrOptions.for_debugging`. Its `prepare` needs the JIT, and one OS thread runs all blocks.
  Program *(*prepare)(const IrModule *module, Error *error);
  bool (*needs)(const Program *program); // Its module is unloaded, and none of its launches is left.
  bool (*admit)(const Lanes *lanes, uint32_t lane, uint64_t address, bool writes);
  bool (*explains)(const Block *block, Status status, const char *message);
  void (*samples)(const void *memory); // A kernel is about to use a texture or a surface there.

  // Streams. An entry of a queue is submitted once, and then begins and ends once for itself and once for each
  // operation of its sequels. A wait begins when it is over.
  void (*submitted)(Stream *stream, const Operation *operation); // Under the stream's lock.
  bool (*begin)(Stream *stream, const Operation *operation);     // False if a transfer is to be skipped.
  void (*end)(Stream *stream, const Operation *operation);
  void (*step)(Stream *stream, const struct Plan *plan, uint32_t index); // Before each step of a graph.
  void (*reach)(Stream *reached, Stream *stream);      // `stream` is about to reach the next milestone of `reached`.
  void (*signal)(Stream *stream, const void *address); // It is about to write a word that others may wait for.

  // The host.
  void (*waiting)(bool begins);
  void (*await)(Milestone milestone); // It will do nothing until it has learnt this.
  void (*learn)(Milestone milestone); // It knows that this has been reached.
  const void *(*caller)(void);        // Where the program has called from. It lasts for ever.
  void (*call_failed)(const char *error);
  void (*launch_refused)(const char *kernel, const char *error, const char *why); // Or NULL, but for the error.
  void (*error_fetched)(void);
  void (*fault)(siginfo_t *signal, void *context, bool is_fatal); // Outside guarded work, before the program's handler.

  // Memory. These five are called under the table's lock.
  char *(*place)(const MemoryObject *object);    // Zeroed bytes, until it is removed. NULL leaves that to the device.
  void *(*added)(const MemoryObject *object);    // Gives its `watched`.
  void (*abandoned)(const MemoryObject *object); // A reset is about to remove it.
  void (*removed)(const MemoryObject *object);
  bool (*share)(const MemoryObject *object); // False if the tool placed it on a page with others.

  void (*expire)(const void *start); // The program has freed what the device keeps.
  // A free is refused. `kinds` are those that it takes.
  void (*bad_free)(const void *address, MemoryKind kinds);
  // One end of a transfer that is asked for. False refuses it.
  bool (*admit_range)(const void *address, size_t size, RangeUse use, bool must_be_known);
  // The stream's routine is about to use an operand, whose last byte is the `span`th. False refuses it.
  bool (*admit_operand)(Stream *stream, const RoutineOperand *operand, size_t span);
} Tool;

// NULL under `heddle run`. Only a prompt changes it once the device has been used.
extern const Tool *tool;

// The same, or the one that has been switched off. That is still told when an object that it knows is removed or
// shared.
extern const Tool *latest_tool;

// All work must be done, and a process has only one tool, which may be switched on and off. Objects that exist are then
// for the caller to give it, with `memory_adopt`.
void tool_switch(const Tool *chosen);

// Under a tool, the block whose turn it is on the calling thread, or NULL.
extern _Thread_local const Block *tool_block;

// Starts the tool that the settings name, once, and gives its hooks. The API defines it. It is weak for the sake of
// programs that use the device's code without that.
__attribute__((weak)) const Tool *device_start_tool(ToolChoice choice);

// Under a tool, queues the beginning or the end of the life of the object that starts there.
void tool_queue_life(Stream *stream, void *start, bool begins);
