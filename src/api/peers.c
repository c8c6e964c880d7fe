// What a device can do to the memory of another, or of the host. All memory is the host's, so every link is as good.
#include "api/devices.h"

cudaError_t cudaDeviceCanAccessPeer(int *can, int ordinal, int peer) {
  TRY(api_check_device(ordinal));
  TRY(api_check_device(peer));
  return api_answer(can, ordinal != peer);
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int ordinal, int peer) {
  int can = 0;
  TRY(cudaDeviceCanAccessPeer(&can, ordinal, peer));
  REQUIRE(can, cudaErrorInvalidDevice);
  switch (attribute) {
  case cudaDevP2PAttrAccessSupported:
  case cudaDevP2PAttrNativeAtomicSupported:
  case cudaDevP2PAttrCudaArrayAccessSupported: return api_answer(value, 1);
  case cudaDevP2PAttrPerformanceRank:
  case cudaDevP2PAttrOnlyPartialNativeAtomicSupported: return api_answer(value, 0);
  }
  return api_record(cudaErrorInvalidValue);
}

cudaError_t api_set_peer_access(Context *peer, bool allowed) {
  CHECK(context_enter());
  Status status = context_set_peer(context_current(), peer, allowed);
  REQUIRE(status != STATUS_ILLEGAL_STATE, allowed ? cudaErrorPeerAccessAlreadyEnabled : cudaErrorPeerAccessNotEnabled);
  return api_finish(status);
}

static cudaError_t set_peer_access(int ordinal, bool allowed) {
  Context *peer;
  TRY(api_primary_context(ordinal, &peer));
  CHECK(context_choose());
  REQUIRE(peer->ordinal != context_current()->ordinal, cudaErrorInvalidDevice);
  return api_set_peer_access(peer, allowed);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  REQUIRE_VALID(!flags);
  return set_peer_access(peer, true);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) { return set_peer_access(peer, false); }

// The forms that PTX has of each. It has no minimum or maximum of 32-bit or 64-bit floats.
static unsigned atomic_capabilities(enum cudaAtomicOperation operation) {
  const unsigned words = cudaAtomicCapabilityScalar32 | cudaAtomicCapabilityScalar64,
                 integers = cudaAtomicCapabilitySigned | cudaAtomicCapabilityUnsigned | words;
  switch (operation) {
  case cudaAtomicOperationIntegerIncrement:
  case cudaAtomicOperationIntegerDecrement:
    return cudaAtomicCapabilityUnsigned | cudaAtomicCapabilityScalar32 | cudaAtomicCapabilityReduction;
  case cudaAtomicOperationExchange:
  case cudaAtomicOperationCAS: return integers | cudaAtomicCapabilityScalar128;
  case cudaAtomicOperationFloatAdd: return words | cudaAtomicCapabilityVector32x4 | cudaAtomicCapabilityReduction;
  case cudaAtomicOperationFloatMin:
  case cudaAtomicOperationFloatMax: return 0;
  default: return integers | cudaAtomicCapabilityReduction;
  }
}

cudaError_t cudaDeviceGetHostAtomicCapabilities(unsigned *capabilities, const enum cudaAtomicOperation *operations,
                                                unsigned count, int ordinal) {
  TRY(api_check_device(ordinal));
  REQUIRE_VALID(capabilities && operations && count);
  for (unsigned i = 0; i < count; i++) REQUIRE_VALID(operations[i] <= cudaAtomicOperationFloatMax);
  for (unsigned i = 0; i < count; i++) capabilities[i] = atomic_capabilities(operations[i]);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAtomicCapabilities(unsigned *capabilities, const enum cudaAtomicOperation *operations,
                                               unsigned count, int ordinal, int peer) {
  TRY(api_check_device(peer));
  REQUIRE(ordinal != peer, cudaErrorInvalidDevice);
  return cudaDeviceGetHostAtomicCapabilities(capabilities, operations, count, ordinal);
}
