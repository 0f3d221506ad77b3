/* firmware/engine/engine.h for a library that threads may share. It has no state: slots are the caller's own
 * memory. Every call has ended when it returns, so queues and tickets mean nothing. Nothing is checked. */
#ifndef ENGINE_H
#define ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine_run.h"
#include "field_sizes.h" /* generated */
#include "sponge_state.h"

#define ENGINE_MAX_QUEUES 4
#define ENGINE_OVERLAPS 0
#define ENGINE_MEMORY(type) type
#define ENGINE_IN_TURN union
#define FIELD_WORKSPACE_IN(type, memory) (memory)
#define field_is_open() true
#define field_indexed(run) (run)

/* Whatever it holds, a slot is as large as an element. Only the functions below look inside. */
typedef struct {
    limb room[FIELD_LIMBS];
} fp;

typedef struct {
    limb room[FIELD_LIMBS];
} integer;

typedef struct {
    uint8_t words;
} engine_field;

static inline void engine_open(const engine_field *field) {
    (void)field;
}

static inline const char *engine_close(void) {
    return NULL;
}

static inline void engine_after(engine_queue queue, engine_ticket ticket) {
    (void)queue;
    (void)ticket;
}

/* Wipes the stack below the caller, as deep as kernels and hashes reach. */
void engine_drain(void);

engine_ticket engine_load(void *to, const uint32_t *from, unsigned count, engine_ticket after);
engine_ticket engine_load_elements(void *to, const uint32_t *from, unsigned count, engine_ticket after);
void engine_store(uint32_t *to, const void *from, unsigned count, engine_ticket after);

static inline void *engine_moved(engine_run run, const void *slots, unsigned argument, unsigned repetition) {
    return run.strided >> argument & 1 ? (char *)slots + (size_t)run.stride * repetition : (void *)slots;
}

__attribute__((always_inline)) static inline engine_ticket
engine_call(engine_run run, void (*kernel)(void *, void *, void *, void *, unsigned), uint32_t tag,
            const void *a0, const void *a1, const void *a2, const void *a3) {
    (void)tag;
    for (unsigned i = 0; i <= run.more; i++) {
        kernel(engine_moved(run, a0, 0, i), engine_moved(run, a1, 1, i), engine_moved(run, a2, 2, i),
               engine_moved(run, a3, 3, i), run.index + i);
    }
    return 0;
}

#endif
