/* Erasing and comparing secrets. */
#ifndef SIKE_SECRET_H
#define SIKE_SECRET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroing that the compiler may not drop. */
static inline void wipe(uint32_t *words, size_t bytes) {
    for (volatile uint32_t *word = words; word < words + bytes / sizeof *words; word++) {
        *word = 0;
    }
}

/* Reads every byte, wherever the two differ. */
static inline bool same_bytes(const uint8_t *a, const uint8_t *b, size_t bytes) {
    uint8_t difference = 0;
    for (size_t i = 0; i < bytes; i++) {
        difference |= a[i] ^ b[i];
    }
    return difference == 0;
}

#endif
