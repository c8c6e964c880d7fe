// Programs include this from habit.
#pragma once
#include "host_defines.h"
