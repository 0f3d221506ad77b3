/* The console's `profile` on the engine: `bench`, and the counters around each step. */
#include "profile.h"

#include "console/counters.h"
#include "console/print.h"
#include "selftest.h"

typedef struct {
    observer observer;
    engine_profile start;
} profiler;

static void before(observer *self) {
    engine_read_profile(&((profiler *)self)->start);
}

static void after(observer *self, const char *step, uint64_t cycles) {
    print_count(step, cycles);
    print_counters(step, &((profiler *)self)->start);
}

bool run_profile(void) {
    profiler watching = {.observer = {before, after}};
    return run_observed(&watching.observer);
}
