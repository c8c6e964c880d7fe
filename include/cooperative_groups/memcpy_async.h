// Copies by a whole group. Each thread has done its share when it returns, so waiting is only the group's barrier.
#pragma once
#ifdef __CUDA__
#include <cooperative_groups.h>
#include <cuda_pipeline_primitives.h>

namespace cooperative_groups {
namespace __heddle {
// Neighbouring threads take neighbouring units, so a warp's share is one vector.
template <class Unit, class Group>
__HEDDLE_GROUP void copy_units(const Group &group, void *destination, const void *source, size_t bytes) {
  typedef Unit __attribute__((may_alias)) Raw;
#pragma nounroll
  for (size_t i = group.thread_rank(); i < bytes / sizeof(Unit); i += group.size())
    ((Raw *)destination)[i] = ((const Raw *)source)[i];
}
} // namespace __heddle

namespace __v1 {

// The shape is a count of bytes, or a cuda::aligned_size_t.
template <class Group, class Element, class Shape>
__HEDDLE_GROUP void memcpy_async(const Group &group, Element *destination, const Element *source, const Shape &shape) {
  size_t bytes = shape;
  if (((size_t)destination | (size_t)source | bytes) % sizeof(unsigned) == 0)
    __heddle::copy_units<unsigned>(group, destination, source, bytes);
  else __heddle::copy_units<unsigned char>(group, destination, source, bytes);
}

// The layouts count elements, and the smaller is copied.
template <class Group, class Element, class DestinationLayout, class SourceLayout>
__HEDDLE_GROUP void memcpy_async(const Group &group, Element *destination, const DestinationLayout &destination_layout,
                                 const Element *source, const SourceLayout &source_layout) {
  size_t room = destination_layout, length = source_layout;
  __v1::memcpy_async(group, destination, source, (room < length ? room : length) * sizeof(Element));
}

template <unsigned Stages, class Group> __HEDDLE_GROUP void wait_prior(const Group &group) {
  __pipeline_wait_prior(Stages);
  group.sync();
}
template <class Group> __HEDDLE_GROUP void wait(const Group &group) { __v1::wait_prior<0>(group); }

} // namespace __v1
} // namespace cooperative_groups
#endif
