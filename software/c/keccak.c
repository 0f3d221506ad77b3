/* Keccak-f[1600], step by step as FIPS 202 defines it. Unrolling folds each index and rotation into a
 * constant. */
#include "keccak.h"

#define UNROLL _Pragma("GCC unroll 25")

static uint64_t rotate(uint64_t lane, unsigned by) {
    return lane << by % 64 | lane >> (64 - by % 64) % 64;
}

static void theta(uint64_t state[25]) {
    uint64_t parity[5];
    UNROLL for (unsigned x = 0; x < 5; x++) {
        parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
    }
    UNROLL for (unsigned i = 0; i < 25; i++) {
        state[i] ^= parity[(i + 4) % 5] ^ rotate(parity[(i + 1) % 5], 1);
    }
}

/* The 24 lanes that pi moves form one cycle, along which rho's rotations are the triangular numbers. */
static void rho_and_pi(uint64_t state[25]) {
    uint64_t moving = state[1];
    unsigned x = 1, y = 0;
    UNROLL for (unsigned t = 1; t <= 24; t++) {
        const unsigned row = (2 * x + 3 * y) % 5;
        x = y;
        y = row;
        const uint64_t displaced = state[x + 5 * y];
        state[x + 5 * y] = rotate(moving, t * (t + 1) / 2);
        moving = displaced;
    }
}

static void chi(uint64_t state[25]) {
    for (uint64_t *row = state; row < state + 25; row += 5) {
        const uint64_t old[5] = {row[0], row[1], row[2], row[3], row[4]};
        UNROLL for (unsigned x = 0; x < 5; x++) {
            row[x] ^= ~old[(x + 1) % 5] & old[(x + 2) % 5];
        }
    }
}

/* Seven bits of the shift register x^8 + x^6 + x^5 + x^4 + 1 make a round's constant. */
static unsigned iota(uint64_t state[25], unsigned shifter) {
    UNROLL for (unsigned j = 0; j < 7; j++) {
        state[0] ^= (uint64_t)(shifter & 1) << ((1U << j) - 1);
        shifter = shifter << 1 ^ (shifter >> 7) * 0x171;
    }
    return shifter;
}

void keccak_f1600(uint64_t state[25]) {
    for (unsigned round = 0, shifter = 1; round < 24; round++) {
        theta(state);
        rho_and_pi(state);
        chi(state);
        shifter = iota(state, shifter);
    }
}
