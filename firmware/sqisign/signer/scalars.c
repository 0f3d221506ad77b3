#include "scalars.h"

#define ONCE __attribute__((noinline))

enum { ENTRIES = 4 };

/* Of 1, i, ω = (i + j) / 2 and iω + 1. */
static const matrix actions[] = ACTIONS;

static uint32_t *entry(const matrix *m, unsigned place) {
    return (uint32_t *)m + place * SCALAR_WORDS;
}

ONCE static void add_product(scalar to, const scalar a, const scalar b) {
    for (unsigned i = 0; i < SCALAR_WORDS; i++) {
        words_add_times(to + i, a, SCALAR_WORDS - i, b[i]);
    }
}

ONCE static void multiply(scalar to, const scalar a, const scalar b) {
    scalar product;
    words_clear(product, SCALAR_WORDS);
    add_product(product, a, b);
    words_copy(to, product, SCALAR_WORDS);
}

ONCE static void negate_if(scalar a, uint32_t condition) {
    uint64_t sum = condition;
    for (unsigned i = 0; i < SCALAR_WORDS; i++, sum >>= 32) {
        sum += a[i] ^ -condition;
        a[i] = (uint32_t)sum;
    }
}

static void scalar_of(scalar to, const big *a) {
    big_to_words(to, SCALAR_WORDS, a);
    negate_if(to, a->negative);
}

/* Newton's method doubles the words that are right. */
ONCE static void divide(matrix *m, const scalar odd) {
    scalar inverse, error;
    words_clear(inverse, SCALAR_WORDS);
    inverse[0] = word_inverse(odd[0]);
    for (unsigned right = 1; right < SCALAR_WORDS; right *= 2) {
        multiply(error, inverse, odd);
        error[0] = 0;
        negate_if(error, 1);
        error[0] = 1;
        multiply(inverse, inverse, error);
    }
    for (unsigned i = 0; i < ENTRIES; i++) {
        multiply(entry(m, i), entry(m, i), inverse);
    }
}

ONCE void matrix_of(matrix *to, const quaternion *alpha) {
    const big *const parts[] = {&alpha->z1.re, &alpha->z1.im, &alpha->z2.re, &alpha->z2.im};
    words_clear(entry(to, 0), ENTRIES * SCALAR_WORDS);
    for (unsigned n = 0; n < 4; n++) { /* its coordinates are (a − d) / 2, (b − c) / 2, c and d */
        big coordinate;
        scalar factor;
        big_copy(&coordinate, parts[n]);
        if (n < 2) {
            big_add_times(&coordinate, parts[3 - n], -1);
            big_shift(&coordinate, &coordinate, -1);
        }
        scalar_of(factor, &coordinate);
        for (unsigned i = 0; i < ENTRIES; i++) {
            add_product(entry(to, i), entry(&actions[n], i), factor);
        }
    }
}

ONCE void matrix_multiply(matrix *to, const matrix *left, const matrix *right) {
    matrix product;
    for (unsigned i = 0; i < ENTRIES; i++) {
        multiply(entry(&product, i), entry(left, i & 2), entry(right, i & 1));
        add_product(entry(&product, i), entry(left, i | 1), entry(right, i | 2));
    }
    words_copy(entry(to, 0), entry(&product, 0), ENTRIES * SCALAR_WORDS);
}

ONCE void matrix_invert(matrix *m) {
    scalar determinant, kept;
    negate_if(m->b, 1);
    multiply(determinant, m->a, m->d);
    add_product(determinant, m->b, m->c);
    negate_if(m->c, 1);
    words_copy(kept, m->a, SCALAR_WORDS);
    words_copy(m->a, m->d, SCALAR_WORDS);
    words_copy(m->d, kept, SCALAR_WORDS);
    divide(m, determinant);
}

ONCE void matrix_divide(matrix *m, const big *odd) {
    scalar divisor;
    scalar_of(divisor, odd);
    divide(m, divisor);
}

ONCE void matrix_truncate(matrix *m, unsigned bits) {
    for (unsigned i = 0; i < ENTRIES; i++) {
        entry(m, i)[bits / 32] &= (1U << bits % 32) - 1;
        words_clear(entry(m, i) + bits / 32 + 1, SCALAR_WORDS - bits / 32 - 1);
    }
}

ONCE void matrix_read(matrix *to, const uint8_t *bytes, size_t length) {
    words_clear(entry(to, 0), ENTRIES * SCALAR_WORDS);
    for (unsigned i = 0; i < ENTRIES; i++) {
        for (size_t at = 0; at < length; at++) {
            entry(to, i)[at / 4] |= (uint32_t)*bytes++ << at % 4 * 8;
        }
    }
}

ONCE void matrix_write(uint8_t *bytes, size_t length, const matrix *m, unsigned bits) {
    matrix both[2];
    uint64_t borrow = 0; /* of the negative less the matrix, as long numbers with the first entry on top */
    for (unsigned sign = 0; sign < 2; sign++) {
        words_copy(entry(&both[sign], 0), entry(m, 0), ENTRIES * SCALAR_WORDS);
        for (unsigned i = 0; i < ENTRIES; i++) {
            negate_if(entry(&both[sign], i), sign);
        }
        matrix_truncate(&both[sign], bits);
    }
    for (unsigned i = ENTRIES; i-- > 0;) {
        for (unsigned at = 0; at < SCALAR_WORDS; at++) {
            borrow = ((uint64_t)entry(&both[1], i)[at] - entry(&both[0], i)[at] - borrow) >> 63;
        }
    }
    for (unsigned i = 0; i < ENTRIES; i++) {
        for (size_t at = 0; at < length; at++) {
            const uint32_t plain = entry(&both[0], i)[at / 4], negated = entry(&both[1], i)[at / 4];
            *bytes++ = (uint8_t)((plain ^ ((plain ^ negated) & -(uint32_t)borrow)) >> at % 4 * 8);
        }
    }
}
