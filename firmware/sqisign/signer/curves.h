/* A signer's work on the engine. Its calls depend on no secret, and each point gets random coordinates first.
 * Each function opens the field, wipes the engine at its end, and gives NULL or what failed. */
#ifndef CURVES_H
#define CURVES_H

#include "../sqisign.h"
#include "scalars.h"

/* A curve, and the X and Z of P, Q and P − Q, which generate its 2-power torsion or a part of it. */
typedef struct {
    curve_bytes a;
    uint8_t basis[sizeof(basis)][ELEMENT_BYTES];
} based_curve;

/* A random element. */
typedef uint8_t mask[sizeof(curve_bytes)];

extern const based_curve starting_curve;

/* Follows the chain whose generators are the two bases, brought down to order 2^bits, times the two matrices.
 * The second matrix may be NULL. Gives `count` of its ends, each with the first basis's image. */
failure follow(based_curve *ends, unsigned count, const based_curve *const from[CURVES],
               const matrix *const times[CURVES], unsigned bits, const mask random);

/* Finds the curve's hint, and the matrix that takes the hint's basis of order 2^bits to `lowered` doublings
 * of the given one. The curve is public. */
failure express(matrix *to, uint8_t *hint, const based_curve *on, unsigned lowered, unsigned bits,
                const mask random);

#endif
