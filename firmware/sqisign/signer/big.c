#include "big.h"

/* Each is called from so many places that copies of it would overflow the CPU's cache. */
#define SHARED __attribute__((noinline, hot))

bool big_failed;

static inline void trim(big *a, unsigned size) {
    while (size != 0 && a->words[size - 1] == 0) {
        size--;
    }
    a->size = size;
    a->negative &= size != 0;
}

static inline bool fits(size_t size) {
    if (size > BIG_WORDS) {
        big_failed = true;
    }
    return size <= BIG_WORDS;
}

static inline uint32_t magnitude(int32_t k) {
    return k < 0 ? -(uint32_t)k : (uint32_t)k;
}

void big_set(big *to, int32_t value) {
    to->size = value != 0;
    to->negative = value < 0;
    to->words[0] = magnitude(value);
}

SHARED void big_copy(big *to, const big *from) {
    to->size = from->size;
    to->negative = from->negative;
    words_copy(to->words, from->words, from->size);
}

SHARED void big_from_words(big *to, const uint32_t *words, size_t count) {
    words_copy(to->words, words, count);
    to->negative = false;
    trim(to, (unsigned)count);
}

void big_from_bytes(big *to, const uint8_t *bytes, size_t length) {
    words_clear(to->words, (length + 3) / 4);
    for (size_t at = 0; at < length; at++) {
        to->words[at / 4] |= (uint32_t)bytes[at] << at % 4 * 8;
    }
    to->negative = false;
    trim(to, (unsigned)(length + 3) / 4);
}

__attribute__((noinline)) void big_to_words(uint32_t *words, size_t count, const big *from) {
    words_clear(words, count);
    words_copy(words, from->words, from->size < count ? from->size : count);
}

void big_to_bytes(uint8_t *bytes, size_t length, const big *from) {
    for (unsigned at = 0; at < length; at++) {
        bytes[at] = (uint8_t)big_word_at(from, 8 * at);
    }
}

SHARED unsigned big_bits(const big *a) {
    return a->size == 0 ? 0 : 32 * a->size - (unsigned)__builtin_clz(a->words[a->size - 1]);
}

SHARED uint32_t big_word_at(const big *a, unsigned lowest) {
    const unsigned at = lowest / 32;
    const uint32_t low = at < a->size ? a->words[at] : 0, high = at + 1 < a->size ? a->words[at + 1] : 0;
    return low >> lowest % 32 | high << 1 << (31 - lowest % 32);
}

SHARED int big_compare(const big *a, const big *b) {
    if (a->size != b->size) {
        return a->size < b->size ? -1 : 1;
    }
    for (unsigned i = a->size; i-- > 0;) {
        if (a->words[i] != b->words[i]) {
            return a->words[i] < b->words[i] ? -1 : 1;
        }
    }
    return 0;
}

/* to += ±from · k. */
SHARED static void add_row(big *to, const uint32_t *from, unsigned count, uint32_t k, bool negative) {
    const unsigned size = to->size > count ? to->size : count;
    if (count == 0 || k == 0 || !fits(size + 1)) {
        return;
    }
    uint32_t *at = to->words + count, *const top = to->words + size;
    for (volatile uint32_t *word = to->words + to->size; word <= top; word++) {
        *word = 0;
    }
    if (to->negative == negative || to->size == 0) {
        to->negative = negative;
        for (uint32_t carry = words_add_times(to->words, from, count, k); carry != 0; at++) {
            *at += carry;
            carry = *at < carry;
        }
    } else {
        uint32_t borrow = words_take_times(to->words, from, count, k);
        for (; borrow != 0 && at <= top; at++) {
            const uint32_t before = *at;
            *at = before - borrow;
            borrow = before < borrow;
        }
        if (borrow != 0) {
            to->negative = negative;
            for (at = to->words; *at == 0; at++) {
            }
            for (*at = -*at; at++ < top;) {
                *at = ~*at;
            }
        }
    }
    trim(to, size + 1);
}

void big_add_small(big *to, int32_t k) {
    static const uint32_t one = 1;
    add_row(to, &one, 1, magnitude(k), k < 0);
}

SHARED void big_add_times(big *to, const big *a, int32_t k) {
    add_row(to, a->words, a->size, magnitude(k), a->negative != (k < 0));
}

/* Into a number that is neither. */
SHARED static void multiply(big *to, const big *a, const big *b) {
    const big *const longer = a->size > b->size ? a : b, *const shorter = a->size > b->size ? b : a;
    if (!fits(a->size + b->size)) {
        big_set(to, 0);
        return;
    }
    words_clear(to->words, longer->size);
    for (unsigned i = 0; i < shorter->size; i++) {
        to->words[i + longer->size] =
            words_add_times(to->words + i, longer->words, longer->size, shorter->words[i]);
    }
    to->negative = a->negative != b->negative;
    trim(to, a->size + b->size);
}

SHARED void big_multiply(big *to, const big *a, const big *b) {
    big product;
    multiply(to != a && to != b ? to : &product, a, b);
    if (to == a || to == b) {
        big_copy(to, &product);
    }
}

SHARED void big_add_product(big *to, const big *a, const big *b, int sign) {
    if (b->size == 1) {
        add_row(to, a->words, a->size, b->words[0], (a->negative != b->negative) != (sign < 0));
    } else if (a->size != 0 && b->size != 0) {
        big product;
        multiply(&product, a, b);
        big_add_times(to, &product, sign);
    }
}

SHARED void big_shift(big *to, const big *a, int up) {
    const unsigned skipped = magnitude(up) / 32, by = magnitude(up) % 32, size = a->size;
    to->negative = a->negative;
    if (size == 0 || (up < 0 ? skipped >= size : !fits(size + skipped + 1))) {
        trim(to, 0);
    } else if (up < 0) {
        uint32_t word = a->words[skipped], *at = to->words;
        for (const uint32_t *next = a->words + skipped + 1; next != a->words + size; word = *next++) {
            *at++ = word >> by | *next << 1 << (31 - by);
        }
        *at = word >> by;
        trim(to, size - skipped);
    } else {
        uint32_t above = 0, *at = to->words + size + skipped;
        for (const uint32_t *next = a->words + size; next-- != a->words;) {
            const uint32_t word = *next;
            *at-- = above | word >> 1 >> (31 - by);
            above = word << by;
        }
        *at = above;
        words_clear(to->words, skipped);
        trim(to, size + skipped + 1);
    }
}

__attribute__((noinline)) uint32_t big_divide_small(big *quotient, const big *a, uint32_t by) {
    uint32_t rest = 0;
    for (unsigned i = a->size; i-- > 0;) {
        const uint32_t upper = rest << 16 | a->words[i] >> 16, high = upper / by;
        const uint32_t lower = (upper - high * by) << 16 | (a->words[i] & 0xFFFF), low = lower / by;
        rest = lower - low * by;
        if (quotient != NULL) {
            quotient->words[i] = high << 16 | low;
        }
    }
    if (quotient != NULL) {
        quotient->negative = false;
        trim(quotient, a->size);
    }
    return rest;
}

/* Knuth's algorithm D, on the magnitudes. The digit that it guesses is at most 2 too large. */
static void divide(big *quotient, big *rest, const big *a, const big *b) {
    const unsigned count = b->size, digits = a->size - count + 1;
    const int up = __builtin_clz(b->words[count - 1]);
    big divisor;
    big_shift(&divisor, b, up);
    big_shift(rest, a, up);
    const uint32_t leading = divisor.words[count - 1];
    for (unsigned i = digits; i-- > 0;) {
        uint32_t *const part = rest->words + i, top = part[count];
        uint32_t digit =
            top >= leading ? UINT32_MAX : (uint32_t)(((uint64_t)top << 32 | part[count - 1]) / leading);
        if (digit != 0) {
            for (top -= words_take_times(part, divisor.words, count, digit); top != 0; digit--) {
                top += words_add_times(part, divisor.words, count, 1);
            }
        }
        quotient->words[i] = digit;
    }
    quotient->negative = rest->negative = false;
    trim(quotient, digits);
    trim(rest, count);
    big_shift(rest, rest, -up);
}

__attribute__((noinline)) void big_divide(big *quotient, big *rest, const big *a, const big *b) {
    big q, r;
    big_set(&q, 0);
    big_set(&r, 0);
    if (b->size == 0 || !fits(a->size + 1)) {
        big_failed = true;
    } else if (a->size < b->size) {
        big_from_words(&r, a->words, a->size);
    } else if (b->size == 1 && b->words[0] >> 16 == 0) {
        big_set(&r, (int32_t)big_divide_small(&q, a, b->words[0]));
    } else {
        divide(&q, &r, a, b);
    }
    if (a->negative) {
        big_negate(&q);
        if (r.size != 0) {
            big_add_small(&q, -1);
            big_negate(&r);
            big_add_times(&r, b, 1);
        }
    }
    if (quotient != NULL) {
        big_copy(quotient, &q);
    }
    if (rest != NULL) {
        big_copy(rest, &r);
    }
}

static void nearest_exactly(big *to, const big *a, const big *b) {
    big rest;
    big_divide(to, &rest, a, b);
    big_shift(&rest, &rest, 1);
    const int beyond_half = big_compare(&rest, b);
    big_add_small(to, beyond_half > 0 || (beyond_half == 0 && a->negative));
}

/* Nearly every quotient is small, and the leading bits settle it. */
SHARED void big_nearest(big *to, const big *a, const big *b) {
    enum { KNOWN = 20 };
    const unsigned bits = big_bits(b), longer = big_bits(a);
    if (longer + 1 < bits) {
        big_set(to, 0);
        return;
    }
    if (bits > KNOWN && longer < bits + 30 - KNOWN) {
        /* The top bit of y is set already, which a checker cannot tell. */
        const uint32_t x = big_word_at(a, bits - KNOWN), y = big_word_at(b, bits - KNOWN) | 1U << (KNOWN - 1);
        const uint32_t k = (2 * x + y) / (2 * y), rest = 2 * x + y - 2 * y * k, doubt = 2 * k + 4;
        if (rest > doubt && 2 * y - rest > doubt) {
            big_set(to, a->negative ? -(int32_t)k : (int32_t)k);
            return;
        }
    }
    nearest_exactly(to, a, b);
}

/* Newton's method, from above. */
void big_root(big *to, const big *a) {
    big next;
    big_set(&next, a->size != 0);
    big_shift(&next, &next, (int)(big_bits(a) + 1) / 2);
    do {
        big_copy(to, &next);
        if (to->size != 0) {
            big_divide(&next, NULL, a, to);
            big_add_times(&next, to, 1);
            big_shift(&next, &next, -1);
        }
    } while (big_compare(&next, to) < 0);
}
