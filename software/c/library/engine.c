/* The rest of engine.h. Its slots are seen here as what they are, so it leaves that header out. */
#include "element.h"
#include "engine_run.h"

#include <string.h>

/* A kernel's temporaries and the field's own, and the frames that lead to them. */
#define DEEPEST_BYTES (FIELD_TEMPORARIES * sizeof(fp) + FIELD_FRAME_WORDS * sizeof(void *))

__attribute__((noinline)) void engine_drain(void) {
    volatile uint32_t below[DEEPEST_BYTES / sizeof(uint32_t)];
    for (size_t i = 0; i < sizeof below / sizeof *below; i++) {
        below[i] = 0;
    }
}

engine_ticket engine_load(void *to, const uint32_t *from, unsigned count, engine_ticket after) {
    for (unsigned i = 0; i < count; i++) {
        memcpy((fp *)to + i, &from[i * INTEGER_WORDS], sizeof(integer));
    }
    return after;
}

engine_ticket engine_load_elements(void *to, const uint32_t *from, unsigned count, engine_ticket after) {
    for (unsigned i = 0; i < count; i++) {
        fp_from_words((fp *)to + i, &from[i * INTEGER_WORDS]);
    }
    return after;
}

void engine_store(uint32_t *to, const void *from, unsigned count, engine_ticket after) {
    (void)after;
    for (unsigned i = 0; i < count; i++) {
        memcpy(&to[i * INTEGER_WORDS], (const fp *)from + i, sizeof(integer));
    }
}
