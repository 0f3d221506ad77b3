/* Between little-endian bytes, as keys hold them, and slots. The header of a user's kernels includes this.
 * A length is at most 4 · FIELD_WORDS. Time depends on lengths alone. */
#ifndef FIELD_BYTES_H
#define FIELD_BYTES_H

#include "field_words.h"

#define FIELD_BYTES ((FIELD_BITS + 7) / 8)

static inline bool field_takes_bytes(size_t length) {
    if (length > sizeof(uint32_t[FIELD_WORDS])) {
        engine_refuse("a slot was given more bytes than it holds");
        return false;
    }
    return true;
}

/* Gives the words that engine_load takes, and whether they are below p. */
static inline bool field_unpack(uint32_t words[FIELD_WORDS], const uint8_t *bytes, size_t length) {
    uint32_t borrow = 0;
    for (size_t i = 0; i < FIELD_WORDS; i++) {
        uint32_t word = 0;
        size_t at = 4 * i;
        if (at + 4 <= length) {
            word = bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16 | (uint32_t)bytes[at + 3] << 24;
        } else {
            for (; at < length; at++) {
                word |= (uint32_t)bytes[at] << at % 4 * 8;
            }
        }
        words[i] = word;
        borrow = ((uint64_t)word - field_prime[i] - borrow) >> 63;
    }
    return field_takes_bytes(length) & borrow;
}

/* The lowest `length` bytes of what engine_store or field_read gave. */
static inline void field_pack(uint8_t *bytes, size_t length, const uint32_t words[FIELD_WORDS]) {
    if (field_takes_bytes(length)) {
        for (size_t at = 0; at < length; at++) {
            bytes[at] = (uint8_t)(words[at / 4] >> at % 4 * 8);
        }
    }
}

/* field_write from bytes. If they are not below p, it writes 0 and returns false. */
static inline bool field_write_bytes(engine_queue queue, fp *to, const uint8_t *bytes, size_t length) {
    uint32_t words[FIELD_WORDS];
    const bool canonical = field_unpack(words, bytes, length);
    for (size_t i = 0; i < FIELD_WORDS; i++) {
        words[i] &= -(uint32_t)canonical;
    }
    field_write(queue, to, words);
    return canonical;
}

static inline void field_read_bytes(engine_queue queue, uint8_t *bytes, size_t length, const fp *from) {
    uint32_t words[FIELD_WORDS];
    field_read(queue, words, from);
    field_pack(bytes, length, words);
}

#endif
