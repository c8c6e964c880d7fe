// Loads, stores and atomics, once their addresses are the host's.
#pragma once
#include "jit/emit/emit.h"

// Where each lane's access goes.
typedef struct Address {
  // Stepped: each run of `run` lanes has a pointer, and each lane a constant distance from it.
  unsigned run; // 0 if the lanes are scattered.
  Ref leaders[MAX_RUNS];
  int64_t steps[WARP_SIZE];
  bool runs_adjoin; // Together they cover one vector's worth of memory.
  // Scattered: `base` plus `scale` times a vector of signed indices. With no base, those are whole addresses.
  Ref base, indices;
  uint64_t scale;
} Address;

typedef struct Access {
  Type element;
  unsigned size, elements, lanes;
  Memory memory;
  bool indivisible;            // Other workers may be watching, so each lane's elements must move together.
  Ref values[IR_MAX_ELEMENTS]; // A vector for each element.
} Access;

// address.c
Memory memory_of(Emitter *e, IrSpace space);

// For global, shared and parameter memory. `exact` does not rely on the lanes being in one small buffer.
Address address_of(Emitter *e, const IrInst *access, bool exact);
Address local_address(Emitter *e, const IrInst *access, int64_t offset);
Address scattered(Emitter *e, const Address *address);
Ref generic_addresses(Emitter *e, const IrInst *access);

// The pointer for one lane, where the address is a shape of runs and cannot be local.
Ref lane_pointer(Emitter *e, const IrInst *access, unsigned lane);

// For a loop over the lanes of a scattered address whose indices are in `spilled`.
Ref scattered_pointer(Emitter *e, const Address *address, Ref spilled, Ref lane);

// For a scattered address that `is_butterfly`: the same address, once each register is permuted by `*within`.
// That permutation is its own inverse.
Address butterfly_address(Emitter *e, const Address *address, Ref *within);

// The pointer for one of a scattered address's indices.
Ref pointer_for_index(Code *code, const Address *address, Ref index);

// probe.c
// Tests whether the active lanes of a scattered address follow each other `stride` bytes apart, within each row
// of the block. If they do, `stepped` is the same address. Returns NULL if they never can.
Ref test_contiguous(Emitter *e, const Address *address, unsigned stride, Address *stepped);

// Tests whether each active lane of a scattered address is in one of two lines of lanes `stride` bytes apart:
// the first active lane's, or the last's. Gives each line's address and lanes. Returns NULL if they never can be.
Ref test_two_lines(Emitter *e, const Address *address, unsigned stride, Address lines[2], Ref masks[2]);

// Tests whether inactive lanes can be read too, because each run with an active lane lies within one page.
// `safe` is the address with the other runs moved somewhere harmless. Returns NULL if it never can be.
Ref test_within_pages(Emitter *e, const Address *address, unsigned bytes, Address *safe);

// prefetch.c
void prefetch_for(Emitter *e, const IrInst *inst, const Access *access, const Address *address);

// stepped.c. These return false, having emitted nothing, if a gather or a scatter would do better.
bool has_masked_moves(Emitter *e, const Access *access);
bool load_stepped(Emitter *e, Access *access, const Address *address);
bool store_stepped(Emitter *e, const Access *access, const Address *address);

// scattered.c
void gather(Emitter *e, Access *access, const Address *address);
void scatter(Emitter *e, const Access *access, const Address *address);

// Between a vector for each element, and one vector that holds each lane's elements together.
Ref interleave(Emitter *e, const Access *access);
void deinterleave(Emitter *e, Access *access, Ref pointer);
