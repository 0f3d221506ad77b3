/* firmware/sponge.h for a whole program, which has one sponge. */
#include "sponge_state.h"

static SPONGE_IN_THIS_FRAME;

void(sponge_shake256)(void) {
    sponge_shake256();
}

void sponge_sha3_256(void) {
    sponge_shake256();
    frames_sponge.suffix = SPONGE_SHA3_SUFFIX;
}

void(sponge_cshake256)(uint16_t domain) {
    sponge_cshake256(domain);
}

void(sponge_absorb)(const uint8_t *in, size_t length) {
    sponge_absorb(in, length);
}

void(sponge_finish)(uint8_t *out, size_t length) {
    sponge_finish(out, length);
}

void sponge_pad(void) {
    sponge_pad_in(&frames_sponge);
}

uint32_t sponge_squeeze(void) {
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++) {
        word |= (uint32_t)sponge_byte_in(&frames_sponge) << 8 * i;
    }
    return word;
}
