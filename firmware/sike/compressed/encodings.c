/* Reading keys and ciphertexts.
 *
 *   pk = t1, t2, t3 (mod 3^e3), A, U's number + 128 · swap, V's number, their twin bits
 *   sk = s, k (mod 2^e2), pk, x(K)
 *   c0 = a0, b0, a1, b1 (mod 2^e2), A, flag, index */
#include "state.h"

const uint8_t *read_scalars(residue *to, unsigned count, const uint8_t *from, const sike_side *side) {
    for (unsigned i = 0; i < count; i++, from += bytes_on(side)) {
        words_from_bytes(to[i].words, RESIDUE_WORDS, from, bytes_on(side));
    }
    return from;
}

void read_element(const sidh *self, uint32_t *to, const uint8_t *from) {
    words_from_bytes(to, SIKE_MAX_WORDS, from, self->set->fp_bytes);
    words_from_bytes(to + SIKE_MAX_WORDS, SIKE_MAX_WORDS, from + self->set->fp_bytes, self->set->fp_bytes);
}

engine_ticket take_curve(sidh *self, engine_queue queue, const uint8_t *from) {
    read_element(self, self->scratch.words, from);
    engine_after(queue, engine_load(&SLOTS->results, self->scratch.words, 2, 0));
    kernel_decode(ON(queue), &SLOTS->a, &SLOTS->results);
    return kernel_curve_of(ON(queue), &SLOTS->shared.curve, &SLOTS->a);
}

public_key read_public_key(sidh *self) {
    const uint8_t *const a = read_scalars(self->scratch.scalars, 3, self->peer, &self->set->three);
    const uint8_t *const tail = a + element_bytes(self);
    return (public_key){
        .a = a,
        .names = {{tail[0] & INT8_MAX, tail[2] & 1}, {tail[1], tail[2] >> 1 & 1}},
        .swap = tail[0] >> 7,
        .spare_bits = tail[2] >> 2,
    };
}
