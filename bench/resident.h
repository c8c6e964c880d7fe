// The peak of this process's resident memory. getrusage will not do: its figure starts at the parent's size.
#pragma once
#include <cstdio>
#include <cstdlib>

inline long peak_resident_kib() {
  long peak = -1;
  if (FILE *status = fopen("/proc/self/status", "r")) {
    for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, "VmHWM: %ld", &peak);
    fclose(status);
  }
  if (peak >= 0) return peak;
  fprintf(stderr, "/proc/self/status does not give the peak resident memory\n");
  exit(2);
}

// Where Linux does not allow this, a peak is that of the whole run so far.
inline void forget_peak_resident() {
  if (FILE *control = fopen("/proc/self/clear_refs", "w")) {
    fputs("5", control);
    fclose(control);
  }
}
