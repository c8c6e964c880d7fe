#include "ir/terms.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

// A sum's parts are products, a product's are opaque operations, and theirs are sums. Users see only sums.
typedef enum Kind { SUM, PRODUCT, OPAQUE } Kind;

typedef struct Part {
  const Term *term;
  uint64_t factor; // In a sum.
} Part;

// All from `kind` on is its key.
struct Term {
  uint32_t id;
  uint32_t newest; // The latest opaque operation in it, which bounds a search for one.
  Kind kind;
  uint32_t count;
  uint64_t tag; // A sum's width.
  Part parts[];
};

// A longer sum or product becomes opaque, so that repeated squaring stays cheap.
enum { MAX_PARTS = 32 };

static Term *draft(Algebra *algebra, Kind kind, uint64_t tag, uint32_t capacity) {
  Term *term = arena_allocate(algebra->arena, 1, sizeof *term + capacity * sizeof(Part));
  term->kind = kind;
  term->tag = tag;
  return term;
}

static int compare_parts(const void *a, const void *b) {
  uint32_t left = ((const Part *)a)->term->id, right = ((const Part *)b)->term->id;
  return (left > right) - (left < right);
}

static void collect_like_parts(Term *sum) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < sum->count;) {
    Part part = sum->parts[i];
    for (i++; i < sum->count && sum->parts[i].term == part.term; i++) part.factor += sum->parts[i].factor;
    part.factor &= low_bits(sum->tag);
    if (part.factor) sum->parts[kept++] = part;
  }
  sum->count = kept;
}

static const Term *share(Algebra *algebra, Term *term) {
  if (term->kind != OPAQUE) qsort(term->parts, term->count, sizeof(Part), compare_parts);
  if (term->kind == SUM) collect_like_parts(term);
  void **slot =
      map_slot(algebra->arena, &algebra->terms, &term->kind, (char *)&term->parts[term->count] - (char *)&term->kind);
  if (*slot) return *slot;
  term->id = algebra->terms.count;
  for (uint32_t i = 0; i < term->count; i++) term->newest = max_u64(term->newest, term->parts[i].term->newest);
  if (term->kind == OPAQUE) term->newest = term->id;
  return *slot = term;
}

static const Term *single(Algebra *algebra, Kind kind, uint64_t tag, Part part) {
  Term *term = draft(algebra, kind, tag, 1);
  term->parts[term->count++] = part;
  return share(algebra, term);
}

const Term *term_number(Algebra *algebra, unsigned bits, uint64_t value) {
  return single(algebra, SUM, bits, (Part){share(algebra, draft(algebra, PRODUCT, 0, 0)), value});
}

const Term *term_opaque(Algebra *algebra, unsigned bits, uint64_t tag, uint32_t count, const Term *const *operands) {
  Term *opaque = draft(algebra, OPAQUE, tag, count);
  for (; opaque->count < count; opaque->count++) opaque->parts[opaque->count].term = operands[opaque->count];
  return single(algebra, SUM, bits, (Part){single(algebra, PRODUCT, 0, (Part){share(algebra, opaque), 0}), 1});
}

static Term *join(Algebra *algebra, const Term *a, const Term *b) {
  Term *both = draft(algebra, a->kind, a->tag, a->count + b->count);
  both->count = a->count + b->count;
  memcpy(both->parts, a->parts, a->count * sizeof(Part));
  memcpy(both->parts + a->count, b->parts, b->count * sizeof(Part));
  return both;
}

const Term *term_add(Algebra *algebra, const Term *a, const Term *b) {
  if (a->count + b->count > MAX_PARTS) return term_opaque(algebra, a->tag, UINT64_MAX, 2, (const Term *[]){a, b});
  return share(algebra, join(algebra, a, b));
}

static uint32_t degree(const Term *sum) {
  uint32_t most = 0;
  for (uint32_t i = 0; i < sum->count; i++) most = max_u64(most, sum->parts[i].term->count);
  return most;
}

const Term *term_multiply(Algebra *algebra, const Term *a, const Term *b) {
  if (a->count * b->count > MAX_PARTS || degree(a) + degree(b) > MAX_PARTS)
    return term_opaque(algebra, a->tag, UINT64_MAX - 1, 2, (const Term *[]){a, b});
  Term *sum = draft(algebra, SUM, a->tag, a->count * b->count);
  for (const Part *left = a->parts; left < a->parts + a->count; left++)
    for (const Part *right = b->parts; right < b->parts + b->count; right++)
      sum->parts[sum->count++] =
          (Part){share(algebra, join(algebra, left->term, right->term)), left->factor * right->factor};
  return share(algebra, sum);
}

const Term *term_offset(Algebra *algebra, const Term *a, int64_t amount) {
  return term_add(algebra, a, term_number(algebra, a->tag, amount));
}

const Term *term_scale(Algebra *algebra, const Term *a, int64_t factor) {
  return term_multiply(algebra, a, term_number(algebra, a->tag, factor));
}

const Term *term_subtract(Algebra *algebra, const Term *a, const Term *b) {
  return term_add(algebra, a, term_scale(algebra, b, -1));
}

const Term *term_resize(Algebra *algebra, const Term *a, unsigned bits) {
  return term_add(algebra, term_number(algebra, bits, 0), a);
}

static const Term *operation_of(const Term *unknown) { return unknown->parts[0].term->parts[0].term; }

const Term *term_coefficient(Algebra *algebra, const Term *a, const Term *unknown) {
  Term *sum = draft(algebra, SUM, a->tag, a->count);
  for (const Part *part = a->parts; part < a->parts + a->count; part++) {
    Term *rest = draft(algebra, PRODUCT, 0, part->term->count);
    bool found = false;
    for (uint32_t i = 0; i < part->term->count; i++) {
      if (!found && part->term->parts[i].term == operation_of(unknown)) found = true;
      else rest->parts[rest->count++] = part->term->parts[i];
    }
    if (found) sum->parts[sum->count++] = (Part){share(algebra, rest), part->factor};
  }
  return share(algebra, sum);
}

// Gives up, with a yes, after `*budget` terms.
static bool may_contain(const Term *term, const Term *opaque, unsigned *budget) {
  if (term->newest < opaque->id) return false;
  if (term == opaque || !*budget) return true;
  --*budget;
  for (uint32_t i = 0; i < term->count; i++)
    if (may_contain(term->parts[i].term, opaque, budget)) return true;
  return false;
}

bool term_mentions(const Term *a, const Term *unknown) {
  return may_contain(a, operation_of(unknown), &(unsigned){1000});
}

bool term_is_number(const Term *a, uint64_t *value) {
  *value = a->count ? a->parts[0].factor : 0;
  return !degree(a);
}

bool term_precedes(const Term *a, const Term *b) { return a->id < b->id; }
