// Finds accesses that the assembler would make as one.
#include <string.h>

#include "base/bits.h"
#include "tools/sim/draft.h"

enum { TRACKED_BITS = 4, WIDEST_BYTES = 1 << TRACKED_BITS, UNSEEN = UINT8_MAX, REACH = 256 };

static LowBits low(uint64_t count, uint64_t bits) {
  count = min_u64(count, TRACKED_BITS);
  return (LowBits){(uint8_t)count, (uint8_t)(bits & low_bits((unsigned)count))};
}

static LowBits sum(LowBits a, LowBits b) { return low(min_u64(a.count, b.count), a.bits + b.bits); }
static unsigned zeros(LowBits a) { return (unsigned)min_u64(a.count, trailing_zeros(a.bits)); }
static LowBits product(LowBits a, LowBits b) {
  return low(min_u64(a.count + zeros(b), b.count + zeros(a)), (uint64_t)a.bits * b.bits);
}

static LowBits either(LowBits a, LowBits b) {
  return a.count == UNSEEN ? b : low(min_u64(min_u64(a.count, b.count), trailing_zeros(a.bits ^ b.bits)), a.bits);
}

static LowBits source_bits(const LowBits *known, ListedSource source) {
  LowBits offset = low(TRACKED_BITS, (uint64_t)source.offset);
  if (source.kind == SOURCE_NUMBER) return offset;
  if (source.kind == SOURCE_REGISTER)
    return known[source.number].count == UNSEEN ? known[source.number] : sum(known[source.number], offset);
  if (!source.object) return low(0, 0);
  bool is_placed = source.object->space == IR_SPACE_SHARED;
  return sum(is_placed ? low(TRACKED_BITS, source.object->offset) : low(trailing_zeros(source.object->alignment), 0),
             offset);
}

static LowBits result_bits(const LowBits *known, const Listed *listed) {
  LowBits in[3] = {0};
  bool is_integer = listed->kind == CLASS_INTEGER || listed->kind == CLASS_MOVE || listed_is(listed, "cvt selp");
  if (!is_integer || listed->writes.count != 1 || listed->sources.count > 3 ||
      listed_has(listed, ".hi .sat .f16 .f32 .f64"))
    return low(0, 0);
  VEC_EACH (source, &listed->sources)
    if ((in[source_index] = source_bits(known, source)).count == UNSEEN) return in[source_index];
  if (listed_is(listed, "mov cvt cvta")) return in[0];
  if (listed_is(listed, "add")) return sum(in[0], in[1]);
  if (listed_is(listed, "sub")) return sum(in[0], low(in[1].count, -(uint64_t)in[1].bits));
  if (listed_is(listed, "mul")) return product(in[0], in[1]);
  if (listed_is(listed, "mad")) return sum(product(in[0], in[1]), in[2]);
  if (listed_is(listed, "selp")) return either(in[0], in[1]);
  if (listed_is(listed, "and")) return low(max_u64(zeros(in[0]), zeros(in[1])), 0);
  if (listed_is(listed, "or")) return low(min_u64(in[0].count, in[1].count), in[0].bits | in[1].bits);
  if (listed_is(listed, "xor")) return low(min_u64(in[0].count, in[1].count), in[0].bits ^ in[1].bits);
  if (!listed_is(listed, "shl") || listed->sources.at[1].kind != SOURCE_NUMBER) return low(0, 0);
  return product(in[0], low(TRACKED_BITS, 1U << min_u64((uint64_t)listed->sources.at[1].offset, TRACKED_BITS)));
}

LowBits *low_bits_of(Arena *arena, const Listing *listing) {
  LowBits *known = NEW_ARRAY(arena, LowBits, listing->register_bits.count);
  memset(known, UNSEEN, listing->register_bits.count * sizeof *known);
  for (bool changed = true; changed;) {
    changed = false;
    VEC_EACH (listed, &listing->instructions) {
      LowBits result = result_bits(known, &listed);
      if (result.count == UNSEEN) continue;
      VEC_EACH (written, &listed.writes) {
        LowBits joined = either(known[written], result);
        changed |= joined.count != known[written].count;
        known[written] = joined;
      }
    }
  }
  return known;
}

static const ListedAccess *access_of(const Listing *listing, const Draft *draft) {
  return &listing->accesses.at[*draft->step.accesses];
}

static bool may_merge(const Listing *listing, const Draft *draft) {
  if (draft->step.kind != STEP_ACCESS || draft->step.access_count != 1) return false;
  const ListedAccess *access = access_of(listing, draft);
  return (access->space == SPACE_SHARED || access->space == SPACE_LOCAL) && !access->bypasses_l1 &&
         (access->bytes == 4 || access->bytes == 8) &&
         listed_is(&listing->instructions.at[access->instruction], "ld st");
}

// An access's address, as an offset from the earliest value that is known to differ from it by a number.
static ListedSource address_of(const Folding *folding, const Draft *draft) {
  ListedSource address = *folding->listing->instructions.at[draft->step.instruction].sources.at;
  const Listed *sum = folding_producer(folding, address);
  if (!sum || !listed_is(sum, "add") || sum->sources.at[1].kind != SOURCE_NUMBER) return address;
  ListedSource base = *sum->sources.at;
  base.offset = (int64_t)((uint64_t)base.offset + (uint64_t)address.offset + (uint64_t)sum->sources.at[1].offset);
  return base.kind == SOURCE_REGISTER && folding->definition[base.number] == NO_INSTRUCTION ? address : base;
}

// Whether accesses like `first` may not be moved across `draft`.
static bool separates(const Folding *folding, const Draft *first, ListedSource address, const Draft *draft) {
  for (unsigned i = 0; address.kind == SOURCE_REGISTER && i < draft->step.write_count; i++)
    if (draft->writes[i] == folding->home[address.number]) return true;
  if (draft->step.kind != STEP_ACCESS) return draft->step.kind != STEP_COMPUTE;
  if (!draft->step.access_count) return false;
  const ListedAccess *own = access_of(folding->listing, first), *other = access_of(folding->listing, draft);
  return draft->step.is_copy ||
         ((other->space == own->space || other->space == SPACE_GENERIC) && other->use != own->use);
}

// Finds the drafts from `first` on that fill the aligned `bytes` around its address. Returns whether they all exist.
static bool find_group(const Drafts *drafts, const Folding *folding, const LowBits *known, Draft *first, uint32_t bytes,
                       Draft **group) {
  const Listing *listing = folding->listing;
  const ListedAccess *access = access_of(listing, first);
  ListedSource address = address_of(folding, first);
  LowBits start = source_bits(known, address);
  if (start.count == UNSEEN || start.count < trailing_zeros(bytes) || start.bits % access->bytes) return false;
  uint32_t missing = bytes / access->bytes;
  memset((void *)group, 0, MOST_MERGED * sizeof *group);
  for (Draft *draft = first; missing && draft < drafts->at + drafts->count && draft - first < REACH; draft++) {
    if (may_merge(listing, draft)) {
      const ListedAccess *other = access_of(listing, draft);
      ListedSource at = address_of(folding, draft);
      uint64_t place = (uint64_t)at.offset - (uint64_t)address.offset + start.bits % bytes;
      if (other->space == access->space && other->use == access->use && other->bytes == access->bytes &&
          at.kind == address.kind && at.number == address.number && place < bytes && place % access->bytes == 0 &&
          !group[place / access->bytes] &&
          listing->instructions.at[other->instruction].guard == listing->instructions.at[access->instruction].guard)
        group[place / access->bytes] = draft, missing--;
    }
    if (separates(folding, first, address, draft)) break;
  }
  return !missing;
}

static void add_names(uint32_t *names, uint8_t *count, const uint32_t *more, unsigned more_count) {
  for (unsigned i = 0; i < more_count && *count < MOST_STEP_REGISTERS; i++) {
    unsigned at = 0;
    while (at < *count && names[at] != more[i]) at++;
    if (at == *count) names[(*count)++] = more[i];
  }
}

// Loads meet at the first, and stores at the last. The others are left with no access.
static void merge_group(Draft **group, uint32_t count, bool stores) {
  Draft *kept = *group;
  for (uint32_t i = 1; i < count; i++)
    if ((group[i] > kept) == stores) kept = group[i];
  Draft merged = *kept;
  merged.step.access_count = (uint8_t)count;
  merged.step.bytes *= count;
  merged.words *= count;
  for (uint32_t i = 0; i < count; i++) {
    merged.step.accesses[i] = *group[i]->step.accesses;
    if (stores) add_names(merged.reads, &merged.step.read_count, group[i]->reads, group[i]->step.read_count);
    add_names(merged.writes, &merged.step.write_count, group[i]->writes, group[i]->step.write_count);
    *group[i] = (Draft){.step.kind = STEP_ACCESS};
  }
  *kept = merged;
}

void drafts_merge(Drafts *drafts, const Folding *folding, const LowBits *known) {
  uint32_t count = 0;
  for (Draft *draft = drafts->at; draft < drafts->at + drafts->count; draft++) {
    Draft *group[MOST_MERGED];
    for (uint32_t bytes = WIDEST_BYTES; may_merge(folding->listing, draft) && bytes > draft->step.bytes; bytes /= 2)
      if (find_group(drafts, folding, known, draft, bytes, group))
        merge_group(group, bytes / draft->step.bytes, access_of(folding->listing, draft)->use == USE_STORE);
    if (draft->step.kind != STEP_ACCESS || draft->step.access_count) drafts->at[count++] = *draft;
  }
  drafts->count = count;
}
