#include "chain.h"

#include <string.h>

void descend(engine_queue queue, unsigned on, const point *const from[GENERATORS], const uint8_t *strategy) {
    workspace *const s = SLOTS;
    for (unsigned g = 0; g < GENERATORS; g++) {
        kernel_lift(ON(queue), &s->on_curves[0][on].first + g, &s->twists[on][g], from[g], &s->curves[on]);
    }
    for (unsigned level = 0; strategy[level] != 0; level++) {
        jacobians *const next = &s->on_curves[level + 1][on];
        kernel_double_jacobian(ON(queue), next, &s->on_curves[level][on]);
        if (strategy[level] > 1) {
            kernel_double_jacobian(TIMES(queue, strategy[level] - 1), next, next);
        }
    }
}

/* Makes each of the urgent queues wait for the other's ticket. */
static inline void meet(const engine_ticket tickets[GENERATORS]) {
    engine_after(URGENT, tickets[1]);
    engine_after(URGENT + 1, tickets[0]);
}

/* Gives the gluing's ticket, or 0 if the generators' orders are wrong. */
static engine_ticket find_gluing(unsigned levels) {
    workspace *const s = SLOTS;
    neighbours(*const k)[GENERATORS] = s->glue.around; /* for now, `plus` is the x of a point of order 8 */
    engine_ticket done[GENERATORS];

    for (unsigned i = 0; i < CURVES; i++) {
        for (unsigned g = 0; g < GENERATORS; g++) {
            kernel_glue_x(ON(URGENT + i), &k[i][g].plus, &s->on_curves[levels][i].first + g,
                          &s->twists[i][g]);
        }
        done[i] = kernel_glue_involutions(ON(URGENT + i), &s->glue.involutions[i], &k[i][0].plus,
                                          &k[i][1].plus, &s->curves[i]);
    }
    meet(done);
    kernel_glue_coordinates(ON(URGENT), &s->glue.rows, &s->glue.involutions[0], &s->glue.involutions[1]);
    for (unsigned i = 0; i < CURVES; i++) {
        if (!field_read_bit(&s->glue.involutions[i].independent, done[i])) {
            return 0;
        }
    }
    theta *const above = s->glue.spare;
    for (unsigned g = 0; g < GENERATORS; g++) {
        kernel_glue_theta(ON(URGENT), &above[g], &k[0][g].plus, &k[1][g].plus, &s->glue.rows);
    }
    return kernel_glue_isogeny(ON(URGENT), &s->glue.dual, &s->glue.gluing, &above[0], &above[1]);
}

static void glue_stack(engine_ticket glued, unsigned levels) {
    workspace *const s = SLOTS;
    neighbours(*const around)[GENERATORS] = s->glue.around;
    engine_after(URGENT + 1, glued);
    for (unsigned level = 0; level < levels; level++) {
        engine_ticket read[GENERATORS];
        for (unsigned g = 0; g < GENERATORS; g++) {
            for (unsigned i = 0; i < CURVES; i++) {
                read[g] =
                    kernel_glue_neighbours(ON(URGENT + g), &around[i][g], &s->on_curves[level][i].first + g,
                                           &s->on_curves[levels][i].first + g, &s->twists[i][g]);
            }
            kernel_glue_theta(ON(URGENT + g), &s->glue.spare[g], &around[0][g].plus, &around[1][g].plus,
                              &s->glue.rows);
        }
        meet(read); /* before the images take those slots */
        for (unsigned g = 0; g < GENERATORS; g++) {
            theta *const image = &s->stack[level].first + g;
            kernel_glue_theta(ON(URGENT + g), image, &around[0][g].minus, &around[1][g].minus, &s->glue.rows);
            kernel_glue_image(ON(URGENT + g), image, &s->glue.spare[g], image, &s->glue.gluing.first + g);
        }
    }
}

enum { SURFACE = URGENT + 1, MIDDLE = BACKGROUND, BOTTOM };

#if CHAIN_CARRIES
static void carry_in(unsigned count) {
    workspace *const s = SLOTS;
    engine_drain();
    for (unsigned i = 0; i < count; i++) {
        kernel_lone_theta(ON(URGENT), s->glue.spare, &s->carried[i].from, &s->glue.rows);
        kernel_lone_image(ON(URGENT), &s->carried[i].image, s->glue.spare, &s->glue.dual);
    }
    engine_drain();
}

static engine_ticket carry(unsigned count, const scaling *map) {
    return kernel_carry(EACH(BOTTOM, count, theta), &SLOTS->carried->image, &SLOTS->carried->image, map);
}

/* The last step's two points need not agree. */
static void carry_out(unsigned count) {
    workspace *const s = SLOTS;
    engine_drain();
    kernel_step_isogeny(ON(URGENT), s->chain.ring, &s->chain.splits, s->stack, &s->holds);
    kernel_carry_out(EACH(URGENT, count, theta), &s->carried->image, &s->carried->image, s->chain.ring);
}
#else
#define carry_in(count) (void)0
#define carry(count, map) 0
#define carry_out(count) (void)0
#endif

/* The lowest queue with work has nobody to fill its gaps. So the last one gets little, and may lag: the
 * images of the stack's bottom, and of the carried points. `holds` is cleared if a step is unsound. */
static void take_steps(const uint8_t *strategy, unsigned levels, unsigned carried) {
    workspace *const s = SLOTS;
    generators *const stack = s->stack;
    const uint8_t *descent = strategy + levels + 1;
    engine_ticket middle[CHAIN_RING] = {0}, bottom[CHAIN_RING] = {0}, done = 0;
    engine_ticket ready = kernel_step_surface(ON(SURFACE), &s->chain.surface, &s->chain.dual);

    for (unsigned step = 0, top = levels - 1;; step++) {
        const unsigned now = step % CHAIN_RING, before = (step - 1) % CHAIN_RING;
        const bool descends = *descent != 0;
        if (descends) {
            engine_after(URGENT, ready);
        }
        for (unsigned count; (count = *descent++) != 0; top++) {
            generators *const next = &stack[top + 1];
            done = kernel_theta_double(ON(URGENT), next, &stack[top], &s->chain.surface);
            if (count > 1) {
                done = kernel_theta_double(TIMES(URGENT, count - 1), next, next, &s->chain.surface);
            }
        }
        if (top == 0) {
            kernel_step_dual(ON(URGENT), &s->chain.dual, stack);
            return;
        }

        const generators *const above = &stack[top--];
        scaling *const map = &s->chain.ring[now];
        engine_after(URGENT, middle[now]);
        engine_after(URGENT, bottom[now]);
        const engine_ticket made = kernel_step_isogeny(ON(URGENT), map, &s->holds, above, &s->holds);
        if (*descent != 0) {
            engine_after(SURFACE, done);
            kernel_step_dual(ON(SURFACE), &s->chain.dual, above);
            ready = kernel_step_surface(ON(SURFACE), &s->chain.surface, &s->chain.dual);
        }
        if (!descends) {
            engine_after(URGENT, top == 0 ? bottom[before] : middle[before]);
        }
        done = kernel_theta_image(ON(URGENT), &stack[top], &stack[top], map);
        middle[now] = bottom[now] = 0;
        if (top > 1) {
            engine_after(MIDDLE, made);
            middle[now] = kernel_theta_image(EACH(MIDDLE, top - 1, generators), stack + 1, stack + 1, map);
        }
        if (top > 0 || carried != 0) {
            engine_after(BOTTOM, made);
        }
        if (top > 0) {
            bottom[now] = kernel_theta_image(ON(BOTTOM), stack, stack, map);
        }
        if (carried != 0) {
            bottom[now] = carry(carried, map);
        }
    }
}

/* The gluing's check is read once the next work is queued, to keep the engine busy. */
failure chain_run(const uint8_t *strategy, unsigned carried) {
    const unsigned levels = (unsigned)strlen((const char *)strategy);
    const engine_ticket glued = find_gluing(levels);
    if (glued == 0) {
        return "order";
    }
    glue_stack(glued, levels);
    if (!field_read_bit(&SLOTS->glue.gluing.sound, glued)) {
        return "gluing";
    }
    if (carried != 0) {
        carry_in(carried);
    }
    take_steps(strategy, levels, carried);
    if (carried != 0) {
        carry_out(carried);
    }
    return NULL;
}

failure chain_verdict(engine_ticket split) {
    if (!field_read_bit(&SLOTS->holds, split)) {
        return "chain";
    }
    return field_read_bit(&SLOTS->chain.splits, split) ? NULL : "splitting";
}
