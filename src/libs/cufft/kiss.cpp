#include "kiss.h"
#include <kissfft/kissfft.hh>
#include <memory>

using Complex = std::complex<double>;

struct Kiss : kissfft<double> {
  using kissfft::kissfft;
};

// KISS FFT makes its scratch space in its first transform, which must not be one that cannot say that it failed.
Kiss *kiss_create(size_t length, void *scratch) try {
  auto kiss = std::make_unique<Kiss>(length, false);
  size_t rest = length;
  for (size_t factor : {2, 3, 5})
    while (rest % factor == 0) rest /= factor;
  if (rest > 1) kiss_transform(kiss.get(), scratch, static_cast<Complex *>(scratch) + length);
  return kiss.release();
} catch (const std::exception &) {
  return nullptr;
}

void kiss_destroy(Kiss *kiss) { delete kiss; }

void kiss_transform(const Kiss *kiss, const void *input, void *output) {
  kiss->transform(static_cast<const Complex *>(input), static_cast<Complex *>(output));
}
