/* Opening a field, and moving its elements. The header of a user's kernels includes this; docs/kernels.md
 * describes both. */
#ifndef FIELD_WORDS_H
#define FIELD_WORDS_H

#include "field_run.h"

/* A slot that holds 0 or 1. */
typedef struct {
    char slot;
} bit;

/* The number of the open field, if that is one of this header's. */
#define FIELD_OPEN (engine_opened_number % FIELD_COUNT)

static inline bool field_is_open(void) {
    return field_is(FIELD_OPEN);
}

/* Loads the kernels, the first modulus and the constants. Every slot of the workspace is then zero. */
static inline void field_open(void) {
    engine_load_kernels(field_all->kernels, field_all->kernel_words);
    engine_open(field_all);
    engine_drain();
}

/* Opens the field with that number. The workspace keeps its integers and bits. */
static inline void field_switch(unsigned number) {
    if (number < FIELD_COUNT) {
        engine_switch(&field_all[number]);
    } else {
        engine_refuse("field_switch was given a number that names no field");
    }
}

static inline bool field_takes_words(const uint32_t *words) {
    const unsigned top = (FIELD_INTEGER_BITS - 1U) / 32;
    uint32_t above = words[top] >> (FIELD_INTEGER_BITS - 1U) % 32 >> 1;
    for (unsigned i = top + 1; i < FIELD_WORDS; i++) {
        above |= words[i];
    }
    return above == 0;
}

static inline engine_ticket kernel__decode(engine_run run, fp *out0, const integer *in_integer);
static inline engine_ticket kernel__encode(engine_run run, integer *out0, const fp *in_element);

/* Once `queue` has got this far, sets `to` to the FIELD_WORDS `words` modulo p. Words that reach
 * 2^FIELD_INTEGER_BITS are a fault. Returns when every queue is idle. */
static inline void field_write(engine_queue queue, fp *to, const uint32_t *words) {
    integer *const through = FIELD_SLOT(integer, FIELD_CONSTANTS);
    if (!ENGINE_FITS(field_takes_words(words))) {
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
