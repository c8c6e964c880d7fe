#include "repl/jupyter/kernel.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <zmq.h>

#include "base/bits.h"
#include "repl/commands.h"

// How often the control thread looks for its parent, and interrupts a cell that holds up the kernel's end.
enum { WATCH_MILLISECONDS = 500 };

static Kernel kernel; // Signal handlers need it.

void kernel_interrupt(Kernel *kernel) {
  if (kernel->is_executing) input_interrupt(kernel->session);
}

void kernel_stop(Kernel *kernel) {
  kernel->is_stopping = true;
  eventfd_write(kernel->stop, 1);
  kernel_interrupt(kernel);
}

static void on_signal(int number) {
  int kept = errno;
  if (number == SIGINT) kernel_interrupt(&kernel);
  else if (number != SIGPIPE) kernel_stop(&kernel);
  errno = kept;
}

// SIGPIPE is caught rather than ignored, which children would inherit.
static void catch_signals(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

static void find_parent(Kernel *kernel) {
  const char *text = getenv("JPY_PARENT_PID");
  kernel->parent = text ? (pid_t)strtol(text, NULL, 10) : 0;
  kernel->is_child = kernel->parent == getppid();
}

static bool is_orphan(const Kernel *kernel) {
  if (kernel->parent <= 0) return false;
  return kernel->is_child ? getppid() != kernel->parent : kill(kernel->parent, 0) != 0 && errno == ESRCH;
}

static void serve_control(void *argument) {
  Kernel *kernel = argument;
  Wire *wire = &kernel->wire;
  zmq_pollitem_t events[] = {{.fd = kernel->served, .events = ZMQ_POLLIN},
                             {wire->sockets[CHANNEL_HEARTBEAT], .events = ZMQ_POLLIN},
                             {wire->sockets[CHANNEL_CONTROL], .events = ZMQ_POLLIN}};
  while (zmq_poll(events, COUNT_OF(events), WATCH_MILLISECONDS) < 0 || !events[0].revents) {
    if (kernel->is_stopping || is_orphan(kernel)) kernel_stop(kernel);
    wire_echo_heartbeat(wire);
    Request request;
    if (wire_receive(wire, CHANNEL_CONTROL, &request)) request_serve(kernel, &request);
  }
}

static void *run_control(void *argument) {
  Kernel *kernel = argument;
  Error error;
  if (attempt(&error, serve_control, kernel)) return NULL;
  wire_note(&kernel->wire, "%s", error.message);
  kernel_stop(kernel);
  return NULL;
}

static void serve_shell(void *argument) {
  Kernel *kernel = argument;
  zmq_pollitem_t events[] = {{.fd = kernel->stop, .events = ZMQ_POLLIN},
                             {kernel->wire.sockets[CHANNEL_SHELL], .events = ZMQ_POLLIN}};
  while (!kernel->is_stopping) {
    Request request;
    if (wire_receive(&kernel->wire, CHANNEL_SHELL, &request)) request_serve(kernel, &request);
    else zmq_poll(events, COUNT_OF(events), -1);
    kernel->is_aborting = true;
    VEC_EACH (overtaken, &kernel->overtaken) request_serve(kernel, &overtaken);
    kernel->is_aborting = false;
    kernel->overtaken.count = 0;
    arena_release(&kernel->scratch);
  }
}

static void start(void *connection_file) {
  Connection connection = connection_read(connection_file, &kernel.arena);
  kernel.stop = eventfd(0, EFD_CLOEXEC);
  kernel.served = eventfd(0, EFD_CLOEXEC);
  if (kernel.stop < 0 || kernel.served < 0) fail(ERROR_SYSTEM, "cannot make an event: %s", strerror(errno));
  catch_signals();
  find_parent(&kernel);
  wire_open(&kernel.wire, &connection);
  wire_publish_status(&kernel.wire, NULL, "starting");
  kernel.output = output_open(&kernel.wire, &kernel.arena);
}

static bool serve(Kernel *kernel, Error *error) {
  int problem = pthread_create(&kernel->control, NULL, run_control, kernel);
  if (problem) return error_set(error, ERROR_SYSTEM, "cannot start the control thread: %s", strerror(problem));
  bool has_served = attempt(error, serve_shell, kernel);
  kernel->is_executing = false;
  eventfd_write(kernel->served, 1);
  pthread_join(kernel->control, NULL);
  return has_served;
}

bool kernel_run(const char *connection_file, const char *folder, const Flags *flags, Error *error) {
  SessionOptions options = {folder, flags->compiler.at, .listener = execute_listener(&kernel)};
  kernel.flags = flags;
  bool has_served = attempt(error, start, (void *)connection_file) &&
                    (kernel.session = session_open(&options, error)) && serve(&kernel, error);
  if (kernel.session) session_close(kernel.session);
  if (kernel.output) output_close(kernel.output);
  wire_close(&kernel.wire);
  arena_release(&kernel.scratch);
  arena_release(&kernel.arena);
  return has_served;
}
