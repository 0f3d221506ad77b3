/* The console's `profile` without an engine: `bench`, and the bytes of stack that each step used. */
#include "build.h" /* generated: STACK_WORDS */
#include "console/print.h"
#include "profile.h"
#include "selftest.h"

static const uintptr_t PAINT = (uintptr_t)0xC5ACCE55C5ACCE55;

/* Room for the frame of `before`, and for x86's red zone. */
enum { OWN_WORDS = 32 };

/* Both are called from the frame that calls the step, so their frame address is the step's first sp. */
static void before(observer *self) {
    (void)self;
    volatile uintptr_t *top = __builtin_dwarf_cfa();
    for (volatile uintptr_t *word = top - STACK_WORDS; word < top - OWN_WORDS; word++)
        *word = PAINT;
}

static void after(observer *self, const char *step, uint64_t cycles) {
    (void)self;
    const volatile uintptr_t *top = __builtin_dwarf_cfa(), *deepest = top - STACK_WORDS;
    while (*deepest == PAINT)
        deepest++;
    print_count(step, cycles);
    print("%s_stack = %u\n", step, (unsigned)((size_t)(top - deepest) * sizeof *top));
}

bool run_profile(void) {
    observer watching = {before, after};
    return run_observed(&watching);
}
