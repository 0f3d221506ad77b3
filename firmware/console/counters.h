/* The engine's counters, as the console's `profile` prints them. */
#ifndef CONSOLE_COUNTERS_H
#define CONSOLE_COUNTERS_H

#include "engine.h"

/* The lines STEP_transfers and STEP_tagN, for all that has happened since `start` was read. */
void print_counters(const char *step, const engine_profile *start);

#endif
