#include "chain.h"

#include <string.h>

typedef scaling chain_map;
#include "steps.h"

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

static inline engine_ticket carry(unsigned count, const scaling *map) {
    return kernel_carry(EACH(BOTTOM, count, theta), &SLOTS->carried->image, &SLOTS->carried->image, map);
}

/* The last step's two points need not agree. */
void chain_carry_out(void) {
    workspace *const s = SLOTS;
    engine_drain();
    kernel_step_isogeny(ON(URGENT), s->chain.ring, &s->chain.splits, s->stack, &s->holds);
    kernel_carry_out(EACH(URGENT, CARRIED, theta), &s->carried->image, &s->carried->image, s->chain.ring);
}
#else
#define carry_in(count) (void)0

static inline engine_ticket carry(unsigned count, const scaling *map) {
    (void)count, (void)map;
    return 0;
}
#endif

static inline engine_ticket double_generators(generators *to, const generators *from, unsigned times) {
    const engine_ticket once = kernel_theta_double(ON(URGENT), to, from, &SLOTS->chain.surface);
    return times > 1 ? kernel_theta_double(TIMES(URGENT, times - 1), to, to, &SLOTS->chain.surface) : once;
}

/* `holds` is cleared if the step is unsound. */
static inline engine_ticket find_map(scaling *map, const generators *above) {
    return kernel_step_isogeny(ON(URGENT), map, &SLOTS->holds, above, &SLOTS->holds);
}

static inline void find_dual(engine_queue queue, const generators *above) {
    kernel_step_dual(ON(queue), &SLOTS->chain.dual, above);
}

static inline engine_ticket prepare_doubling(void) {
    return kernel_step_surface(ON(SURFACE), &SLOTS->chain.surface, &SLOTS->chain.dual);
}

ENGINE_INLINE engine_ticket map_generators(engine_run run, generators *first, const scaling *map) {
    return kernel_theta_image(run, first, first, map);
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
    take_steps(SLOTS->stack, SLOTS->chain.ring, strategy, levels, carried);
    return NULL;
}

failure chain_verdict(engine_ticket split) {
    if (!field_read_bit(&SLOTS->holds, split)) {
        return "chain";
    }
    return field_read_bit(&SLOTS->chain.splits, split) ? NULL : "splitting";
}
