// The thread on which a meter conducts launches, and the seats for its blocks. It also runs the other blocks of a
// kernel whose results depend on their order: one after another, and all on one engine, so that the data which later
// kernels meet is the same in every run.
#pragma once
#include "device/metering.h"

// Takes the lead of the launch's stream, and gives it up when the launch is complete or the workers may do the rest.
// Returns false, having done nothing, if memory runs out.
bool conductor_take_over(Metering *metering);

// `faults_signal` for its thread, if that is at work.
void conductor_signal(void);
