#include "element.h"

#define LIMB_MASK ((limb)-1 >> (8 * sizeof(limb) - FIELD_LIMB_BITS))

const fp field_zero = {{0}}, field_one = {FIELD_ONE};

/* Hides a mask's two values from the compiler, which might otherwise branch on them. */
static limb opaque(limb mask) {
    __asm__("" : "+r"(mask));
    return mask;
}

void fp_from_words(fp *c, const uint32_t words[INTEGER_WORDS]) {
#pragma GCC unroll 40
    for (unsigned i = 0; i < FIELD_LIMBS; i++) {
        const unsigned at = i * FIELD_LIMB_BITS;
        limb value = 0;
        for (unsigned w = at / 32; w < INTEGER_WORDS && 32 * w < at + FIELD_LIMB_BITS; w++) {
            value |= 32 * w < at ? words[w] >> at % 32 : (limb)words[w] << (32 * w - at);
        }
        c->limbs[i] = value & LIMB_MASK;
    }
}

static void to_integer(integer *x, const fp *a) {
    *x = (integer){{0}};
    limb carry = 0;
    for (unsigned i = 0, at = 0; i < FIELD_LIMBS; i++, at += FIELD_LIMB_BITS) {
        const limb sum = a->limbs[i] + carry, value = sum & LIMB_MASK;
        carry = sum >> (FIELD_LIMB_BITS - 1) >> 1;
        for (unsigned w = at / 32; w < INTEGER_WORDS && 32 * w < at + FIELD_LIMB_BITS; w++) {
            x->words[w] |= (uint32_t)(32 * w < at ? value << at % 32 : value >> (32 * w - at));
        }
    }
}

void fp_decode(fp *c, const integer *x) {
    static const fp r_squared = {FIELD_R_SQUARED};
    fp_from_words(c, x->words);
    fp_mul(c, c, &r_squared);
}

/* The product with the integer 1 lies in [0, p], and p itself stands for zero. */
void fp_encode(integer *x, const fp *a) {
    static const fp unit = {{1}};
    fp plain;
    limb below_p = 0;
    fp_mul(&plain, a, &unit);
    to_integer(x, &plain);
    integer_is_canonical(&below_p, x);
    for (unsigned i = 0; i < INTEGER_WORDS; i++) {
        x->words[i] &= (uint32_t)below_p;
    }
}

void fp_is_zero(limb *mask, const fp *a) {
    integer x;
    uint64_t any = 0;
    fp_encode(&x, a);
    for (unsigned i = 0; i < INTEGER_WORDS; i++) {
        any |= x.words[i];
    }
    *mask = opaque(-(limb)((any - 1) >> 63));
}

void integer_is_canonical(limb *mask, const integer *x) {
    static const integer p = {FIELD_P_WORDS};
    uint64_t borrow = 0;
    for (unsigned i = 0; i < INTEGER_WORDS; i++) {
        borrow = ((uint64_t)x->words[i] - p.words[i] - borrow) >> 63;
    }
    *mask = opaque(-(limb)borrow);
}

void integer_from_mask(integer *x, const limb *mask) {
    *x = (integer){{(uint32_t)*mask & 1}};
}

void integer_append(integer *y, const integer *x, const limb *mask) {
    uint32_t carry = (uint32_t)*mask & 1;
    for (unsigned i = 0; i < INTEGER_WORDS; i++) {
        const uint32_t word = x->words[i];
        y->words[i] = word << 1 | carry;
        carry = word >> 31;
    }
}

void integer_bit(limb *mask, const integer *x, unsigned index) {
    *mask = opaque(-(limb)(x->words[index / 32] >> index % 32 & 1));
}

void fp_swap(fp *c, fp *d, const fp *a, const fp *b, const limb *mask) {
    const limb when = *mask;
#pragma GCC unroll 4
    for (unsigned i = 0; i < FIELD_LIMBS; i++) {
        const limb x = a->limbs[i], y = b->limbs[i], change = when & (x ^ y);
        c->limbs[i] = x ^ change;
        d->limbs[i] = y ^ change;
    }
}
