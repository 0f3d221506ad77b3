#include "stream.h"

#include "sponge.h"

static stream_place open;
static uint32_t left; /* the bytes of the sponge's last word that have not been read */

static inline uint32_t next_byte(void) {
    left = open.position++ % 4 == 0 ? sponge_squeeze() : left >> 8;
    return left & 0xFF;
}

void stream_go(stream_place place) {
    sponge_shake256();
    sponge_absorb(place.seed, SEED_BYTES);
    sponge_absorb((const uint8_t *)place.name, 3);
    sponge_pad();
    open = place;
    for (open.position = 0; open.position + 4 <= place.position; open.position += 4) {
        (void)sponge_squeeze();
    }
    while (open.position != place.position) {
        (void)next_byte();
    }
}

stream_place stream_here(void) {
    return open;
}

__attribute__((noinline)) void stream_read(uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        bytes[i] = (uint8_t)next_byte();
    }
}

static size_t read_bits(uint8_t *bytes, unsigned bits) {
    const size_t length = (bits + 7) / 8 + 8;
    stream_read(bytes, length - 1);
    bytes[length - 1] = (uint8_t)next_byte() & 0xFF >> (8 * length - bits - 64);
    return length;
}

__attribute__((noinline)) void draw(big *to, const big *range, unsigned bits) {
    uint8_t bytes[4 * (CLASS_WORDS + 3)];
    big_failed |= bits > CLASS_BITS + 2;
    big_from_bytes(to, bytes, big_failed ? 0 : read_bits(bytes, bits));
    big_divide(NULL, to, to, range);
}

__attribute__((noinline)) uint32_t draw_small(uint32_t range, unsigned bits) {
    uint8_t bytes[16];
    size_t length = read_bits(bytes, bits);
    uint32_t rest = length % 2 != 0 ? bytes[--length] : 0;
    for (; length != 0; length -= 2) {
        rest = (rest << 16 | (uint32_t)bytes[length - 1] << 8 | bytes[length - 2]) % range;
    }
    return rest;
}

void stream_close(void) {
    sponge_shake256();
    *(volatile uint32_t *)&left = 0;
    *(volatile uint32_t *)&open.position = 0;
}
