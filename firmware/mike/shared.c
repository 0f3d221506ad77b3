/* The shared secret: a kernel from the secret key, three steps that glue, and a chain in dimension 4. */
#include "slots.h"

#include <string.h>

#include "sponge.h"

typedef symmetric chain_map;
#include "theta/steps.h"

#define CHAIN ((const uint8_t *)chain_strategy)

/* With the key x and s = (x − 1) / 2, they are ([s + 1]Q, [s]Q) and the same of P. Adding 2^(STEPS − 1) to s
 * changes no secret, and keeps each sum of points from being a doubling. The ladder takes (s − 1) / 4. */
void find_generators(const uint8_t sk[SK_BYTES]) {
    enum { BITS = STEPS - 2 };
    curve_slots *const s = &SLOTS->curve;
    number scalar;
    field_unpack(scalar, sk, SK_BYTES);
    for (unsigned i = 0; i <= STEPS / 32; i++) {
        scalar[i] = scalar[i] >> 3 | (i < STEPS / 32 ? scalar[i + 1] << 29 : 0);
    }
    scalar[(BITS - 1) / 32] |= 1U << (BITS - 1) % 32;
    for (unsigned g = 0; g < GENERATORS; g++) {
        kernel_ladder_start(ON(URGENT + g), &s->ladders[g].ladder, &s->basis.second - g, &s->on);
        load_scalar(&s->ladders[g], scalar, BITS);
    }
    for (unsigned g = 0; g < GENERATORS; g++) {
        const jacobian *const base = &s->basis.second - g;
        jacobians *const pair = &SLOTS->levels[0][g];
        ladder_slots *const climbed = &s->ladders[g];
        climb(URGENT + g, climbed, BITS);
        kernel_ladder_point(ON(URGENT + g), &pair->second, &climbed->ladder.basis.pair, &s->fours.second - g,
                            &s->on);
        kernel_sum_of(ON(URGENT + g), &pair->first, &pair->second, base);
    }
    sponge_shake256();
}

static void descend(void) {
    for (unsigned level = 0; level < FIRST_DESCENTS; level++) {
        for (unsigned g = 0; g < GENERATORS; g++) {
            jacobians *const next = &SLOTS->levels[level + 1][g];
            kernel_double_jacobian(ON(URGENT + g), next, &SLOTS->levels[level][g]);
            if (CHAIN[level] > 1) {
                kernel_double_jacobian(TIMES(URGENT + g, CHAIN[level] - 1), next, next);
            }
        }
    }
}

/* Through the first two steps. `added` is NULL, or a pair to add to it first. */
static void to_surfaces(unsigned g, halves *to, const jacobians *pair, const jacobians *added) {
    gluing_slots *const s = &SLOTS->pairs[g];
    for (unsigned half = 0; half < 2; half++) {
        const jacobian *point = &pair->first + half;
        if (added != NULL) {
            kernel_sum_of(ON(URGENT + g), &s->sum, point, &added->first + half);
            point = &s->sum;
        }
        kernel_descended(ON(URGENT + g), &s->descended.first + half, point, &SLOTS->descent);
    }
    kernel_diagonal_image(ON(URGENT + g), to, &s->descended, &SLOTS->diagonal);
}

static void meet_now(void) {
    meet((engine_ticket[]){engine_latest(URGENT), engine_latest(URGENT + 1)});
}

/* The last level has K0 and K1. It is left with K0 and its negative. */
static void find_gluing(void) {
    workspace *const s = SLOTS;
    jacobians *const k = s->levels[FIRST_DESCENTS];
    halves *const sixteens = &s->pairs[0].descended;
    kernel_descent_of(ON(URGENT), &s->descent, &s->curve.eights, &s->curve.on);
    for (unsigned i = 0; i < 2; i++) {
        kernel_descended(ON(URGENT), &sixteens->first + i, &s->curve.sixteens.first + i, &s->descent);
    }
    kernel_diagonal_of(ON(URGENT), &s->diagonal, sixteens);
    meet_now();

    to_surfaces(0, &s->above.k0, &k[0], NULL);
    to_surfaces(0, &s->above.k1, &k[1], NULL);
    to_surfaces(1, &s->above.k2, &k[0], &k[1]);
    meet_now();
    kernel_diagonal_sum(ON(URGENT), &s->fourth, &s->above, &s->diagonal);
    for (unsigned i = 0; i < 4; i++) {
        sixteen *const dual = &s->duals.item0 + i;
        kernel_product_theta(ON(URGENT), dual, i < 3 ? &s->above.k0 + i : &s->fourth);
        kernel_product_dual(ON(URGENT), dual, dual, dual);
    }
    kernel_glue_isogeny(ON(URGENT), &s->dual, &s->glue, &s->duals);
    for (unsigned half = 0; half < 2; half++) {
        kernel_negative(ON(URGENT), &k[1].first + half, &k[0].first + half);
    }
}

static void glue_stack(void) {
    workspace *const s = SLOTS;
    for (unsigned level = 0; level < FIRST_DESCENTS; level++) {
        meet_now();
        for (unsigned sign = 0; sign < 2; sign++) {
            for (unsigned g = 0; g < GENERATORS; g++) {
                gluing_slots *const own = &s->pairs[g];
                to_surfaces(g, &own->image, &s->levels[level][g], &s->levels[FIRST_DESCENTS][sign]);
                kernel_product_theta(ON(URGENT + g), &own->around[sign], &own->image);
            }
        }
        for (unsigned g = 0; g < GENERATORS; g++) {
            sixteen *const around = s->pairs[g].around;
            kernel_product_dual(ON(URGENT + g), around, around, around + 1);
            kernel_glue_image(ON(URGENT + g), around, around, &s->glue);
        }
        meet_now();
        kernel_glue_together(ON(URGENT), &s->stack[level], s->pairs[0].around, s->pairs[1].around);
    }
    engine_drain();
}

static inline engine_ticket double_generators(generators *to, const generators *from, unsigned times) {
    engine_ticket done = 0;
    for (; times-- > 0; from = to) {
        kernel_double_rows(ON(URGENT), to, from, &SLOTS->variety);
        done = kernel_double_columns(ON(URGENT), to, to, &SLOTS->variety);
    }
    return done;
}

static inline engine_ticket find_map(symmetric *map, const generators *above) {
    return kernel_step_isogeny(ON(URGENT), map, above);
}

static inline void find_dual(engine_queue queue, const generators *above) {
    kernel_step_dual(ON(queue), &SLOTS->dual, above);
}

static inline engine_ticket prepare_doubling(void) {
    return kernel_step_variety(ON(SURFACE), &SLOTS->variety, &SLOTS->dual);
}

/* The one nearest to the stack's top is needed first. */
static inline engine_ticket map_generators(engine_run run, generators *first, const symmetric *map) {
    engine_ticket done = 0;
    for (generators *both = first + run.more + 1; both-- > first;) {
        kernel_image_rows(ON(run.queue), both, both, map);
        done = kernel_image_columns(ON(run.queue), both, both);
    }
    return done;
}

static inline engine_ticket carry(unsigned count, const symmetric *map) {
    (void)count, (void)map;
    return 0;
}

static void hash_invariants(uint8_t ss[SS_BYTES]) {
    invariants *const slots = (invariants *)SLOTS->stack;
    number found[sizeof *slots];
    uint8_t bytes[FIELD_BYTES];
    engine_store(found[0], &slots->squares, sizeof *slots,
                 kernel_invariants(ON(URGENT), slots, &SLOTS->dual));
    sponge_sha3_256();
    for (unsigned i = 0; i < sizeof *slots; i++) {
        field_pack(bytes, sizeof bytes, found[i]);
        sponge_absorb(bytes, sizeof bytes);
    }
    sponge_finish(ss, SS_BYTES);
}

failure mike_shared(uint8_t ss[SS_BYTES], const uint8_t pk[PK_BYTES], const uint8_t sk[SK_BYTES],
                    const uint8_t *noise) {
    field_open();
    failure failed = validate(pk);
    if (failed == NULL) {
        begin_masks(sk, pk, noise);
        find_generators(sk);
        descend();
        find_gluing();
        glue_stack();
        take_steps(SLOTS->stack, SLOTS->ring, CHAIN, FIRST_DESCENTS, 0);
        hash_invariants(ss);
    }
    const failure fault = engine_close();
    failed = fault != NULL ? fault : failed;
    memset(ss, 0, failed != NULL ? SS_BYTES : 0);
    return failed;
}
