/* sponge.h on the core's Keccak, by whole words, for a host of either byte order. */
#include "sponge.h"

#include "litesike_registers.h"

static uint8_t suffix;

void sponge_shake256(void) {
    keccak_wipe_write(1);
    suffix = SPONGE_SHAKE_SUFFIX;
}

void sponge_sha3_256(void) {
    sponge_shake256();
    suffix = SPONGE_SHA3_SUFFIX;
}

void sponge_cshake256(uint16_t domain) {
    sponge_shake256();
    suffix = SPONGE_CSHAKE_SUFFIX;
    uint64_t block = SPONGE_CSHAKE_START(domain);
    for (int i = 0; i < SPONGE_RATE / 4; i++, block >>= 32) {
        keccak_data_write((uint32_t)block);
    }
}

void sponge_absorb(const uint8_t *in, size_t length) {
    for (; length >= 4; length -= 4, in += 4) {
        keccak_data_write(in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24);
    }
    for (; length > 0; length--) {
        keccak_byte_write(*in++);
    }
}

void sponge_pad(void) {
    keccak_finish_write(suffix);
}

uint32_t sponge_squeeze(void) {
    return keccak_data_read();
}

void sponge_finish(uint8_t *out, size_t length) {
    sponge_pad();
    uint32_t squeezed = 0;
    for (size_t i = 0; i < length; i++) {
        squeezed = i % 4 != 0 ? squeezed >> 8 : keccak_data_read();
        out[i] = (uint8_t)squeezed;
    }
    keccak_wipe_write(1);
}
