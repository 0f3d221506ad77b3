/* What kernels need beyond field.h, for any layout of limbs. A mask is all ones or zero, and may be secret.
 */
#ifndef ELEMENT_H
#define ELEMENT_H

#include "field.h"

/* A scalar, an exponent, or an element as a key holds it. The lowest word comes first.
 * It may lie in the slot of an element. */
typedef struct __attribute__((may_alias)) {
    uint32_t words[INTEGER_WORDS];
} integer;

extern const fp field_zero;
extern const fp field_one;

/* The same number, in limbs. */
void fp_from_words(fp *c, const uint32_t words[INTEGER_WORDS]);

/* c = x · R, and c <= 2. */
void fp_decode(fp *c, const integer *x);

/* x = a / R, in [0, p). */
void fp_encode(integer *x, const fp *a);

void fp_is_zero(limb *mask, const fp *a);
void integer_is_canonical(limb *mask, const integer *x);

/* A bit lies in its slot as the integer 0 or 1. */
void integer_from_mask(integer *x, const limb *mask);

/* y = 2x + the bit. */
void integer_append(integer *y, const integer *x, const limb *mask);

/* `index` is public. */
void integer_bit(limb *mask, const integer *x, unsigned index);

/* (c, d) = (b, a) under the mask, and otherwise (a, b). Either output may be either input. */
void fp_swap(fp *c, fp *d, const fp *a, const fp *b, const limb *mask);

#endif
