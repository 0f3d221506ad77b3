#include "residues.h"

#include "secret.h"

void words_copy(uint32_t *to, const uint32_t *from, unsigned count) {
    for (volatile uint32_t *word = to; word < to + count; word++) {
        *word = *from++;
    }
}

bool words_below(const uint32_t *a, const uint32_t *b, unsigned count) {
    uint32_t borrow = 0;
    for (unsigned i = 0; i < count; i++) {
        borrow = (uint32_t)(((uint64_t)a[i] - b[i] - borrow) >> 63);
    }
    return borrow;
}

void words_scale(uint32_t *a, unsigned count, uint32_t factor, uint32_t term) {
    for (unsigned i = 0; i < count; i++) {
        const uint64_t both = (uint64_t)a[i] * factor + term;
        a[i] = (uint32_t)both;
        term = (uint32_t)(both >> 32);
    }
}

/* sum += a · factor, in `count` words. Returns the carry. */
__attribute__((noinline)) static uint32_t accumulate(uint32_t *sum, const uint32_t *a, uint32_t factor,
                                                     unsigned count) {
    uint32_t carry = 0;
    for (const uint32_t *const end = sum + count; sum < end; sum++, a++) {
        const uint64_t both = (uint64_t)*a * factor + *sum + carry;
        *sum = (uint32_t)both;
        carry = (uint32_t)(both >> 32);
    }
    return carry;
}

void residue_keep_bits(residue *a, unsigned bits) {
    for (unsigned i = bits / 32; i < RESIDUE_WORDS; i++) {
        a->words[i] &= i == bits / 32 ? (1U << bits % 32) - 1 : 0;
    }
}

unsigned residue_mod_three(const residue *a) {
    uint32_t sum = 0;
    for (unsigned i = 0; i < RESIDUE_WORDS; i++) {
        sum += a->words[i] % 3; /* 2^32 is 1 modulo 3 */
    }
    return sum % 3;
}

void even_negate(residue *a) {
    for (unsigned i = 0; i < RESIDUE_WORDS; i++) {
        a->words[i] = ~a->words[i];
    }
    words_scale(a->words, RESIDUE_WORDS, 1, 1);
}

void even_add(residue *sum, const residue *a) {
    accumulate(sum->words, a->words, 1, RESIDUE_WORDS);
}

void even_accumulate(residue *sum, const residue *a, const residue *b) {
    for (unsigned i = 0; i < RESIDUE_WORDS; i++) {
        accumulate(&sum->words[i], a->words, b->words[i], RESIDUE_WORDS - i);
    }
}

/* Hensel's division: each word of the quotient clears a word of the dividend. */
void even_divide(residue *a, const residue *odd) {
    uint32_t inverse = odd->words[0];
    for (unsigned bits = 3; bits < 32; bits *= 2) {
        inverse *= 2 - odd->words[0] * inverse;
    }
    even_negate(a);
    for (unsigned i = 0; i < RESIDUE_WORDS; i++) {
        const uint32_t digit = 0 - a->words[i] * inverse;
        accumulate(&a->words[i], odd->words, digit, RESIDUE_WORDS - i);
        a->words[i] = digit;
    }
}

/* difference = a - b, with 3^e3 added if that is negative. */
static void subtract(residue *difference, const uint32_t *a, const uint32_t *b) {
    uint32_t borrow = 0;
    for (unsigned i = 0; i < RESIDUE_WORDS; i++) {
        const uint64_t both = (uint64_t)a[i] - b[i] - borrow;
        difference->words[i] = (uint32_t)both;
        borrow = (uint32_t)(both >> 63);
    }
    accumulate(difference->words, sike_compression.order3, borrow, RESIDUE_WORDS);
}

void odd_negate(residue *a) {
    const residue zero = {{0}};
    subtract(a, zero.words, a->words);
}

void odd_add(residue *sum, const residue *a) {
    accumulate(sum->words, a->words, 1, RESIDUE_WORDS);
    subtract(sum, sum->words, sike_compression.order3);
}

/* Montgomery's product, a row at a time. 3^e3 leaves a bit spare in the top word, so no row overflows. */
static void reduce_product(residue *product, const uint32_t *a, const uint32_t *b) {
    const uint32_t *const order = sike_compression.order3;
    uint32_t sum[RESIDUE_WORDS];
    wipe(sum, sizeof sum);
    for (unsigned row = 0; row < RESIDUE_WORDS; row++) {
        const uint32_t digit = b[row], quotient = (sum[0] + a[0] * digit) * sike_compression.negated_inverse3;
        uint64_t multiplied = 0, reduced = 0;
#ifndef __OPTIMIZE_SIZE__
#pragma GCC unroll 12
#endif
        for (unsigned i = 0; i < RESIDUE_WORDS; i++) {
            multiplied = (uint64_t)a[i] * digit + sum[i] + (multiplied >> 32);
            reduced = (uint64_t)order[i] * quotient + (uint32_t)multiplied + (reduced >> 32);
            if (i > 0) {
                sum[i - 1] = (uint32_t)reduced;
            }
        }
        sum[RESIDUE_WORDS - 1] = (uint32_t)(multiplied >> 32) + (uint32_t)(reduced >> 32);
    }
    subtract(product, sum, order);
}

void odd_multiply(residue *product, const residue *factor, const residue *a) {
    reduce_product(product, factor->words, a->words);
}

void odd_factor(residue *factor, const residue *a) {
    reduce_product(factor, sike_compression.radix3, a->words);
}

/* Newton's method, x → 2x - ax², from a itself: that is its own inverse modulo 3. */
void odd_inverse_factor(residue *factor, const residue *a) {
    residue given, excess;
    odd_factor(&given, a);
    words_copy(factor->words, given.words, RESIDUE_WORDS);
    for (unsigned digits = 1; digits < sike_compression.three.sizes[0]; digits *= 2) {
        odd_multiply(&excess, factor, factor);
        odd_multiply(&excess, &excess, &given);
        subtract(&excess, factor->words, excess.words);
        odd_add(factor, &excess);
    }
}
