/* What the engine's modular.c shares with that of the software back ends. */
#ifndef MODULAR_CHECKS_H
#define MODULAR_CHECKS_H

#include "modular.h"

#define MODULAR_ID 2U /* no header's, since those are odd */
#define MODULAR_MOST_WORDS ((MODULAR_MOST_BITS + 31) / 32)

static inline bool modular_is_set(void) {
    if (engine_opened != MODULAR_ID) {
        engine_refuse("no modulus is set: modular_set() must come first");
    }
    return engine_opened == MODULAR_ID;
}

/* The modulus's bits, or 0 after a fault. */
static inline unsigned modular_length(const uint32_t *modulus, size_t count) {
    if (count == 0 || modulus[0] % 2 == 0) {
        engine_refuse("the modulus is not odd");
        return 0;
    }
    size_t top = count - 1;
    while (modulus[top] == 0) {
        top--;
    }
    unsigned bits = 32 * (unsigned)top + 1;
    for (uint32_t rest = modulus[top], step = 16; step != 0; step /= 2) {
        const uint32_t by = step * (rest >> step != 0);
        bits += by;
        rest >>= by;
    }
    if (count > MODULAR_MOST_WORDS || bits > MODULAR_MOST_BITS) {
        engine_refuse("the modulus is longer than the " MODULAR_MOST_BITS_TEXT " bits that this build takes");
        return 0;
    }
    return bits;
}

/* -1 / odd modulo 2^32, by Newton's method. */
static inline uint32_t modular_negated_inverse(uint32_t odd) {
    uint32_t inverse = (3 * odd) ^ 2; /* right to five bits */
    for (unsigned i = 0; i < 3; i++) {
        inverse *= 2 - odd * inverse;
    }
    return -inverse;
}

#endif
