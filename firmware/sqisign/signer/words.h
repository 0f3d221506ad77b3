/* The rows that every long product is made of. Their time depends on `count` alone. */
#ifndef WORDS_H
#define WORDS_H

#include <stddef.h>
#include <stdint.h>

/* to += from · k, and to −= from · k. Each gives the word that overflows. */
uint32_t words_add_times(uint32_t *restrict to, const uint32_t *restrict from, size_t count, uint32_t k);
uint32_t words_take_times(uint32_t *restrict to, const uint32_t *restrict from, size_t count, uint32_t k);

/* The C library's memcpy and memset go by bytes here. */
void words_copy(uint32_t *to, const uint32_t *from, size_t count);
void words_clear(uint32_t *to, size_t count);

/* 1 / odd modulo 2^32, by Newton's method. */
static inline uint32_t word_inverse(uint32_t odd) {
    uint32_t inverse = (3 * odd) ^ 2;
    for (unsigned i = 0; i < 3; i++) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

/* An r from 0 to `odd` for which the words are −r · 2^(32 · count) modulo `odd`. It needs no division. */
static inline uint32_t words_residue(const uint32_t *words, size_t count, uint32_t odd, uint32_t inverse) {
    uint32_t r = 0;
    for (size_t i = 0; i < count; i++) {
        r = (uint32_t)((uint64_t)((words[i] - r) * inverse) * odd >> 32) + (words[i] < r);
    }
    return r;
}

#endif
