#include "words.h"

#include <stdbool.h>

__attribute__((always_inline)) static inline uint32_t column(uint32_t *to, uint64_t product, uint32_t carry,
                                                             bool takes) {
    const uint32_t low = (uint32_t)product + carry, before = *to;
    *to = takes ? before - low : before + low;
    return (uint32_t)(product >> 32) + (low < carry) + (takes ? before < low : before + low < low);
}

/* Products come two at a time, so that the CPU need not wait for its multiplier. */
__attribute__((always_inline)) static inline uint32_t
row(uint32_t *restrict to, const uint32_t *restrict from, size_t count, uint32_t k, bool takes) {
    const uint32_t *const end = from + count;
    uint32_t carry = count % 2 ? column(to++, (uint64_t)*from++ * k, 0, takes) : 0;
    for (; from != end; from += 2, to += 2) {
        const uint64_t first = (uint64_t)from[0] * k, second = (uint64_t)from[1] * k;
        carry = column(to + 1, second, column(to, first, carry, takes), takes);
    }
    return carry;
}

__attribute__((noinline, hot)) uint32_t words_add_times(uint32_t *restrict to, const uint32_t *restrict from,
                                                        size_t count, uint32_t k) {
    return row(to, from, count, k, false);
}

__attribute__((noinline, hot)) uint32_t words_take_times(uint32_t *restrict to, const uint32_t *restrict from,
                                                         size_t count, uint32_t k) {
    return row(to, from, count, k, true);
}

__attribute__((noinline, hot)) void words_copy(uint32_t *to, const uint32_t *from, size_t count) {
    for (volatile uint32_t *word = to; word != to + count;) {
        *word++ = *from++;
    }
}

__attribute__((noinline, hot)) void words_clear(uint32_t *to, size_t count) {
    for (volatile uint32_t *word = to; word != to + count;) {
        *word++ = 0;
    }
}
