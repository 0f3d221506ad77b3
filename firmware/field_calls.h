/* What the header of a user's kernels is built on. Include that header, which defines the FIELD_ sizes and
 * the field_ arrays, and then includes this one. docs/kernels.md describes both. */
#ifndef FIELD_CALLS_H
#define FIELD_CALLS_H

#include "engine.h"

/* A slot that holds 0 or 1. */
typedef struct {
    char slot;
} bit;

/* The slots are the constants, one for field_write and field_read, the workspace, and spilled values. */
#define FIELD_SLOT(type, number) ((type *)(ENGINE_WORKSPACE(char) - ENGINE_CONSTANT_SLOTS + (number)))
#define FIELD_WORKSPACE_SIZE (ENGINE_FIRST_SCRATCH - FIELD_CONSTANTS - 1 - FIELD_SPILLED)
#define FIELD_WORKSPACE(type)                                                                                \
    FIELD_SLOT(type, FIELD_CONSTANTS + sizeof(struct {                                                       \
                         char one;                                                                           \
                         _Static_assert(sizeof(type) <= FIELD_WORKSPACE_SIZE, "too many slots");             \
                     }))

/* Loads the kernels, the modulus and the constants. Every slot of the workspace is then zero. */
static inline void field_open(void) {
    const engine_field field = {.constants = field_pool, .words = FIELD_WORDS, .steps = FIELD_STEPS};
    engine_open_guest(FIELD_ID, &field, field_store, sizeof field_store / sizeof *field_store);
    engine_drain();
    engine_load(FIELD_SLOT(integer, 0), field_pool, FIELD_CONSTANTS, 0);
    engine_drain();
}

/* True if this header's kernels may be called now. If not, the engine has a fault. */
ENGINE_INLINE bool field_is_open(void) {
    return ENGINE_FITS(engine_opened == FIELD_ID) || engine_admit(FIELD_ID);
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

/* The run of a kernel that reads the bit at its index: `run`, or a fault if a slot has no such bit. */
static inline engine_run field_indexed(engine_run run) {
    const unsigned bits = 32 * ENGINE_WORDS < ENGINE_INDICES ? 32 * ENGINE_WORDS : ENGINE_INDICES;
    if (ENGINE_FITS(run.more + 1 == 0 || (run.index < bits && run.more < bits - run.index))) {
        return run;
    }
    engine_refuse("a kernel was run past the last bit of its integer");
    return TIMES(run.queue, 0);
}

/* One of the calls that a kernel with loops makes. */
typedef struct {
    uint32_t kernel;
    uint16_t more, index;
} field_call;

#define FIELD_OWN_INDEX 0xFFFF

/* engine_call for such a kernel. */
static inline engine_ticket field_run(engine_run run, const field_call *calls, unsigned count, uint32_t tag,
                                      const void *a0, const void *a1, const void *a2, const void *a3) {
    const char *slots[] = {a0, a1, a2, a3};
    engine_ticket last = 0;
    if (!ENGINE_FITS(run.more < INT32_MAX && run.strided >> ENGINE_ARGUMENTS == 0)) {
        return engine_split_call(run, calls->kernel, tag, a0, a1, a2, a3); /* which runs nothing */
    }
    for (unsigned done = 0; done <= run.more; done++) {
        for (const field_call *call = calls; call < calls + count; call++) {
            const unsigned index = call->index == FIELD_OWN_INDEX ? run.index + done : call->index;
            const engine_run part = {.queue = run.queue, .more = call->more, .index = index};
            last = engine_call(part, call->kernel, tag, slots[0], slots[1], slots[2], slots[3]);
        }
        for (unsigned i = 0; i < sizeof slots / sizeof *slots; i++) {
            if (slots[i] != NULL && run.strided >> i & 1) {
                slots[i] += run.stride;
            }
        }
    }
    return last;
}

#endif
