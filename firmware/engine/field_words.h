/* Opening a field, and moving its elements. The header of a user's kernels includes this; docs/kernels.md
 * describes both. */
#ifndef FIELD_WORDS_H
#define FIELD_WORDS_H

#include "field_run.h"

/* A slot that holds 0 or 1. */
typedef struct {
    char slot;
} bit;

/* Loads the kernels, the modulus and the constants. Every slot of the workspace is then zero. */
static inline void field_open(void) {
    engine_load_kernels(field_all->kernels, field_all->kernel_words);
    engine_open(field_all);
    engine_drain();
}

static inline engine_ticket kernel__decode(engine_run run, fp *out0, const integer *in_integer);
static inline engine_ticket kernel__encode(engine_run run, integer *out0, const fp *in_element);

/* Once `queue` has got this far, sets `to` to the FIELD_WORDS `words` modulo p. Words that reach
 * 2^FIELD_INTEGER_BITS are a fault. Returns when every queue is idle. */
static inline void field_write(engine_queue queue, fp *to, const uint32_t *words) {
    integer *const through = FIELD_SLOT(integer, FIELD_CONSTANTS);
    if (!ENGINE_FITS(words[FIELD_WORDS - 1] >> (FIELD_INTEGER_BITS - 1) % 32 <= 1)) {
        engine_refuse("field_write was given more than FIELD_INTEGER_BITS bits");
    } else if (field_is_open()) {
        engine_after(queue, engine_load(through, words, 1, 0));
        kernel__decode(ON(queue), to, through);
        engine_drain();
    }
}

/* The reverse, in [0, p). It waits for `queue` alone. */
static inline void field_read(engine_queue queue, uint32_t *words, const fp *from) {
    integer *const through = FIELD_SLOT(integer, FIELD_CONSTANTS);
    if (field_is_open()) {
        engine_store(words, through, 1, kernel__encode(ON(queue), through, from));
    } else {
        for (size_t i = 0; i < FIELD_WORDS; i++) {
            words[i] = 0;
        }
    }
}

static inline bool field_read_bit(const bit *from, engine_ticket after) {
    uint32_t words[FIELD_WORDS];
    words[0] = 0;
    if (field_is_open()) {
        engine_store(words, (const integer *)from, 1, after);
    }
    return words[0] != 0;
}

#endif
