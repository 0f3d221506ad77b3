/* The random numbers of one seed. A stream is the sponge's output, so one is open at a time. */
#ifndef STREAM_H
#define STREAM_H

#include "big.h"

enum { SEED_BYTES = 48 };

typedef struct {
    const uint8_t *seed;
    const char *name;  /* of three letters */
    uint32_t position; /* in bytes */
} stream_place;

/* Opens that stream, at that place. */
void stream_go(stream_place place);
stream_place stream_here(void);

void stream_read(uint8_t *bytes, size_t length);

/* From 0 to `range` − 1, out of `bits` + 64 bits. A small range is below 2^16. */
void draw(big *to, const big *range, unsigned bits);
uint32_t draw_small(uint32_t range, unsigned bits);

/* Wipes what is left of it, here and in the sponge. */
void stream_close(void);

#endif
