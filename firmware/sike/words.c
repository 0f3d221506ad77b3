#include "words.h"

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define LITTLE(word) (word)
#else
#define LITTLE(word) __builtin_bswap32(word)
#endif

typedef uint32_t __attribute__((may_alias)) four_bytes;

/* `held` has the next word's lowest `bits` bits. */
__attribute__((noinline)) void words_from_bytes(uint32_t *to, unsigned count, const uint8_t *from,
                                                unsigned size) {
    const uint8_t *const last = from + size;
    uint32_t *const end = to + count, held = 0;
    unsigned bits = 0;
    for (; (uintptr_t)from % 4 != 0 && from != last; bits += 8) {
        held |= (uint32_t)*from++ << bits;
    }
    for (const uint8_t *const whole = from + (size - bits / 8) / 4 * 4; from != whole; from += 4) {
        const uint32_t word = LITTLE(*(const four_bytes *)from);
        *to++ = held | word << bits;
        held = word >> 1 >> (31 - bits);
    }
    while (from != last) {
        held |= (uint32_t)*from++ << bits;
        if ((bits += 8) == 32) {
            *to++ = held;
            held = bits = 0;
        }
    }
    for (; to < end; held = 0) {
        *to++ = held;
    }
}

/* `held` has the `bits` bits that have been read, and not yet written. */
__attribute__((noinline)) void bytes_from_words(uint8_t *to, unsigned size, const uint32_t *from) {
    uint8_t *const last = to + size;
    uint32_t held = 0;
    for (unsigned bits = 0; to != last;) {
        if ((uintptr_t)to % 4 == 0 && last - to >= 4) {
            uint8_t *const whole = last - (uintptr_t)last % 4;
            do {
                const uint32_t word = *from++;
                *(four_bytes *)to = LITTLE(held | word << bits);
                held = word >> 1 >> (31 - bits);
            } while ((to += 4) != whole);
            continue;
        }
        if (bits == 0) {
            held = *from++;
            bits = 32;
        }
        *to++ = (uint8_t)held;
        held >>= 8;
        bits -= 8;
    }
}
