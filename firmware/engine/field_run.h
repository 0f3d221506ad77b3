/* How the functions in a header of kernels reach the engine. That header defines the FIELD_ sizes, and then
 * includes this one. */
#ifndef FIELD_RUN_H
#define FIELD_RUN_H

#include "engine.h"

/* The slots are the constants, perhaps one for field_write and field_read, the workspace, and spilled values.
 */
#define FIELD_SLOT ENGINE_SLOT
#define FIELD_WORKSPACE_SIZE (ENGINE_FIRST_SCRATCH - FIELD_FIRST_FREE - FIELD_SPILLED)
/* The array's length is in the compiler's error, where soc/image.py finds it. */
#define FIELD_EXCESS(type) (sizeof(type) > FIELD_WORKSPACE_SIZE ? sizeof(type) - FIELD_WORKSPACE_SIZE : 0)
typedef struct too_many_slots too_many_slots;
#ifdef __cplusplus
#define FIELD_REQUIRE_ROOM(type) (sizeof(char[FIELD_EXCESS(type) ? -1 : 1]) - 1)
#else
#define FIELD_REQUIRE_ROOM(type)                                                                             \
    _Generic((too_many_slots * (*)[FIELD_EXCESS(type) + 1])0, too_many_slots * (*)[1] : 0)
#endif
#define FIELD_WORKSPACE(type) FIELD_SLOT(type, FIELD_FIRST_FREE + FIELD_REQUIRE_ROOM(type))

/* The same, for code that has an ENGINE_MEMORY. */
#define FIELD_WORKSPACE_IN(type, memory) ((void)(memory), FIELD_WORKSPACE(type))

/* A kernel with loops has its calls for each field. */
#define FIELD_NUMBER (FIELD_COUNT > 1 ? engine_opened_number : 0)

/* Each Prime of a header has an id of its own. Fields that share their kernels have the first. */
#define FIELD_ID_OF(prime) (FIELD_ID + 2 * (prime))

/* True if that Prime's kernels may be called now. If not, the engine has a fault. */
ENGINE_INLINE bool field_is(unsigned prime) {
    return ENGINE_FITS(engine_opened == FIELD_ID_OF(prime)) || engine_admit(FIELD_ID_OF(prime));
}

/* The run of a kernel that reads the bit at its index: `run`, or a fault if a slot has no such bit. */
static inline engine_run field_indexed(engine_run run) {
    const unsigned bits = FIELD_INDEX_BITS;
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
#define FIELD_ARGUMENTS(a0, a1, a2, a3)                                                                      \
    (const char *)(a0), (const char *)(a1), (const char *)(a2), (const char *)(a3)

/* engine_call for such a kernel. */
static inline engine_ticket field_run(engine_run run, const field_call *calls, unsigned count, uint32_t tag,
                                      const void *a0, const void *a1, const void *a2, const void *a3) {
    const char *slots[] = {FIELD_ARGUMENTS(a0, a1, a2, a3)};
    engine_ticket last = 0;
    if (!ENGINE_FITS(run.more < INT32_MAX && run.strided >> ENGINE_ARGUMENTS == 0)) {
        return engine_split_call(run, calls->kernel, tag, a0, a1, a2, a3); /* which runs nothing */
    }
    for (unsigned done = 0; done <= run.more; done++) {
        for (const field_call *call = calls; call < calls + count; call++) {
            const unsigned index = call->index == FIELD_OWN_INDEX ? run.index + done : call->index;
            const engine_run part = ENGINE_RUN(run.queue, call->more, index, 0, 0);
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
