/* How a kernel runs whose values outgrow the scratch slots. Its header includes this. */
#ifndef FIELD_SPILL_H
#define FIELD_SPILL_H

#include "field_run.h"

/* `arguments` chooses four from the kernel's own four and the pages of spilled slots, which follow them. */
typedef struct {
    field_call call;
    uint8_t arguments[ENGINE_ARGUMENTS];
} field_spilling_call;

static inline engine_ticket field_run_spilling(engine_run run, const field_spilling_call *calls,
                                               unsigned count, uint32_t tag, const void *a0, const void *a1,
                                               const void *a2, const void *a3) {
    const char *slots[] = {FIELD_ARGUMENTS(a0, a1, a2, a3), FIELD_PAGES};
    engine_ticket last = 0;
    if (run.more >= INT32_MAX || run.strided >> ENGINE_ARGUMENTS != 0) {
        return engine_split_call(run, calls->call.kernel, tag, a0, a1, a2, a3); /* which runs nothing */
    }
    engine_begin_spill(run.queue);
    for (unsigned done = 0; done <= run.more; done++) {
        const engine_run once = ENGINE_RUN(run.queue, 0, run.index + done, 0, 0);
        for (const field_spilling_call *next = calls; next < calls + count; next++) {
            const uint8_t *at = next->arguments;
            last =
                field_run(once, &next->call, 1, tag, slots[at[0]], slots[at[1]], slots[at[2]], slots[at[3]]);
        }
        for (unsigned i = 0; i < ENGINE_ARGUMENTS; i++) {
            if (slots[i] != NULL && run.strided >> i & 1) {
                slots[i] += run.stride;
            }
        }
    }
    engine_end_spill(run.queue);
    return last;
}

#endif
