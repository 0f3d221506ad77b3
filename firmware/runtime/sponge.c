/* sponge.h on the Keccak core. Stores are posted, so the CPU runs on while the core permutes. */
#include "sponge.h"

#include <generated/mem.h>
#include <generated/soc.h>

#define KECCAK ((volatile uint32_t *)KECCAK_BASE)

typedef uint32_t __attribute__((may_alias)) word;

static uint8_t suffix;

/* The state is zero already, unless the last hash was left unfinished. */
void sponge_shake256(void) {
    KECCAK[KECCAK_WIPE] = 1;
    suffix = SPONGE_SHAKE_SUFFIX;
}

void sponge_sha3_256(void) {
    sponge_shake256();
    suffix = SPONGE_SHA3_SUFFIX;
}

void sponge_cshake256(uint16_t domain) {
    sponge_shake256();
    suffix = SPONGE_CSHAKE_SUFFIX;
    KECCAK[KECCAK_DATA] = (uint32_t)SPONGE_CSHAKE_START(domain);
    KECCAK[KECCAK_DATA] = (uint32_t)(SPONGE_CSHAKE_START(domain) >> 32);
    for (int i = 2; i < SPONGE_RATE / 4; i++) {
        KECCAK[KECCAK_DATA] = 0;
    }
}

void sponge_absorb(const uint8_t *in, size_t length) {
    const uint8_t *end = in + length;
    while (in != end) {
        if ((uintptr_t)in % 4 || end - in < 4) {
            *(volatile uint8_t *)&KECCAK[KECCAK_DATA] = *in++;
            continue;
        }
        const uint8_t *words_end = end - (uintptr_t)end % 4;
        do {
            KECCAK[KECCAK_DATA] = *(const word *)in;
            in += 4;
        } while (in != words_end);
    }
}

void sponge_pad(void) {
    KECCAK[KECCAK_FINISH] = suffix;
}

uint32_t sponge_squeeze(void) {
    return KECCAK[KECCAK_DATA];
}

void sponge_finish(uint8_t *out, size_t length) {
    KECCAK[KECCAK_FINISH] = suffix;
    for (; length >= 4 && (uintptr_t)out % 4 == 0; length -= 4, out += 4) {
        *(word *)out = KECCAK[KECCAK_DATA];
    }
    uint32_t squeezed = 0;
    for (size_t i = 0; i < length; i++) {
        squeezed = i % 4 ? squeezed >> 8 : KECCAK[KECCAK_DATA];
        out[i] = (uint8_t)squeezed;
    }
    KECCAK[KECCAK_WIPE] = 1;
}
