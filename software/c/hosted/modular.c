/* firmware/engine/modular.h without an engine: Montgomery's products on 32-bit words, fully reduced. */
#include "modular_checks.h"

#include <string.h>

#include "hosted.h"

typedef uint32_t number[MODULAR_MOST_WORDS];

/* The constants lie in the first slots, so that engine_close wipes them. */
enum { MODULUS, R_SQUARED, UNIT, SQUARE, PRODUCT, POWER };
static number slots[HOSTED_SLOTS];

/* x, with the bit `above` it, less the modulus if that leaves no negative number. */
static void reduce(uint32_t *x, uint32_t above) {
    uint64_t borrow = 0;
    for (size_t i = 0; i < engine_integer_words; i++) {
        borrow = ((uint64_t)x[i] - slots[MODULUS][i] - borrow) >> 63;
    }
    const uint32_t taken = -(above | (uint32_t)(borrow ^ 1));
    borrow = 0;
    for (size_t i = 0; i < engine_integer_words; i++) {
        const uint64_t rest = (uint64_t)x[i] - (slots[MODULUS][i] & taken) - borrow;
        x[i] = (uint32_t)rest;
        borrow = rest >> 63;
    }
}

static void add(uint32_t *to, const uint32_t *a, const uint32_t *b) {
    uint64_t sum = 0;
    for (size_t i = 0; i < engine_integer_words; i++) {
        sum = (sum >> 32) + a[i] + b[i];
        to[i] = (uint32_t)sum;
    }
    reduce(to, (uint32_t)(sum >> 32));
}

static void subtract(uint32_t *to, const uint32_t *a, const uint32_t *b) {
    uint64_t borrow = 0;
    for (size_t i = 0; i < engine_integer_words; i++) {
        const uint64_t rest = (uint64_t)slots[MODULUS][i] - b[i] - borrow;
        slots[PRODUCT][i] = (uint32_t)rest;
        borrow = rest >> 63;
    }
    add(to, a, slots[PRODUCT]);
}

/* For any a, and b below the modulus. */
static void multiply(uint32_t *to, const uint32_t *a, const uint32_t *b) {
    const size_t count = engine_integer_words;
    const uint32_t *const modulus = slots[MODULUS], inverse = modular_negated_inverse(modulus[0]);
    uint32_t sum[MODULAR_MOST_WORDS] = {0}, above = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t product = (uint64_t)a[row] * b[0] + sum[0];
        const uint32_t digit = (uint32_t)product * inverse;
        uint64_t reduced = (uint64_t)digit * modulus[0] + (uint32_t)product;
        for (size_t i = 1; i < count; i++) {
            product = (product >> 32) + (uint64_t)a[row] * b[i] + sum[i];
            reduced = (reduced >> 32) + (uint64_t)digit * modulus[i] + (uint32_t)product;
            sum[i - 1] = (uint32_t)reduced;
        }
        reduced = (reduced >> 32) + (product >> 32) + above;
        sum[count - 1] = (uint32_t)reduced;
        above = (uint32_t)(reduced >> 32);
    }
    reduce(sum, above);
    memcpy(to, sum, count * sizeof *to);
}

bool modular_set(const uint32_t *modulus, size_t count) {
    static const hosted_field field = {NULL, slots, sizeof *slots, sizeof *slots};
    if (modular_length(modulus, count) == 0) {
        return false;
    }
    engine_switch(&(engine_field){.software = &field, .id = MODULAR_ID, .words = (uint8_t)count});
    memset(slots, 0, ENGINE_CONSTANT_SLOTS * sizeof *slots);
    memcpy(slots[MODULUS], modulus, count * sizeof *modulus);
    slots[UNIT][0] = slots[R_SQUARED][0] = 1;
    reduce(slots[R_SQUARED], 0);
    for (size_t i = 0; i < 33 * count; i++) { /* R · 2^count, whose fifth square is R · R */
        add(slots[R_SQUARED], slots[R_SQUARED], slots[R_SQUARED]);
    }
    for (unsigned i = 0; i < 5; i++) {
        multiply(slots[R_SQUARED], slots[R_SQUARED], slots[R_SQUARED]);
    }
    return true;
}

static uint32_t *memory_of(const residue *name) {
    return modular_is_set() ? hosted_slot(name) : NULL;
}

void modular_write(residue *to, const uint32_t *words) {
    uint32_t *const memory = memory_of(to);
    if (memory != NULL) {
        multiply(memory, words, slots[R_SQUARED]);
    }
}

void modular_read(uint32_t *words, const residue *from) {
    const uint32_t *const memory = memory_of(from);
    if (memory != NULL) {
        multiply(words, slots[UNIT], memory);
    }
}

static void operate(void (*operation)(uint32_t *, const uint32_t *, const uint32_t *), residue *to,
                    const residue *a, const residue *b) {
    uint32_t *const result = memory_of(to);
    const uint32_t *const x = memory_of(a), *const y = memory_of(b);
    if (result != NULL && x != NULL && y != NULL) {
        operation(result, x, y);
    }
}

void modular_add(residue *to, const residue *a, const residue *b) {
    operate(add, to, a, b);
}

void modular_subtract(residue *to, const residue *a, const residue *b) {
    operate(subtract, to, a, b);
}

void modular_multiply(residue *to, const residue *a, const residue *b) {
    operate(multiply, to, a, b);
}

void modular_power(residue *to, const residue *base, const uint32_t *exponent, size_t bits) {
    const uint32_t *const from = memory_of(base);
    uint32_t *const result = memory_of(to), *const power = slots[POWER];
    if (from == NULL || result == NULL) {
        return;
    }
    memcpy(slots[SQUARE], from, sizeof *slots);
    multiply(power, slots[UNIT], slots[R_SQUARED]);
    for (size_t bit = 0; bit < bits; bit++) {
        const uint32_t taken = -(exponent[bit / 32] >> bit % 32 & 1);
        multiply(slots[PRODUCT], power, slots[SQUARE]);
        multiply(slots[SQUARE], slots[SQUARE], slots[SQUARE]);
        for (size_t i = 0; i < engine_integer_words; i++) {
            power[i] ^= (power[i] ^ slots[PRODUCT][i]) & taken;
        }
    }
    memcpy(result, power, sizeof *slots);
}
