/* A library's calls share its slots, so they take turns. Each wipes the stack that it has used. */
#ifndef TURN_H
#define TURN_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "stack_bytes.h" /* generated */

static atomic_flag turn = ATOMIC_FLAG_INIT;

static void take_turn(void) {
    while (atomic_flag_test_and_set_explicit(&turn, memory_order_acquire)) {
    }
}

/* Gives NIST's status for a cause, or NULL. */
__attribute__((noinline)) static int end_turn(const char *failed) {
    volatile uint32_t below[STACK_BYTES / sizeof(uint32_t)];
    for (size_t i = 0; i < sizeof below / sizeof *below; i++) {
        below[i] = 0;
    }
    atomic_flag_clear_explicit(&turn, memory_order_release);
    return failed != NULL ? -1 : 0;
}

#endif
