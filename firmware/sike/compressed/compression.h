/* What is generated for a compressed set, beside its sike_constants. Firmware holds one such set at most.
 * "Elements" are for engine_load_elements, and "integers" for engine_load. */
#ifndef SIKE_COMPRESSION_H
#define SIKE_COMPRESSION_H

#include "constants.h"

/* The units whose order is a power of `prime`. Their logarithms are looked up `window` digits at a time. */
typedef struct {
    const uint32_t *inverse_base; /* two elements */
    const uint32_t
        *table; /* hashed by a unit's fingerprint: the bits of that above `mask`, and its logarithm */
    const uint16_t *sizes; /* the digits of each part that is halved, from the whole down; and then 0 */
    uint16_t mask;
    uint16_t cofactor_digits; /* of the other prime, in p + 1 */
    uint16_t radix;           /* prime^window */
    uint8_t prime, window;
} unit_group;

/* A subtree of the sender's strategy, which is walked twice because its part of the trail would not fit. */
typedef struct {
    uint8_t first_step, steps;
    uint8_t height;   /* where its kernel lies in the walk's stack */
    uint8_t strategy; /* where its entries start */
} trail_stage;

typedef struct {
    const uint8_t *strategy; /* of the sender's walk, which decides a ciphertext's sign */
    unit_group two, three;
    const trail_stage *stages;
    const uint32_t *prime;        /* one integer */
    const uint32_t *dual_seed;    /* the x of [3^(e3 - 1)]Q3: two integers */
    const uint32_t *u2, *u3;      /* for Elligator: two elements each */
    const uint32_t *start_a;      /* two elements */
    const uint32_t *miller_bases; /* for P2 and then Q2: the elements of a model, a line and a jacobian */
    const uint32_t *suits;        /* bit ρ is the flag of the curves on which ρ may give a basis */
    const uint32_t *order3;       /* a residue: 3^e3 */
    const uint32_t *radix3;       /* and the square of Montgomery's R, modulo that */
    uint32_t negated_inverse3;    /* -1 / 3^e3, modulo 2^32 */
    uint16_t ephemeral_bits;
    uint8_t stage_count;
} compression_constants;

extern const compression_constants sike_compression;

#endif
