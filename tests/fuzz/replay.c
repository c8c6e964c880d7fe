// Takes libFuzzer's place in the suite: gives each file that it is named to the target once.
#include <sys/stat.h>

#include "fuzz.h"

// The buffer is no larger than the file, so that the sanitiser sees a read past its end.
static void replay(const char *path) {
  struct stat status;
  FILE *file = fopen(path, "rb");
  FUZZ_REQUIRE(file && fstat(fileno(file), &status) == 0);
  size_t size = status.st_size;
  uint8_t *data = malloc(size ? size : 1);
  FUZZ_REQUIRE(data && fread(data, 1, size, file) == size);
  fclose(file);
  LLVMFuzzerTestOneInput(data, size);
  free(data);
}

int main(int count, char **paths) {
  for (int i = 1; i < count; i++) {
    fprintf(stderr, "%s\n", paths[i]);
    replay(paths[i]);
  }
  printf("replayed %d\n", count - 1);
  return 0;
}
