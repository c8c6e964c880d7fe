// Making generators, and setting their options.
#include "generator.h"
#include "sobol.h"
#include <heddle/library_work.h>
#include <stdatomic.h>

static const Kind kinds[] = {
    {CURAND_RNG_PSEUDO_XORWOW, "XORWOW", &xorwow, 32, false},
    {CURAND_RNG_PSEUDO_MRG32K3A, "MRG32k3a", &mrg32k3a, 32, false},
    {CURAND_RNG_PSEUDO_PHILOX4_32_10, "Philox", &philox, 32, false},
    {CURAND_RNG_PSEUDO_MTGP32, "MTGP32", &twister, 32, false},
    {CURAND_RNG_PSEUDO_MT19937, "MT19937", &twister, 32, false},
    {CURAND_RNG_QUASI_SOBOL32, "Sobol", NULL, 32, false},
    {CURAND_RNG_QUASI_SOBOL64, "Sobol", NULL, 64, false},
    {CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, "scrambled Sobol", NULL, 32, true},
    {CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, "scrambled Sobol", NULL, 64, true},
};
enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

static curandStatus_t create(curandGenerator_t *result, curandRngType_t type, bool on_host) {
  if (!result) return CURAND_STATUS_INITIALIZATION_FAILED;
  if (type == CURAND_RNG_PSEUDO_DEFAULT) type = CURAND_RNG_PSEUDO_XORWOW;
  if (type == CURAND_RNG_QUASI_DEFAULT) type = CURAND_RNG_QUASI_SOBOL32;
  for (const Kind *kind = kinds; kind < kinds + KIND_COUNT; kind++) {
    if (kind->type != type) continue;
    Generator *made = object_create(HANDLE_GENERATOR);
    *result = made ? handle_of(made) : NULL;
    if (!made) return CURAND_STATUS_ALLOCATION_FAILED;
    curandOrdering_t ordering = kind->algorithm ? CURAND_ORDERING_PSEUDO_DEFAULT : CURAND_ORDERING_QUASI_DEFAULT;
    *made = (Generator){.kind = kind, .on_host = on_host, .options = {.ordering = ordering, .dimensions = 1}};
    return CURAND_STATUS_SUCCESS;
  }
  return CURAND_STATUS_TYPE_ERROR;
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  Generator *found = generator_find(generator);
  Sequence *sequence = found ? found->sequence : NULL;
  if (!object_destroy(HANDLE_GENERATOR, found)) return CURAND_STATUS_NOT_INITIALIZED;
  sequence_release(sequence);
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  Generator *found = generator_find(generator);
  if (!found) return CURAND_STATUS_NOT_INITIALIZED;
  found->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

// As in NVIDIA's, the next sequence is entered at the offset that this one reached, to which Philox adds only turns.
static curandStatus_t restart(Generator *generator) {
  uint64_t *offset = &generator->options.offset;
  if (generator->kind->algorithm == &philox) *offset += (*offset % 4 + generator->taken) / 4;
  else if (generator->kind->algorithm != &twister) *offset += generator->taken;
  generator->taken = 0;
  sequence_release(generator->sequence);
  generator->sequence = NULL;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  Generator *found = generator_find(generator);
  if (!found) return CURAND_STATUS_NOT_INITIALIZED;
  if (!found->kind->algorithm) return CURAND_STATUS_TYPE_ERROR;
  if (seed == found->options.seed && found->kind->algorithm != &twister) return CURAND_STATUS_SUCCESS;
  found->options.seed = seed;
  return restart(found);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  Generator *found = generator_find(generator);
  if (!found) return CURAND_STATUS_NOT_INITIALIZED;
  if (found->kind->algorithm == &twister) return CURAND_STATUS_TYPE_ERROR;
  found->options.offset = offset, found->taken = 0;
  return restart(found);
}

static bool has_ordering(const Generator *generator, curandOrdering_t ordering) {
  const Kind *kind = generator->kind;
  if (!kind->algorithm) return ordering == CURAND_ORDERING_QUASI_DEFAULT;
  switch (ordering) {
  case CURAND_ORDERING_PSEUDO_DEFAULT:
  case CURAND_ORDERING_PSEUDO_LEGACY: return true;
  case CURAND_ORDERING_PSEUDO_BEST: return kind->type != CURAND_RNG_PSEUDO_MT19937 || !generator->on_host;
  case CURAND_ORDERING_PSEUDO_DYNAMIC: return kind->type != CURAND_RNG_PSEUDO_MT19937 && !generator->on_host;
  case CURAND_ORDERING_PSEUDO_SEEDED: return kind->algorithm == &xorwow;
  default: return false;
  }
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  Generator *found = generator_find(generator);
  if (!found) return CURAND_STATUS_NOT_INITIALIZED;
  if (!has_ordering(found, ordering)) return CURAND_STATUS_OUT_OF_RANGE;
  if (ordering == found->options.ordering) return CURAND_STATUS_SUCCESS;
  found->options.ordering = ordering;
  return restart(found);
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
  Generator *found = generator_find(generator);
  if (!found) return CURAND_STATUS_NOT_INITIALIZED;
  if (found->kind->algorithm) return CURAND_STATUS_TYPE_ERROR;
  if (dimensions < 1 || dimensions > SOBOL_DIMENSIONS) return CURAND_STATUS_OUT_OF_RANGE;
  found->options.dimensions = dimensions;
  return restart(found);
}

static void warn_of_other_numbers(const Generator *generator) {
  static atomic_bool warned[KIND_COUNT];
  const Kind *kind = generator->kind;
  bool seeded = generator->options.ordering == CURAND_ORDERING_PSEUDO_SEEDED;
  bool whole = kind->algorithm == &twister || kind->scrambled || seeded;
  if (!whole && generator->options.dimensions <= SOBOL_PUBLISHED) return;
  if (atomic_exchange(&warned[kind - kinds], true)) return;
  heddleExplain(
      "cuRAND's %s generator gives other numbers here than on a GPU%s, from the same distribution. For a GPU's "
      "numbers, use XORWOW, MRG32k3a, Philox, or plain Sobol in up to %d dimensions",
      kind->name,
      seeded  ? " in the seeded ordering"
      : whole ? ""
              : " in its later dimensions",
      SOBOL_PUBLISHED);
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  Generator *found = generator_find(generator);
  if (!found) return CURAND_STATUS_NOT_INITIALIZED;
  restart(found);
  warn_of_other_numbers(found);
  found->sequence = sequence_create(found->kind, &found->options);
  return found->sequence ? CURAND_STATUS_SUCCESS : CURAND_STATUS_ALLOCATION_FAILED;
}

curandStatus_t curandGetVersion(int *version) {
  if (!version) return CURAND_STATUS_OUT_OF_RANGE;
  *version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType type, int *value) {
  static const int parts[] = {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
  if (!value || type > PATCH_LEVEL) return CURAND_STATUS_OUT_OF_RANGE;
  *value = parts[type];
  return CURAND_STATUS_SUCCESS;
}
