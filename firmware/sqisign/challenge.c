/* The challenge's isogeny, and the matrix that takes its codomain's basis to the response's generators. */
#include "sqisign.h"

#include "theta/greatest.h"

static void start_walk(const point *generator) {
    kernel_walk_start(ON(URGENT), &BEFORE->walk.curve, &SLOTS->holds, generator, &SLOTS->curves[CHALLENGE]);
}

engine_ticket walk(void) {
    start_walk(BEFORE->walk.stack);
    return walk_by_fours(&BEFORE->walk, CHALLENGE_BITS / 2, start_walk);
}

unsigned greatest_model(const models *slots, engine_ticket made, curve_bytes a, bool is_secret) {
    struct {
        encoding encoded[MODELS];
        number exist;
    } read;
    engine_store((uint32_t *)&read, (const integer *)slots, sizeof read / sizeof(number), made);
    const unsigned best =
        is_secret ? keep_greatest(read.encoded, MODELS) : find_greatest(read.encoded, MODELS);
    if (a != NULL) {
        const encoding *const found = is_secret ? read.encoded : &read.encoded[best];
        field_pack(a[0], ELEMENT_BYTES, found->parts[0]);
        field_pack(a[1], ELEMENT_BYTES, found->parts[1]);
    }
    return read.exist[0] ? best : MODELS;
}

static inline uint32_t bit_of(const uint32_t *k, unsigned position) {
    return k[position / 32] >> position % 32 & 1;
}

void recode(number found[sizeof(digits)], const uint32_t *m, const uint32_t *n, unsigned bits) {
    uint32_t words[sizeof(digits)] = {0}, a = m[0] & 1, b = n[0] & 1, along_p = a;
    for (unsigned level = 0; level <= bits; level++) {
        const uint32_t m_turns = a ^ bit_of(m, level + 1), n_turns = b ^ bit_of(n, level + 1);
        const uint32_t from_odd = m_turns ^ ((m_turns ^ n_turns) & along_p), step = bits - level;
        a ^= m_turns;
        b ^= n_turns;
        words[0] = 2 * words[0] + from_odd;
        words[1] = 2 * words[1] + along_p;
        words[2] = 2 * words[2] + (m_turns ^ n_turns);
        words[3] = 2 * words[3] + (a ^ b);
        along_p ^= from_odd;
        if (step % 32 == 0) {
            for (unsigned i = 0; i < sizeof(digits); i++) {
                found[i][step / 32] = words[i];
            }
        }
    }
}
