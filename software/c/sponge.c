/* The sponge, on keccak_f1600. */
#include "keccak.h"
#include "sponge_state.h"

static void add_byte(sponge_state *sponge, unsigned at, uint8_t byte) {
    const uint32_t half = (uint32_t)byte << 8 * (at % 4);
    sponge->lanes[at / 8] ^= at % 8 < 4 ? half : (uint64_t)half << 32;
}

static unsigned next_place(sponge_state *sponge) {
    if (sponge->used == SPONGE_RATE) {
        keccak_f1600(sponge->lanes);
        sponge->used = 0;
    }
    return sponge->used++;
}

static void clear(sponge_state *sponge) {
    for (volatile uint64_t *lane = sponge->lanes; lane < sponge->lanes + 25; lane++) {
        *lane = 0;
    }
    sponge->used = 0;
}

void sponge_shake256_in(sponge_state *sponge) {
    clear(sponge);
    sponge->suffix = SPONGE_SHAKE_SUFFIX;
}

void sponge_cshake256_in(sponge_state *sponge, uint16_t domain) {
    clear(sponge);
    sponge->suffix = SPONGE_CSHAKE_SUFFIX;
    sponge->lanes[0] = SPONGE_CSHAKE_START(domain);
    sponge->used = SPONGE_RATE;
}

void sponge_absorb_in(sponge_state *sponge, const uint8_t *in, size_t length) {
    for (size_t i = 0; i < length; i++) {
        add_byte(sponge, next_place(sponge), in[i]);
    }
}

void sponge_pad_in(sponge_state *sponge) {
    add_byte(sponge, next_place(sponge), sponge->suffix);
    add_byte(sponge, SPONGE_RATE - 1, 0x80);
    sponge->used = SPONGE_RATE;
}

uint8_t sponge_byte_in(sponge_state *sponge) {
    const unsigned at = next_place(sponge);
    return (uint8_t)(sponge->lanes[at / 8] >> 8 * (at % 8));
}

void sponge_finish_in(sponge_state *sponge, uint8_t *out, size_t length) {
    sponge_pad_in(sponge);
    for (size_t i = 0; i < length; i++) {
        out[i] = sponge_byte_in(sponge);
    }
    clear(sponge);
}
