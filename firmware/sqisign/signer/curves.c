#include "curves.h"

enum { POINTS = sizeof(basis) / sizeof(point), PAIRINGS = 5, LOG_DEPTH = 10 };
_Static_assert(ORDER_BITS <= 1 << (LOG_DEPTH - 1), "each entry of the logarithms' stack halves the order");

const based_curve starting_curve = STARTING_CURVE;

typedef struct {
    fp2 mask;
    basis basis;
    ladders ladders;
    tuple2_digits_digits scalars;
    integer parities[GENERATORS];
    point generators[CURVES][GENERATORS];
} start_slots;
_Static_assert(sizeof(start_slots) <= sizeof(chain_work), "the carried points lie beyond");

/* These two lie where the chain's stack did. */
typedef struct {
    theta null;
    point factor, image;
    models models;
    integer choice;
} end_slots;

typedef union {
    struct {
        correction paired;
        fp2 mask;
        basis basis;
        ordinates ordinates[PAIRINGS - 1];
        point differences[PAIRINGS - 1];
        weil weils[PAIRINGS];
    };
    struct {
        correction stack[LOG_DEPTH];
        logs logs;
        bits bits;
        exponents found;
    };
} log_slots;
_Static_assert(sizeof(log_slots) <= offsetof(workspace, curves),
               "it must leave the curve and the hint's basis");

static void write_elements(fp *to, const void *from, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        (void)field_write_bytes(URGENT, to + i, (const uint8_t *)from + (size_t)i * ELEMENT_BYTES,
                                ELEMENT_BYTES);
    }
}

__attribute__((noinline)) static void blind(point *to, const point *from, fp2 *mask_slots) {
    kernel_blind(ON(URGENT), to, mask_slots, from, mask_slots);
}

__attribute__((noinline)) static void place_basis(basis *to, const based_curve *from, unsigned which,
                                                  unsigned doublings, fp2 *mask_slots) {
    write_elements(&to->p.x.re, from->basis, sizeof *to);
    for (unsigned i = 0; i < POINTS; i++) {
        point *const p = &to->p + i;
        blind(p, p, mask_slots);
        if (doublings != 0) {
            engine_after(URGENT + i, engine_latest(URGENT));
        }
    }
    for (unsigned i = 0; doublings != 0 && i < POINTS; i++) {
        kernel_double_point(TIMES(URGENT + i, doublings), &to->p + i, &to->p + i, &SLOTS->curves[which]);
    }
    engine_drain();
}

/* The matrix's columns, by the two-dimensional ladder. */
static void apply(start_slots *s, unsigned which, const matrix *times, unsigned bits) {
    struct {
        number digits[GENERATORS][sizeof(digits)], parities[GENERATORS];
    } loaded;
    matrix m = *times;
    matrix_truncate(&m, bits);
    words_clear((uint32_t *)&loaded, sizeof loaded / sizeof(uint32_t));
    for (unsigned g = 0; g < GENERATORS; g++) {
        const uint32_t *const above = g == 0 ? m.a : m.b, *const below = g == 0 ? m.c : m.d;
        recode(loaded.digits[g], above, below, bits);
        loaded.parities[g][0] = above[0] % 2 + below[0] % 2;
    }
    engine_after(URGENT, engine_load(&s->scalars, loaded.digits[0][0], sizeof loaded / sizeof(number), 0));
    columns *const both = &s->ladders.columns;
    kernel_matrix_start(ON(URGENT), &s->ladders, &s->basis, &SLOTS->curves[which], &s->scalars);
    for (point *p = &both->first.even; p <= &both->second.odd; p++) {
        blind(p, p, &s->mask);
    }
    kernel_matrix_step(TIMES(URGENT, bits + 1), both, both, &s->ladders.plane, &s->scalars);
    for (unsigned g = 0; g < GENERATORS; g++) {
        kernel_corner(ON(URGENT), &s->generators[which][g], &both->first + g, &s->parities[g]);
    }
    engine_drain();
}

static failure start(const based_curve *const from[CURVES], const matrix *const times[CURVES], unsigned bits,
                     const uint8_t *strategy, const mask random) {
    start_slots *const s = CHAIN_SPARE(start_slots);
    write_elements(&s->mask.re, random, 2);
    for (unsigned i = 0; i < CURVES; i++) {
        if (set_curve(URGENT, i, from[i]->a, (integer2 *)&s->scalars) != NULL) {
            return "singular";
        }
        place_basis(&s->basis, from[i], i, TWOS - bits, &s->mask);
        for (unsigned n = 0; i == 0 && n < CARRIED; n++) {
            blind(&SLOTS->carried[n].from, &s->basis.p + n, &s->mask);
        }
        if (times[i] != NULL) {
            apply(s, i, times[i], bits);
        }
        for (unsigned g = 0; times[i] == NULL && g < GENERATORS; g++) {
            blind(&s->generators[i][g], &s->basis.p + g, &s->mask);
        }
    }
    engine_drain();
    for (unsigned i = 0; i < CURVES; i++) {
        descend(URGENT + i, i, (const point *[]){&s->generators[i][0], &s->generators[i][1]}, strategy);
    }
    engine_drain();
    return NULL;
}

/* The factor (x : y), or else (x : z), on its greatest model. */
static failure finish(based_curve *end, unsigned is_xz) {
    end_slots *const s = FIELD_WORKSPACE(end_slots);
    number choice;
    const engine_ticket made = kernel_models(ON(URGENT), &s->models, is_xz ? &s->factor : (point *)&s->null);
    const unsigned place = greatest_model(&s->models, made, end->a, true), is_negative = (place + 1) >> 2;
    if (place == MODELS) {
        return "splitting";
    }
    words_clear(choice, FIELD_WORDS);
    choice[0] = (place + is_negative) | is_xz << 3;
    engine_after(URGENT, engine_load(&s->choice, choice, 1, 0));
    for (unsigned n = 0; n < CARRIED; n++) {
        kernel_on_model(ON(URGENT), &s->image, &SLOTS->carried[n].image, &s->null, &s->choice);
        for (unsigned i = 0; i < sizeof(point); i++) {
            field_read_bytes(URGENT, end->basis[n * sizeof(point) + i], ELEMENT_BYTES, &s->image.x.re + i);
        }
    }
    return NULL;
}

static failure closed(failure failed) {
    const char *const fault = engine_close();
    return fault != NULL ? fault : failed;
}

failure follow(based_curve *ends, unsigned count, const based_curve *const from[CURVES],
               const matrix *const times[CURVES], unsigned bits, const mask random) {
    const uint8_t *const strategy = (const uint8_t *)(bits == TWOS ? long_strategy : chain_strategy);
    end_slots *const s = FIELD_WORKSPACE(end_slots);
    field_open();
    failure failed = start(from, times, bits, strategy, random);
    failed = failed ? failed : chain_run(strategy, CARRIED);
    if (failed == NULL) {
        chain_carry_out();
        kernel_factored(ON(URGENT), &s->null, &SLOTS->chain.dual);
        failed =
            chain_verdict(kernel_split(ON(URGENT), &s->factor, &SLOTS->chain.splits, &SLOTS->chain.dual));
    }
    for (unsigned i = 0; failed == NULL && i < count; i++) {
        failed = finish(&ends[i], i);
    }
    return closed(failed);
}

/* Of our P and Q with their Q, of their P with ours, and of their Q with their P: the entries, and the base's
 * inverse. */
static void pair(log_slots *s, const basis *theirs, unsigned bits) {
    const montgomery *const on = &SLOTS->curves[0];
    const point *const ours = &s->basis.p;
    const point *const left[] = {ours, ours + 1, &theirs->p, &theirs->p, &theirs->q};
    const point *const right[] = {&theirs->q, &theirs->q, ours, ours + 1, &theirs->p};
    kernel_ordinates_of(ON(URGENT), &s->ordinates[2], ours, &theirs->p, on);
    kernel_ordinates_moved(ON(URGENT), &s->ordinates[3], &s->ordinates[2], &s->basis);
    for (unsigned i = 0; i < PAIRINGS - 1; i++) {
        if (i < 2) {
            kernel_ordinates_moved(ON(URGENT), &s->ordinates[i], &s->ordinates[2 + i], theirs);
        }
        kernel_difference_of(ON(URGENT), &s->differences[i], left[i], right[i], &s->ordinates[i]);
    }
    engine_drain();
    for (unsigned i = 0; i < PAIRINGS; i++) {
        const engine_queue queue = i % ENGINE_MAX_QUEUES;
        weil *const w = &s->weils[i];
        kernel_weil_start(ON(queue), w, left[i], right[i],
                          i < PAIRINGS - 1 ? &s->differences[i] : &theirs->difference);
        kernel_weil_step(TIMES(queue, bits - 1), &w->state, &w->state, &w->reciprocals, on);
        kernel_weil_end(ON(queue), &s->paired.units.u0 + i, &w->state, &w->reciprocals);
    }
    engine_drain();
}

static void find_logarithms(matrix *to, log_slots *s, unsigned bits) {
    unsigned orders[LOG_DEPTH] = {bits}; /* in bits, of each entry's units */
    number found[sizeof(exponents)];
    kernel_log_start(ON(URGENT), &s->logs, &s->paired.base);
    for (unsigned top = 0;; top--) {
        for (; orders[top] > 1; top++) {
            correction *const next = &s->stack[top + 1];
            const unsigned squarings = orders[top] / 2;
            kernel_log_descend(ON(URGENT), next, next - 1);
            if (squarings > 1) {
                kernel_log_descend(TIMES(URGENT, squarings - 1), next, next);
            }
            orders[top + 1] = orders[top] - squarings;
        }
        kernel_log_bits(ON(URGENT), &s->logs, &s->bits, &s->logs, &s->stack[top]);
        if (top == 0) {
            break;
        }
        kernel_log_correct(EACH(URGENT, top, correction), s->stack, s->stack, &s->bits);
        for (unsigned i = 0; i < top; i++) {
            orders[i]--;
        }
    }
    engine_store(found[0], &s->found.e0, sizeof(exponents), kernel_log_end(ON(URGENT), &s->found, &s->logs));
    uint32_t *const entries[] = {to->a, to->b, to->c, to->d};
    for (unsigned i = 0; i < sizeof(exponents); i++) {
        words_copy(entries[i], found[i], SCALAR_WORDS);
    }
}

failure express(matrix *to, uint8_t *hint, const based_curve *on, unsigned lowered, unsigned bits,
                const mask random) {
    log_slots *const s = FIELD_WORKSPACE(log_slots);
    basis_slots *const theirs = &BEFORE->bases[0];
    field_open();
    if (set_curve(URGENT, 0, on->a, &BEFORE->coefficient) != NULL) {
        return closed("singular");
    }
    kernel_norm_of(ON(URGENT), &theirs->seeds.twist, &SLOTS->curves[0]);
    const bool flag = is_square(URGENT, &theirs->seeds.twist, &theirs->hint.flag);
    *hint = (uint8_t)(2 * search_seeds(URGENT, 0, flag, 1, FIRST_SEARCHED - 1) + flag);
    write_elements(&s->mask.re, random, 2);
    place_basis(&s->basis, on, 0, lowered, &s->mask);
    if (find_basis(URGENT, 0, false, *hint, bits) == 0) {
        return closed("basis");
    }
    engine_drain();
    pair(s, &theirs->basis, bits);
    find_logarithms(to, s, bits);
    return closed(NULL);
}
