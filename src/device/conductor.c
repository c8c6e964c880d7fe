#include "device/conductor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/log.h"
#include "device/crew.h"
#include "device/faults.h"
#include "device/idle.h"
#include "device/interrupt.h"
#include "device/services.h"
#include "exec/interruption.h"
#include "native/native.h"

enum { ATTENDANCES_PER_CHECK = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static Metering *arrival;
static bool started;
static _Atomic pid_t busy_thread; // While it conducts.

// The rest is the conductor's alone.
static Seats seats;
static Seat **all_seats;

static struct Conducted {
  Metering *metering;
  const Program *usual; // Once a block has needed it.
  Seat *attended, *parked;
  uint64_t parked_count, started_count;
  uint32_t workspace[2]; // The run's own lies in a queue, at an address that the host's timing could change.
  uint32_t attendances;
} launch;

static bool has_failed(void) { return stream_has_failed(launch.metering->stream); }

static bool add_seats(void) {
  size_t count = seats.count;
  if (!seats_add(&seats, 0)) return false;
  Seat **grown = (Seat **)reallocarray((void *)all_seats, seats.count, sizeof *grown);
  if (!grown) {
    seats = (Seats){.count = count};
    return false;
  }
  all_seats = grown;
  for (Seat *seat = seats.free; seat; seat = seat->next) all_seats[count++] = seat;
  return true;
}

static void free_seat(Seat *seat) {
  seat->next = seats.free;
  seats.free = seat;
}

static void end_block(Seat *seat) {
  if (interruption_is_wanted) interrupt_note_block(seat, UNKNOWN_THREAD);
  free_seat(seat);
  turns_note_progress();
}

static Seat *take_seat(const Program *program, uint64_t rank, uint32_t multiprocessor) {
  Metering *metering = launch.metering;
  if ((!seats.free && !add_seats()) || !seat_prepare(seats.free, metering->stream, metering->run, program)) {
    if (!has_failed()) log_message("kernel %s: there is no memory left for its blocks", metering->metered.name);
    metering->stream->failure = STATUS_NO_MEMORY;
    return NULL;
  }
  Seat *seat = launch.attended = seats.free;
  seats.free = seat->next;
  const uint32_t *size = seat->launch.grid_size;
  seat->block.index[0] = rank % size[0];
  seat->block.index[1] = rank / size[0] % size[1];
  seat->block.index[2] = rank / size[0] / size[1];
  seat->block.multiprocessor = multiprocessor;
  if (seat->launch.workspace) seat->launch.workspace = (uintptr_t)launch.workspace;
  metering->taken[rank / 64] |= UINT64_C(1) << rank % 64;
  launch.started_count++;
  turns_note_progress();
  return seat;
}

static void start_unmeasured(uint64_t rank) {
  const KernelRun *run = launch.metering->run;
  if (!launch.usual) launch.usual = variant_final_program(run->variant);
  Seat *seat = take_seat(launch.usual, rank, rank % device.model.multiprocessors);
  if (!seat) faults_unwind();
  if (run->stats) {
    seat->block.counts = stats_counts(run->stats, launch.usual, 0);
    stats_add_blocks(run->stats, launch.usual, 1);
  }
  if (launch.usual->start(&seat->block) == BLOCK_DONE) {
    end_block(seat);
    return;
  }
  // The list is a ring, and `parked` is its newest.
  seat->next = launch.parked ? launch.parked->next : seat;
  if (launch.parked) launch.parked->next = seat;
  launch.parked = seat;
  launch.parked_count++;
}

// Gives the block that has waited longest a turn.
static void resume_oldest(void) {
  Seat *seat = launch.attended = launch.parked->next;
  if (launch.usual->resume(&seat->block) == BLOCK_PARKED) {
    launch.parked = seat;
    return;
  }
  launch.parked->next = seat->next;
  if (!--launch.parked_count) launch.parked = NULL;
  end_block(seat);
}

// Each new block is followed by a turn for a parked one, and as many may be parked as the workers would hold.
static void run_the_rest(const Metering *metering) {
  uint64_t most_parked = (uint64_t)metering->run->residency * device.settings.threads,
           blocks = metering->metered.blocks;
  for (uint64_t rank = 0; !has_failed() && (rank < blocks || launch.parked);) {
    if (rank < blocks && launch.parked_count < most_parked) {
      if (!metering_has_taken(metering, rank)) start_unmeasured(rank);
      rank++;
    }
    if (launch.parked) resume_oldest();
  }
}

Block *meter_seat(Metered *metered, uint64_t rank, uint32_t multiprocessor) {
  Seat *seat = take_seat(metered->launch.program, rank, multiprocessor);
  return seat ? &seat->block : NULL;
}

// A block that failed an assertion goes on, so that its other threads say so too, unless it may wait for ever.
void meter_attend(Block *block) {
  launch.attended = (Seat *)block;
  if (++launch.attendances % ATTENDANCES_PER_CHECK) return;
  if (!launch.metering->kernel->may_spin) turns_note_effort();
  else if (has_failed()) faults_unwind();
}

void meter_vacate(Block *block) {
  if (has_failed()) faults_unwind();
  end_block((Seat *)block);
}

static void perform(void *argument) {
  Metering *metering = argument;
  if (metering->has_begun) meter->conduct(&metering->metered);
  if (metering->kernel->depends_on_order) run_the_rest(metering);
}

// Seats are handed out in the same order each time, and so hold the same stale bytes in every run.
static void conduct(Metering *metering) {
  launch = (struct Conducted){.metering = metering};
  memcpy(launch.workspace, metering->run->workspace, sizeof launch.workspace);
  seats.free = NULL;
  for (size_t i = seats.count; i--;) free_seat(all_seats[i]);
  void *address;
  crew_time_kernel(metering->stream);
  busy_thread = gettid();
  Ending ending = faults_guard(perform, metering, &launch.attended, &address);
  busy_thread = 0;
  if (ending == ENDED_BY_SIGNAL) interrupt_note_block(launch.attended, UNKNOWN_THREAD);
  if (ending != ENDED_BY_ACCESS) return;
  if (launch.attended) {
    services_report_access(launch.attended, address);
  } else {
    log_message("the simulation of kernel %s failed; please report this", metering->metered.name);
    metering->stream->failure = STATUS_INTERNAL;
  }
}

static void *serve(void *unused) {
  pthread_setname_np(pthread_self(), "heddle-meter");
  faults_adopt_thread();
  for (;;) {
    pthread_mutex_lock(&lock);
    while (!arrival) pthread_cond_wait(&arrived, &lock);
    Metering *metering = arrival;
    arrival = NULL;
    pthread_mutex_unlock(&lock);
    Stream *stream = metering->stream;
    conduct(metering);
    if (has_failed() || launch.started_count == metering->metered.blocks) crew_complete(stream);
    crew_resign(stream);
    idle_pass_on();
  }
  return unused;
}

void conductor_signal(void) {
  pid_t thread = busy_thread;
  if (thread) faults_signal(thread);
}

bool conductor_take_over(Metering *metering) {
  LOCK_UNTIL_RETURN(&lock);
  pthread_t thread;
  started = started || host_start_thread(&thread, NATIVE_STACK_BYTES, serve, NULL);
  if (!started || !(metering->taken = calloc(metering->metered.blocks / 64 + 1, sizeof *metering->taken))) return false;
  arrival = metering;
  pthread_cond_signal(&arrived);
  return true;
}
