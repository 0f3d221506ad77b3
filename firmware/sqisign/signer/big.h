/* Signed integers, each as long as its value. Their time depends on their values.
 *
 * A result must not be an operand, unless it is the one that the function changes, or its comment allows
 * that.
 */
#ifndef BIG_H
#define BIG_H

#include <stdbool.h>

#include "signer_sizes.h" /* generated */
#include "words.h"

enum { CLASS_WORDS = (CLASS_BITS + 31) / 32, BIG_WORDS = 2 * CLASS_WORDS + 3 };

typedef struct {
    unsigned size; /* the top word is not zero */
    bool negative; /* which zero is not */
    uint32_t words[BIG_WORDS];
} big;

/* Set by a result that is too long, or a division by zero. No genuine key leads to either. */
extern bool big_failed;

void big_set(big *to, int32_t value);
void big_copy(big *to, const big *from);
void big_from_words(big *to, const uint32_t *words, size_t count);
void big_from_bytes(big *to, const uint8_t *bytes, size_t length);

/* Its magnitude's lowest words or bytes. */
void big_to_words(uint32_t *words, size_t count, const big *from);
void big_to_bytes(uint8_t *bytes, size_t length, const big *from);

/* Of the magnitudes: its bits; its 32 bits from `lowest` up; and the sign of the difference. */
unsigned big_bits(const big *a);
uint32_t big_word_at(const big *a, unsigned lowest);
int big_compare(const big *a, const big *b);

static inline uint32_t big_low(const big *a) {
    return a->size != 0 ? a->words[0] : 0;
}

static inline bool big_is_unit(const big *a) {
    return a->size == 1 && a->words[0] == 1;
}

static inline void big_negate(big *a) {
    a->negative = !a->negative && a->size != 0;
}

void big_add_small(big *to, int32_t k);
void big_add_times(big *to, const big *a, int32_t k);

/* to += sign · a · b, where `sign` is 1 or −1. */
void big_add_product(big *to, const big *a, const big *b, int sign);

/* Any of these may take its result as an operand. A shift is of the magnitude, and down if `up` is negative.
 */
void big_multiply(big *to, const big *a, const big *b);
void big_shift(big *to, const big *a, int up);

/* Rounds down, for b > 0. Either result may be NULL. */
void big_divide(big *quotient, big *rest, const big *a, const big *b);

/* Of the magnitude, by a number below 2^16. `quotient` may be NULL. */
uint32_t big_divide_small(big *quotient, const big *a, uint32_t by);

/* The nearest to a / b, for b > 0. A half goes towards zero. */
void big_nearest(big *to, const big *a, const big *b);

/* Rounds down. */
void big_root(big *to, const big *a);

#endif
