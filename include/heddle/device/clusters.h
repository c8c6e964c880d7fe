// Thread block clusters, each of which is one block. Include <cuda_runtime.h>, not this.
#pragma once

HEDDLE_DEVICE unsigned __clusterDimIsSpecified() { return 0; }
HEDDLE_DEVICE dim3 __clusterDim() { return dim3(1, 1, 1); }
HEDDLE_DEVICE dim3 __clusterRelativeBlockIdx() { return dim3(0, 0, 0); }
HEDDLE_DEVICE dim3 __clusterGridDimInClusters() { return gridDim; }
HEDDLE_DEVICE dim3 __clusterIdx() { return blockIdx; }
HEDDLE_DEVICE unsigned __clusterRelativeBlockRank() { return 0; }
HEDDLE_DEVICE unsigned __clusterSizeInBlocks() { return 1; }

HEDDLE_DEVICE unsigned __isCtaShared(const void *pointer) { return __nvvm_isspacep_shared(pointer); }
HEDDLE_DEVICE unsigned __isClusterShared(const void *pointer) { return __nvvm_isspacep_shared(pointer); }
HEDDLE_DEVICE unsigned __cluster_query_shared_rank(const void *) { return 0; }
HEDDLE_DEVICE void *__cluster_map_shared_rank(const void *pointer, unsigned rank) {
  if (rank != 0) asm volatile("trap;");
  return const_cast<void *>(pointer);
}

HEDDLE_DEVICE void __cluster_barrier_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
HEDDLE_DEVICE void __cluster_barrier_arrive_relaxed() { asm volatile("barrier.cluster.arrive.relaxed;"); }
HEDDLE_DEVICE void __cluster_barrier_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
HEDDLE_DEVICE void __threadfence_cluster() { asm volatile("fence.sc.cluster;" ::: "memory"); }
