#include "powers.h"

/* D is CLASS_TOP in its last word, less 1 in the word CLASS_DIP, plus CLASS_OFFSET. */
enum {
    CLASS_DIP = 2 * LAMBDA / 32,
    CLASS_TOP = PRIME_COFACTOR << (PRIME_TWOS + 2 * LAMBDA) % 32,
    WINDOW = 4,
};

typedef uint32_t element[CLASS_WORDS];

typedef struct {
    const uint32_t *words;
    size_t count;
    uint32_t inverse; /* negated */
    bool is_class;
} ring;

void class_prime(big *to) {
    big_set(to, PRIME_COFACTOR);
    big_shift(to, to, PRIME_TWOS);
    big_add_small(to, -1);
    big_shift(to, to, 2 * LAMBDA);
    big_add_small(to, CLASS_OFFSET);
}

/* Montgomery's reduction by columns, each of which has three terms. It gives the carry. */
static uint32_t reduce_by_class(uint32_t *to, uint32_t *wide, uint32_t inverse) {
    enum { COUNT = CLASS_WORDS };
    int64_t sum = 0;
    for (unsigned j = 0; j < COUNT; j++) {
        sum += (int64_t)wide[j] - (j >= CLASS_DIP ? wide[j - CLASS_DIP] : 0);
        sum += j == COUNT - 1 ? (int64_t)wide[0] * CLASS_TOP : 0;
        wide[j] = (uint32_t)sum * inverse;
        sum = (sum + (int64_t)((uint64_t)wide[j] * CLASS_OFFSET)) >> 32;
    }
    for (unsigned j = 0; j < COUNT; j++) {
        sum += (int64_t)wide[COUNT + j] - (j < CLASS_DIP ? wide[COUNT + j - CLASS_DIP] : 0);
        sum += j < COUNT - 1 ? (int64_t)((uint64_t)wide[j + 1] * CLASS_TOP) : 0;
        to[j] = (uint32_t)sum;
        sum >>= 32;
    }
    return (uint32_t)sum;
}

/* The result fits the modulus's words, but need not lie below it. */
__attribute__((noinline)) static void reduce(uint32_t *to, uint32_t *wide, const ring *in) {
    uint32_t carry;
    if (in->is_class) {
        carry = reduce_by_class(to, wide, in->inverse);
    } else {
        for (size_t i = 0; i < in->count; i++) {
            to[i] = words_add_times(wide + i, in->words, in->count, wide[i] * in->inverse);
        }
        carry = words_add_times(to, wide + in->count, in->count, 1);
    }
    if (carry != 0) {
        words_take_times(to, in->words, in->count, 1);
    }
}

static void multiply(uint32_t *to, const uint32_t *a, const uint32_t *b, const ring *in) {
    uint32_t wide[2 * CLASS_WORDS];
    words_clear(wide, in->count);
    for (size_t i = 0; i < in->count; i++) {
        wide[i + in->count] = words_add_times(wide + i, a, in->count, b[i]);
    }
    reduce(to, wide, in);
}

static void square(uint32_t *a, const ring *in) {
    const size_t count = in->count;
    uint32_t wide[2 * CLASS_WORDS], doubled = 0, carry = 0;
    words_clear(wide, count);
    for (size_t i = 0; i < count; i++) {
        wide[i + count] = words_add_times(wide + 2 * i + 1, a + i + 1, count - 1 - i, a[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t low = wide[2 * i], high = wide[2 * i + 1];
        const uint64_t first = (uint64_t)a[i] * a[i] + (low << 1 | doubled) + carry;
        const uint32_t second = (uint32_t)(first >> 32) + (high << 1 | low >> 31);
        wide[2 * i] = (uint32_t)first;
        wide[2 * i + 1] = second;
        carry = second < (uint32_t)(first >> 32);
        doubled = high >> 31;
    }
    reduce(a, wide, in);
}

/* By sliding windows, from a table of the odd powers. */
__attribute__((noinline)) static void power_on_cpu(big *to, const big *base, const big *exponent,
                                                   const big *modulus) {
    const size_t count = modulus->size;
    element odd[1 << (WINDOW - 1)], result;
    big work;
    class_prime(&work);
    const ring in = {modulus->words, count, -word_inverse(modulus->words[0]),
                     big_compare(modulus, &work) == 0};
    big_shift(&work, base, 32 * (int)count);
    big_divide(NULL, &work, &work, modulus);
    big_to_words(odd[0], count, &work);
    multiply(result, odd[0], odd[0], &in);
    for (unsigned i = 1; i < sizeof odd / sizeof *odd; i++) {
        multiply(odd[i], odd[i - 1], result, &in);
    }
    big_set(&work, 1);
    big_shift(&work, &work, 32 * (int)count);
    big_divide(NULL, &work, &work, modulus);
    big_to_words(result, count, &work);
    for (unsigned left = big_bits(exponent); left != 0;) {
        unsigned width = big_word_at(exponent, left - 1) % 2 == 0 ? 1 : left < WINDOW ? left : WINDOW;
        uint32_t digit = big_word_at(exponent, left - width) % (1U << width);
        for (; digit != 0 && digit % 2 == 0; digit /= 2) {
            width--;
        }
        for (left -= width; width != 0; width--) {
            square(result, &in);
        }
        if (digit != 0) {
            multiply(result, result, odd[digit / 2], &in);
        }
    }
    words_clear(work.words, 2 * count);
    words_copy(work.words, result, count);
    reduce(result, work.words, &in);
    big_from_words(to, result, count);
    big_divide(NULL, to, to, modulus);
}

__attribute__((noinline)) void power(big *to, const big *base, const big *exponent, const big *modulus) {
    if (modulus->size > CLASS_WORDS || big_low(modulus) % 2 == 0) {
        big_failed = true;
        big_set(to, 0);
        return;
    }
#ifdef MODULAR_H /* which signer_sizes.h includes if there is an engine */
    if (big_bits(modulus) <= MODULAR_MOST_BITS) {
        residue *const x = ENGINE_WORKSPACE(residue);
        element words;
        big_to_words(words, modulus->size, base);
        modular_set(modulus->words, modulus->size);
        modular_write(x, words);
        modular_power(x, x, exponent->words, big_bits(exponent));
        modular_read(words, x);
        big_from_words(to, words, modulus->size);
        return;
    }
#endif
    power_on_cpu(to, base, exponent, modulus);
}
