/* The challenge's isogeny, and the matrix that takes its codomain's basis to the response's generators. */
#include "sqisign.h"

#include "theta/greatest.h"

engine_ticket walk(void) {
    walk_slots *const s = &BEFORE->walk;
    const montgomery *const start = &SLOTS->curves[CHALLENGE];
    const uint8_t *descent = WALK;
    engine_ticket used[WALK_RING] = {0}, done = 0;
    unsigned top = 0;

    kernel_walk_start(ON(URGENT), &s->curve, &SLOTS->holds, s->stack, start);
    for (unsigned step = 0; step < CHALLENGE_BITS / 2; step++, descent++) {
        const bool descends = *descent != 0;
        for (; *descent != 0; descent++, top++) {
            point *const next = &s->stack[top + 1];
            kernel_double(ON(URGENT), next, next - 1, &s->curve);
            kernel_double(TIMES(URGENT, 2 * *descent - 1), next, next, &s->curve);
        }
        if (step == 0) {
            kernel_walk_start(ON(URGENT), &s->curve, &SLOTS->holds, &s->stack[top], start);
        }
        isogeny *const map = &s->ring[step % WALK_RING];
        engine_after(URGENT, used[step % WALK_RING]);
        engine_after(URGENT + 1, kernel_isogeny4(ON(URGENT), map, &s->curve, &s->stack[top--]));
        if (!descends) {
            engine_after(URGENT, used[(step - 1) % WALK_RING]);
        }
        done = kernel_evaluate4(ON(URGENT), &s->stack[top], &s->stack[top], map);
        used[step % WALK_RING] =
            top ? kernel_evaluate4(EACH(URGENT + 1, top, point), s->stack, s->stack, map) : 0;
    }
    return done;
}

unsigned greatest_model(const models *slots, engine_ticket made, curve_bytes a) {
    struct {
        encoding encoded[MODELS];
        number exist;
    } read;
    engine_store((uint32_t *)&read, (const integer *)slots, sizeof read / sizeof(number), made);
    const unsigned best = keep_greatest(read.encoded, MODELS);
    if (a != NULL) {
        field_pack(a[0], ELEMENT_BYTES, read.encoded->parts[0]);
        field_pack(a[1], ELEMENT_BYTES, read.encoded->parts[1]);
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
