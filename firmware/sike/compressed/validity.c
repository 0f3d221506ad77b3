/* What can be asked of the other party's public key or ciphertext without a secret. All of it is public, so
 * each check may end early. */
#include "sidh.h"

#include "phase.h"

static bool is_reduced(sidh *self, const uint8_t *element) {
    uint32_t *const words = self->scratch.words;
    read_element(self, words, element);
    return words_below(words, sike_compression.prime, SIKE_MAX_WORDS) &&
           words_below(words + SIKE_MAX_WORDS, sike_compression.prime, SIKE_MAX_WORDS);
}

/* Whether the first two of the shared walk's points, once ready `after`, are a basis of the prime's torsion.
 */
static bool are_basis(sidh *self, unsigned prime, engine_ticket after) {
    point *const small = SLOTS->shared.points;
    fp *const tally = SLOTS->tallies;
    engine_after(MAIN, after);
    kernel_check_distinct(ON(MAIN), tally, &SLOTS->zero.re, &small[0], &small[1]);
    for (point *p = small; p < small + 2; p++) {
        if (prime == 2) {
            kernel_double(ON(MAIN), p, p, &SLOTS->shared.curve);
        } else {
            kernel_triple(ON(MAIN), p, p, &SLOTS->shared.curve);
        }
        kernel_check_infinite(ON(MAIN), tally, tally, p);
    }
    return tally_is_zero(self, MAIN) != 0;
}

/* The scalars are in range. Q2 lies above (0, 0), and so does S - T, so a1 and b1 are odd. Then the four are
 * the matrix of a basis if just one of a0 and b0 is. */
static bool has_senders_scalars(const sidh *self) {
    const sike_side *const two = &self->set->two;
    const uint8_t *const scalars = self->peer;
    const size_t size = bytes_on(two);
    bool valid = ((scalars[0] ^ scalars[size]) & scalars[2 * size] & scalars[3 * size] & 1) == 1;
    for (unsigned i = 1; i <= 4; i++) {
        valid &= scalars[i * size - 1] >> ((two->scalar_bits - 1) % 8 + 1) == 0;
    }
    return valid;
}

/* The flag and the index must be those that a sender finds on the curve A. S and T must be a basis of its
 * 2^e2-torsion, up to the cofactor, or a ladder could meet a zero, which no mask hides.
 *
 * Q2's multiple of order 4 has x = 1, and an isogeny of odd degree keeps that. The multiple of [a1]S + [b1]T
 * has the x of that of S - T if a1 and b1 differ modulo 4, and otherwise the opposite x. So this test fails
 * where c0 has one sign for ψ(K) and the other for ψ(P2 - Q2), which their own x cannot show. */
bool sidh_validate(sidh *self) {
    const size_t size = bytes_on(&self->set->two);
    const uint8_t *const a = ciphertext_curve(self), *const name = a + element_bytes(self);
    if (name[0] > 1 || !has_senders_scalars(self) || !is_reduced(self, a)) {
        return false;
    }
    const bool flag = name[0], differ = (self->peer[2 * size] ^ self->peer[3 * size]) % 4 != 0;
    phase_enter(PHASE_VALIDATION);
    engine_after(SIDE, take_curve(self, MAIN, a));
    test_square(self, MAIN, &SLOTS->a);

    point *const points = SLOTS->shared.points;
    build_even_basis(self, SIDE, &points[0], &points[1], &points[2], flag, name[1]);
    engine_after(BACKGROUND, kernel_entangled_witness(ON(SIDE), SLOTS->values, points, SLOTS->numbers));
    test_square(self, SIDE, SLOTS->values);
    reduce_order(self, BACKGROUND, &points[0], 2);
    const engine_ticket reduced = reduce_order(self, BACKGROUND, &points[1], 2);

    const bool a_is_square = !tally_is_zero(self, MAIN), witness_is_square = !tally_is_zero(self, SIDE);
    const bool valid = flag == a_is_square && differ == witness_is_square &&
                       name[1] == find_even_basis(self, flag) && are_basis(self, 2, reduced);
    phase_enter(PHASE_OTHER);
    return valid;
}

/* The scalars are in range, and with the 1 that the key leaves out, they are the matrix of a basis. */
static bool has_owners_scalars(const sidh *self, bool swap) {
    unsigned t[3];
    for (unsigned i = 0; i < 3; i++) {
        const residue *const scalar = &self->scratch.scalars[i];
        if (!words_below(scalar->words, sike_compression.order3, RESIDUE_WORDS)) {
            return false;
        }
        t[i] = residue_mod_three(scalar);
    }
    return swap ? t[0] * t[2] % 3 != t[1] : t[0] * t[1] % 3 != t[2];
}

bool sidh_validate_public_key(sidh *self) {
    const public_key key = read_public_key(self);
    if (key.spare_bits != 0 || !has_owners_scalars(self, key.swap) || !is_reduced(self, key.a)) {
        return false;
    }
    phase_enter(PHASE_VALIDATION);
    engine_after(SIDE, take_curve(self, MAIN, key.a));
    engine_load_elements(&SLOTS->u.re, sike_compression.u3, 2, 0);
    engine_ticket reduced = 0;
    for (unsigned i = 0; i < 2; i++) {
        odd_candidate(self, i * SIDE, &SLOTS->shared.points[i], i, key.names[i]);
        reduced = reduce_order(self, i * SIDE, &SLOTS->shared.points[i], 3);
    }
    const bool valid = are_basis(self, 3, reduced);
    phase_enter(PHASE_OTHER);
    return valid;
}
