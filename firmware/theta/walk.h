/* A walk of 4-isogenies on a curve. Its calls depend on `walk_strategy` alone. */
#ifndef WALK_H
#define WALK_H

#include "queues.h"

enum { WALK_RING = 4 }; /* isogenies whose images may be under way */

typedef struct {
    point stack[WALK_DEPTH];
    curve curve;
    isogeny ring[WALK_RING];
} walk_slots;

/* Takes the generator at the bottom of the stack to its image of order 4, and gives that image's ticket.
 * `check` may be NULL, or sees the first step's kernel. */
static inline engine_ticket walk_by_fours(walk_slots *s, unsigned steps, void (*check)(const point *)) {
    const uint8_t *descent = (const uint8_t *)walk_strategy;
    engine_ticket used[WALK_RING] = {0}, done = 0;
    for (unsigned step = 0, top = 0; step < steps; step++, descent++) {
        const bool descends = *descent != 0;
        for (; *descent != 0; descent++, top++) {
            point *const next = &s->stack[top + 1];
            kernel_double(ON(URGENT), next, next - 1, &s->curve);
            kernel_double(TIMES(URGENT, 2 * *descent - 1), next, next, &s->curve);
        }
        if (step == 0 && check != NULL) {
            check(&s->stack[top]);
        }
        isogeny *const map = &s->ring[step % WALK_RING];
        engine_after(URGENT, used[step % WALK_RING]);
        engine_after(URGENT + 1, kernel_isogeny4(ON(URGENT), map, &s->curve, &s->stack[top--]));
        if (!descends) {
            engine_after(URGENT, used[(step - 1) % WALK_RING]);
        }
        done = kernel_evaluate4(ON(URGENT), &s->stack[top], &s->stack[top], map);
        used[step % WALK_RING] =
            top ? kernel_evaluate4(EACH(URGENT + 1, top, point), s->stack, s->stack, map) : 0;
    }
    return done;
}

#endif
