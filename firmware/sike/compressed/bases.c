/* Finding a basis of a public curve's torsion, and building it again from its name. Every search is bounded
 * by the byte that would hold its result. */
#include "state.h"

/* An index counts the suitable ρ this far, and from there every integer. */
enum { LISTED = 17 };

/* Later candidates for an odd basis take n - 1 for n. */
enum { LAST_UNSHIFTED = 20 };

static bool is_zero(sidh *self, engine_queue queue) {
    uint8_t verdict = tally_is_zero(self, queue);
    SIKE_PUBLISH(&verdict, 1);
    return verdict != 0;
}

/* Elligator's candidate for u and n. Each `place` for n is used once between two stores. */
static void candidate(sidh *self, engine_queue queue, point *to, unsigned place, unsigned n) {
    self->scratch.numbers[place][0] = n;
    engine_after(queue, engine_load(&SLOTS->numbers[place], self->scratch.numbers[place], 1, 0));
    kernel_elligator(ON(queue), to, &SLOTS->a, &SLOTS->u, &SLOTS->numbers[place]);
}

static void test_on_curve(sidh *self, engine_queue queue, const point *p) {
    fp2 *const value = &SLOTS->values[queue == SIDE];
    kernel_curve_value(ON(queue), value, p, &SLOTS->a);
    test_square(self, queue, value);
}

void odd_candidate(sidh *self, engine_queue queue, point *to, unsigned place, point_name name) {
    candidate(self, queue, to, place, name.number - (name.number > LAST_UNSHIFTED));
    if (name.twin) {
        kernel_elligator_twin(ON(queue), to, to, &SLOTS->a);
    }
}

engine_ticket reduce_order(sidh *self, engine_queue queue, point *p, unsigned prime) {
    kernel_double(TIMES(queue, self->set->two.exponent - (prime == 2)), p, p, &SLOTS->shared.curve);
    return kernel_triple(TIMES(queue, self->set->three.exponent - (prime == 3)), p, p, &SLOTS->shared.curve);
}

void find_odd_basis(sidh *self, point_name names[2]) {
    point *const small = SLOTS->shared.points;
    engine_load_elements(&SLOTS->u.re, sike_compression.u3, 2, 0);
    kernel_curve_of(ON(MAIN), &SLOTS->shared.curve, &SLOTS->a);
    names[0] = names[1] = (point_name){0};
    for (unsigned number = 1, found = 0; found < 2 && number <= INT8_MAX; number++) {
        point *const p = &small[found];
        names[found] = (point_name){.number = (uint8_t)number};
        odd_candidate(self, MAIN, p, 0, names[found]);
        test_on_curve(self, MAIN, p);
        names[found].twin = is_zero(self, MAIN);
        odd_candidate(self, MAIN, p, 0, names[found]);
        reduce_order(self, MAIN, p, 3);
        if (found == 0) {
            kernel_check_infinite(ON(MAIN), SLOTS->tallies, &SLOTS->zero.re, p);
            found += !is_zero(self, MAIN);
        } else {
            kernel_check_distinct(ON(MAIN), SLOTS->tallies, &SLOTS->zero.re, small, p);
            found += is_zero(self, MAIN);
        }
    }
}

engine_ticket build_odd_basis(sidh *self, engine_queue queue, point *u, point *v, point *difference,
                              const point_name names[2]) {
    fp2 *const xs = SLOTS->quotients, *const values = SLOTS->values;
    engine_load_elements(&SLOTS->u.re, sike_compression.u3, 2, 0);
    for (unsigned i = 0; i < 2; i++) {
        odd_candidate(self, queue, &SLOTS->fractions[i], i, names[i]);
    }
    divide(self, queue, xs, SLOTS->fractions, 2);
    for (unsigned i = 0; i < 2; i++) {
        kernel_point_at(ON(queue), i == 0 ? u : v, &xs[i]);
        kernel_curve_value(ON(queue), &values[i], i == 0 ? u : v, &SLOTS->a);
    }
    kernel_product(ON(queue), values, values, &values[1]);
    square_root(self, queue, values, values);
    kernel_even_root(ON(queue), values, values);
    kernel_midpoint(ON(queue), difference, &xs[0], &xs[1], &SLOTS->a);
    return kernel_difference_from(ON(queue), difference, difference, values);
}

static bool suits(unsigned rho, bool flag) {
    return (sike_compression.suits[rho / 32] >> rho % 32 & 1) == flag;
}

static unsigned rho_at(bool flag, unsigned index) {
    unsigned rho = 0, listed = 0;
    while (listed <= index && listed < LISTED) {
        listed += suits(++rho, flag);
    }
    return rho + index + 1 - listed;
}

/* Two candidates at a time, since the products of one power wait for one another. */
uint8_t find_even_basis(sidh *self, bool flag) {
    engine_load_elements(&SLOTS->u.re, sike_compression.u2, 2, 0);
    for (unsigned index = 0; index < UINT8_MAX; index += 2) {
        const unsigned rhos[2] = {rho_at(flag, index), rho_at(flag, index + 1)};
        for (unsigned i = 0; i < 2; i++) {
            candidate(self, i * SIDE, &SLOTS->fractions[i], i, rhos[i]);
            test_on_curve(self, i * SIDE, &SLOTS->fractions[i]);
        }
        const bool off_curve[2] = {is_zero(self, MAIN), is_zero(self, SIDE)};
        for (unsigned i = 0; i < 2; i++) {
            if (!off_curve[i] && suits(rhos[i], flag)) {
                return (uint8_t)(index + i);
            }
        }
    }
    return UINT8_MAX;
}

engine_ticket build_even_basis(sidh *self, engine_queue queue, point *s, point *t, point *difference,
                               bool flag, uint8_t index) {
    engine_load_elements(&SLOTS->u.re, sike_compression.u2, 2, 0);
    candidate(self, queue, s, 0, rho_at(flag, index));
    kernel_elligator_twin(ON(queue), t, s, &SLOTS->a);
    return kernel_entangled_difference(ON(queue), difference, s, &SLOTS->a, SLOTS->numbers);
}

void lift_basis(sidh *self, affine to[2]) {
    point *const fractions = SLOTS->fractions;
    fp2 *const quotients = SLOTS->quotients, *const root = SLOTS->values;
    kernel_curve_value(ON(MAIN), root, fractions, &SLOTS->a);
    engine_after(SIDE, kernel_ordinate_factors(ON(MAIN), &fractions[3], &fractions[4], fractions, root));
    square_root(self, MAIN, root, root);
    engine_after(MAIN, divide(self, SIDE, quotients, fractions, 5));
    for (unsigned i = 0; i < 2; i++) {
        kernel_copy(ON(MAIN), &to[i].x, &quotients[i]);
        kernel_product(ON(MAIN), &to[i].y, &quotients[3 + i], root);
    }
    kernel_midpoint(ON(MAIN), fractions, &quotients[0], &quotients[1], &SLOTS->a);
    kernel_ordinates_from(ON(MAIN), root, fractions, &quotients[2]);
    kernel_product(ON(MAIN), &to[1].y, &to[1].y, root);
}
