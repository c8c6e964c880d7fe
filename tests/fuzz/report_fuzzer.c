// A saved report, compared with itself and with a plain one as `heddle profile diff` would.
// LINKS: heddle-report
// OPTIONS: -max_len=2048
#include <string.h>

#include "report/diff.h"
#include "report/saved.h"
#include "scratch.h"

static const char plain[] = "{\"format\":1,\"tool\":\"sim\",\"kernels\":[{\"kernel\":\"k\",\"launches\":1,"
                            "\"duration_ns\":5,\"counters\":{\"warp_instructions\":7}}]}";

static size_t compare(const json_t *before, const json_t *after) {
  static FILE *nowhere;
  if (!nowhere) nowhere = fopen("/dev/null", "we");
  json_t *limits = json_object();
  Error error;
  FUZZ_REQUIRE(nowhere && diff_read_limits("0", before, after, limits, &error));
  size_t excesses = diff_print(before, after, limits, nowhere);
  json_decref(limits);
  return excesses;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  json_t *report = report_load(scratch_file("report.json", data, size).text, &error);
  if (!report) {
    fuzz_check_refusal(&error);
    return 0;
  }
  json_t *other = json_loads(plain, 0, NULL);
  FUZZ_REQUIRE(compare(report, report) == 0);
  compare(report, other);
  compare(other, report);
  json_decref(other);
  json_decref(report);
  return 0;
}
