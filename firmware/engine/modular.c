/* modular.h on the gateware, which works modulo the multiple M of the modulus N that ends in z one-bits.
 *
 * kernels/c/modular.py has the kernels. Every value stays within a few times 2^z · N, and only counts modulo
 * N. */
#undef ENGINE_UNCHECKED /* its counts and slots are its caller's */
#include "modular_checks.h"

#include "engine_shape.h"

#define SLOT(name) ENGINE_SLOT(integer, MODULAR_SLOT_##name)
/* Scratch slots that the kernels leave alone. */
#define VALUE ENGINE_SLOT(integer, ENGINE_FIRST_SCRATCH + 2)
#define SQUARE ENGINE_SLOT(integer, ENGINE_FIRST_SCRATCH + 3)
#define EXPONENT ENGINE_SLOT(integer, ENGINE_FIRST_SCRATCH + 4)

enum { PART_WORDS = ENGINE_WORDS - 1 }; /* of an exponent, in one slot */

static const uint32_t kernels[] = MODULAR_KERNELS;
static unsigned lift; /* the kernels' 2H is N · 2^lift */

__attribute__((noinline)) static engine_ticket run(uint32_t call, unsigned times, const void *d,
                                                   const void *a, const void *b) {
    return engine_call(TIMES(0, times), call, MODULAR_TAG, d, a, b, NULL);
}

/* The same on one slot of our own, for 1 to ENGINE_REPEATS times. */
__attribute__((noinline)) static void repeat(uint32_t call, unsigned times, const integer *x) {
    engine_push_call(TIMES(0, times), call, MODULAR_TAG, x, x, x, NULL);
}

/* The `count` words from bit `low` of `from` up. One more must follow them. */
static void take_words(uint32_t *to, const uint32_t *from, unsigned low, size_t count) {
    from += low / 32;
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i] >> low % 32 | from[i + 1] << 1 << (31 - low % 32);
    }
}

static void clear(uint32_t *words, size_t count) {
#pragma GCC unroll 4
    for (volatile uint32_t *word = words; word < words + count; word++) { /* memset goes by bytes */
        *word = 0;
    }
}

/* (a · b + x + *carry), whose high word is the next carry. */
static inline uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t x, uint32_t *carry) {
    const uint64_t both = (uint64_t)a * b + x + *carry;
    *carry = (uint32_t)(both >> 32);
    return (uint32_t)both;
}

/* The bits of z in the word with that number. */
static inline uint32_t within_z(unsigned word) {
    return word < MODULAR_Z / 32 ? UINT32_MAX : word == MODULAR_Z / 32 ? (1U << MODULAR_Z % 32) - 1 : 0;
}

/* `sum` = (M + 1) / 2^z, which is Montgomery's reduction of 1. Two digits a pass halve its loads and stores.
 */
static void find_upper(uint32_t sum[ENGINE_WORDS + 3], const uint32_t *modulus, size_t count) {
    const uint32_t inverse = modular_negated_inverse(modulus[0]), second = count > 1 ? modulus[1] : 0;
    clear(sum, count + 1);
    sum[0] = 1;
#pragma GCC unroll 1
    for (unsigned digit = 0; digit <= MODULAR_Z / 32; digit += 2) {
        uint32_t *at = sum + digit, low_carry = 0, high_carry = 0, before = 0;
        const uint32_t low = at[0] * inverse & within_z(digit);
        multiply_add(low, modulus[0], at[0], &low_carry);
        const uint32_t high = (at[1] + low * second + low_carry) * inverse & within_z(digit + 1);
        low_carry = 0;
#pragma GCC unroll 2
        for (const uint32_t *word = modulus; word < modulus + count; before = *word++, at++) {
            *at = multiply_add(high, before, multiply_add(low, *word, *at, &low_carry), &high_carry);
        }
        at[0] = multiply_add(high, before, low_carry, &high_carry);
        at[1] = high_carry;
    }
    take_words(sum, sum, MODULAR_Z, count);
}

/* Loads H = N · 2^(lift - 1), through `words`. */
static void load_half(uint32_t words[ENGINE_WORDS + 1], const uint32_t *modulus, size_t count) {
    const unsigned zeros = (lift - 1) / 32, by = (lift - 1) % 32;
    uint32_t below = 0;
    clear(words, zeros);
    for (size_t i = 0; i < count; i++) {
        words[zeros + i] = modulus[i] << by | below;
        below = modulus[i] >> 1 >> (31 - by);
    }
    words[zeros + count] = below;
    engine_push_short_load(SLOT(MODULUS), words, zeros + count + (zeros + count < ENGINE_WORDS), 1);
}

bool modular_set(const uint32_t *modulus, size_t count) {
    static const uint32_t powers[ENGINE_WORDS + 1] = {[ENGINE_WORDS] =
                                                          1}; /* its ends are the powers of 2^32 */
    const unsigned bits = modular_length(modulus, count);
    if (bits == 0) {
        return false;
    }
    const unsigned longest = bits + MODULAR_Z > 32 * count ? bits + MODULAR_Z : 32 * count;
    const unsigned needed = (longest + MODULAR_HEADROOM + MODULAR_SHIFT - 1) / MODULAR_SHIFT;
    const unsigned steps = needed > ENGINE_MIN_STEPS ? needed : ENGINE_MIN_STEPS,
                   radix_bits = steps * MODULAR_SHIFT;
    /* 2H has `top` bits, so that twice as much fits a slot, and it is well below R. */
    const unsigned top = radix_bits - 4 < MODULAR_ENGINE_BITS + 4 ? radix_bits - 4 : MODULAR_ENGINE_BITS + 4;
    const unsigned zeros = (top - 1) / 32;
    integer *const power = SLOT(R_SQUARED);
    uint32_t half[ENGINE_WORDS + 1], upper[ENGINE_WORDS + 3];

    engine_leave(kernels, sizeof kernels / sizeof *kernels);
    find_upper(upper, modulus, count);
    engine_push_short_load(SLOT(UPPER), upper, count, 1);
    engine_open(&(engine_field){.constants = powers,
                                .id = MODULAR_ID,
                                .constant_count = 1,
                                .words = (uint8_t)count,
                                .steps = (uint8_t)steps});

    /* Doublings take a power of two below 2H to 2R. Squares and doublings then take that 2 to R. */
    lift = top - bits;
    engine_push_short_load(SLOT(UNIT), powers + ENGINE_WORDS, 1, 1);
    load_half(half, modulus, (bits + 31) / 32);
    engine_push_wait(0, engine_push_short_load(power, powers + ENGINE_WORDS - zeros, zeros + 1, 1));
    repeat(MODULAR_CALL_DOUBLE, radix_bits + 1 - 32 * zeros, power);
    for (uint32_t bit = 1U << (30 - __builtin_clz(radix_bits)); bit != 0; bit /= 2) {
        repeat(radix_bits & bit ? MODULAR_CALL_SQUARE_AND_DOUBLE : MODULAR_CALL_MULTIPLY, 1, power);
    }
    run(MODULAR_CALL_MULTIPLY, 1, SLOT(ONE), power, SLOT(UNIT));
    engine_drain();
    return true;
}

void modular_write(residue *to, const uint32_t *words) {
    if (modular_is_set()) {
        engine_after(0, engine_load(VALUE, words, 1, engine_latest(0)));
        run(MODULAR_CALL_MULTIPLY, 1, to, VALUE, SLOT(R_SQUARED));
        engine_drain();
    }
}

/* x · 2^lift modulo 2H is (x modulo N) · 2^lift. */
void modular_read(uint32_t *words, const residue *from) {
    const uint8_t count = engine_integer_words;
    uint32_t lifted[ENGINE_WORDS + MODULAR_MOST_WORDS + 1];
    if (modular_is_set()) {
        run(MODULAR_CALL_MULTIPLY, 1, VALUE, from, SLOT(UNIT));
        run(MODULAR_CALL_DOUBLE, lift, VALUE, NULL, NULL);
        const engine_ticket done = run(MODULAR_CALL_LEAST, 1, VALUE, NULL, NULL);
        clear(lifted + lift / 32, count + 1);
        engine_integer_words = ENGINE_WORDS;
        engine_store(lifted, VALUE, 1, done);
        engine_integer_words = count;
        take_words(words, lifted, lift, count);
    }
}

static void operate(uint32_t call, residue *to, const residue *a, const residue *b) {
    if (modular_is_set()) {
        run(call, 1, to, a, b);
    }
}

void modular_add(residue *to, const residue *a, const residue *b) {
    operate(MODULAR_CALL_ADD, to, a, b);
}

void modular_subtract(residue *to, const residue *a, const residue *b) {
    operate(MODULAR_CALL_SUBTRACT, to, a, b);
}

void modular_multiply(residue *to, const residue *a, const residue *b) {
    operate(MODULAR_CALL_MULTIPLY, to, a, b);
}

void modular_power(residue *to, const residue *base, const uint32_t *exponent, size_t bits) {
    if (!modular_is_set()) {
        return;
    }
    run(MODULAR_CALL_COPY, 1, SQUARE, base, NULL);
    run(MODULAR_CALL_COPY, 1, to, SLOT(ONE), NULL);
    for (size_t done = 0; done < bits; done += 32 * PART_WORDS, exponent += PART_WORDS) {
        const size_t part = bits - done < 32 * PART_WORDS ? bits - done : 32 * PART_WORDS;
        engine_drain();
        engine_after(0, engine_push_short_load(EXPONENT, exponent, (part + 31) / 32, 1));
        run(MODULAR_CALL_POWER, part, to, SQUARE, EXPONENT);
    }
    engine_drain();
}
