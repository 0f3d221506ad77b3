/* Inverses, square roots and squareness in Fp2. The last two are made of powers of a norm. */
#include "state.h"

#include "phase.h"

/* To the power (p - 3) / 4, which is p's bits from the third up. The exponent's slot holds p. */
static void exponentiate(sidh *self, engine_queue queue, power *x) {
    const engine_run run = {.queue = queue, .more = self->set->p_bits - 3, .index = 2};
    kernel_power_step(run, x, x, &SLOTS->exponent);
}

static power *raise_norm(sidh *self, engine_queue queue, const fp2 *x) {
    power *const result = &SLOTS->powers[queue == SIDE];
    engine_after(queue, self->opened);
    kernel_norm_power(ON(queue), result, x);
    exponentiate(self, queue, result);
    return result;
}

/* Montgomery's trick. */
engine_ticket divide(sidh *self, engine_queue queue, fp2 *to, const point *fractions, unsigned count) {
    fp2 *const products = to, *const inverse = &SLOTS->inverse;
    phase_enter(PHASE_INVERSION);
    kernel_copy(ON(queue), products, &fractions->z);
    for (unsigned i = 1; i < count; i++) {
        kernel_product(ON(queue), &products[i], &products[i - 1], &fractions[i].z);
    }
    kernel_inverse(ON(queue), inverse, &products[count - 1]);
    for (unsigned i = count - 1; i > 0; i--) {
        kernel_product(ON(queue), &products[i], inverse, &products[i - 1]);
        kernel_product(ON(queue), inverse, inverse, &fractions[i].z);
        kernel_product(ON(queue), &to[i], &products[i], &fractions[i].x);
    }
    const engine_ticket done = kernel_product(ON(queue), to, inverse, &fractions->x);
    phase_enter(PHASE_OTHER);
    return done;
}

engine_ticket square_root(sidh *self, engine_queue queue, fp2 *to, const fp2 *x) {
    power *const raised = raise_norm(self, queue, x);
    fp *const midway = &SLOTS->tallies[queue == SIDE];
    kernel_root_midway(ON(queue), raised, midway, x, raised);
    exponentiate(self, queue, raised);
    return kernel_root(ON(queue), to, x, raised, midway);
}

void test_square(sidh *self, engine_queue queue, const fp2 *x) {
    kernel_squareness(ON(queue), &SLOTS->tallies[queue == SIDE], x, raise_norm(self, queue, x));
}

/* A tally is a small integer, so one word tells. */
uint8_t tally_is_zero(sidh *self, engine_queue queue) {
    integer *const count = &SLOTS->results.re;
    engine_store(self->scratch.words, count, 1,
                 kernel_encode(ON(queue), count, &SLOTS->tallies[queue == SIDE]));
    return (uint8_t)((self->scratch.words[0] - 1) >> 24);
}

void export_element(sidh *self, uint8_t *to, const fp2 *x) {
    const unsigned size = self->set->fp_bytes;
    integer2 *const parts = &SLOTS->results;
    kernel_encode(ON(MAIN), &parts->re, &x->re);
    engine_store(self->scratch.words, &parts->re, 2, kernel_encode(ON(MAIN), &parts->im, &x->im));
    bytes_from_words(to, size, self->scratch.words);
    bytes_from_words(to + size, size, &self->scratch.words[SIKE_MAX_WORDS]);
}

void await(sidh *self, engine_ticket ticket) {
    engine_store(self->scratch.words, &SLOTS->exponent, 1, ticket);
}
