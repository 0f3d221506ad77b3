/* What a software back end provides: arithmetic modulo one prime p, in Montgomery form with R >= 1000 p.
 *
 * No value is negative, and none is reduced unless a comment says so: "a <= A" means that a is at most A · p.
 * The compiler of the kernels tracks every range, and keeps each below 250.
 * An output may be the very memory of an input of its type. No operand decides a branch or an address. */
#ifndef FIELD_H
#define FIELD_H

#include <stdint.h>

#include "field_sizes.h" /* generated: the names' prefix, `limb`, FIELD_LIMBS, FIELD_LIMB_BITS, FIELD_HAS_* */
#include "keccak.h"

/* The sum of limbs[i] · 2^(FIELD_LIMB_BITS · i). Where limbs have bits to spare, a back end may use those as
 * it likes, but fp_mul gives unsigned limbs. */
typedef struct {
    limb limbs[FIELD_LIMBS];
} fp;

typedef struct {
    fp re, im;
} fp2;

/* c = a + b. */
void fp_add(fp *c, const fp *a, const fp *b);

/* c = a - b + bias, where `bias` is a multiple of p that is no less than b. */
void fp_sub(fp *c, const fp *a, const fp *b, const fp *bias);

/* c = a · b / R. For a <= A and b <= B with A · B <= 1000, c <= 2; indeed c < a · b / R + p. */
void fp_mul(fp *c, const fp *a, const fp *b);

/* A back end may leave out any routine below, and field.c then makes it from the others. */

/* The same for b = a. */
void fp_sqr(fp *c, const fp *a);

/* For both parts of a <= A and of b <= B, with A · B <= 250 and bias = A · p, both parts of c <= 3. */
void fp2_mul(fp2 *c, const fp2 *a, const fp2 *b, const fp *bias);

/* For both parts of a <= A, with A · A <= 250 and bias = A · p, both parts of c <= 2. */
void fp2_sqr(fp2 *c, const fp2 *a, const fp *bias);

/* The halves of fp_mul, which reduce lazily in field.c's fp2_mul. They need limbs with no bits to spare.
 * Given all three, a back end may leave out fp_mul too. */
typedef struct {
    limb limbs[2 * FIELD_LIMBS];
} wide;

/* c = a · b, for any a and b. */
void wide_mul(wide *c, const fp *a, const fp *b);

/* c = a - b mod R^2. */
void wide_sub(wide *c, const wide *a, const wide *b);

/* c = (a + q · p) / R mod R, for any a, and the q below R that makes it an integer. May spoil a. */
void wide_reduce(fp *c, wide *a);

#endif
