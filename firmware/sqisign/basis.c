/* From a curve and a hint to a basis of its 2-power torsion. */
#include "sqisign.h"

static engine_ticket place_seeds(engine_queue queue, unsigned which, uint32_t h, bool flag) {
    static number hints[CURVES][2];
    basis_slots *const s = &BEFORE->bases[which];
    hints[which][0][0] = h;
    hints[which][1][0] = flag;
    engine_after(queue, engine_load(&s->hint, hints[which][0], 2, 0));
    return kernel_seeds(ON(queue), &s->seeds, &SLOTS->curves[which], &s->hint);
}

bool is_square(engine_queue queue, const fp *x, bit *answer) {
    return field_read_bit(answer, kernel_is_square(ON(queue), answer, x));
}

uint32_t search_seeds(engine_queue queue, unsigned which, bool flag, uint32_t first, uint32_t count) {
    basis_slots *const s = &BEFORE->bases[which];
    for (uint32_t h = first; h < first + count; h++) {
        place_seeds(queue, which, h, flag);
        if (!(flag && is_square(queue, &s->seeds.twist, &s->hint.flag)) &&
            is_square(queue, &s->seeds.on_curve, &s->hint.flag)) {
            return h;
        }
    }
    return 0;
}

/* Gives the ticket of the seeds, or 0 if a search finds none. */
static engine_ticket find_seeds(engine_queue queue, unsigned which, uint8_t given) {
    const bool flag = given % 2;
    const uint32_t h =
        given / 2 != 0 ? given / 2U : search_seeds(queue, which, flag, FIRST_SEARCHED, searched[flag]);
    return h != 0 ? place_seeds(queue, which, h, flag) : 0;
}

engine_ticket find_basis(engine_queue queue, unsigned which, bool a_is_zero, uint8_t given, unsigned bits) {
    basis_slots *const slots = &BEFORE->bases[which];
    const montgomery *const on = &SLOTS->curves[which];
    basis *const b = &slots->basis;
    point *const s = a_is_zero ? &b->q : &b->difference, *const third = a_is_zero ? &b->difference : &b->q;

    if (a_is_zero) {
        engine_after(queue + 1, kernel_seeds_on_zero(ON(queue), &b->p, s));
    } else {
        const engine_ticket seeded = find_seeds(queue, which, given);
        if (seeded == 0) {
            return 0;
        }
        engine_after(queue + 1, seeded);
        kernel_clear_cofactor(ON(queue), &b->p, &slots->seeds.r, on);
        kernel_clear_cofactor(ON(queue + 1), s, &slots->seeds.s, on);
    }
    kernel_double_point(TIMES(queue + 1, TWOS - bits), s, s, on);
    engine_after(queue + 1, kernel_double_point(TIMES(queue, TWOS - bits), &b->p, &b->p, on));
    return kernel_either_difference(ON(queue + 1), third, &b->p, s, on);
}
