// What the checks of the host's code share.
#pragma once
#include "tools/check/host/host.h"
#include "tools/processor.h"

// host.c: the host has touched or freed an address among the device's allocations. Returns whether it was reported.
bool host_explain_touch(const struct HostTrace *trace, uint64_t address, FaultedAccess access);

// errors.c
void host_report_unchecked(void);

// sanitiser.c: takes over the reports of AddressSanitizer, if the program has it.
void host_adopt_sanitiser(void);
