/* Comparing secrets. */
#ifndef SIKE_SAME_H
#define SIKE_SAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads every byte, wherever the two differ. */
static inline bool same_bytes(const uint8_t *a, const uint8_t *b, size_t bytes) {
    uint8_t difference = 0;
    for (size_t i = 0; i < bytes; i++) {
        difference |= a[i] ^ b[i];
    }
    return difference == 0;
}

#endif
