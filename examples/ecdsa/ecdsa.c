#include "ecdsa.h"

#include "p256.h" /* from p256.py */

enum { WORDS = ECDSA_BYTES / 4, DIGITS = 1 << WINDOW, PLACES = 8 * ECDSA_BYTES / WINDOW };
enum { X, Y, HASH, R, S, NUMBERS };
enum { CHAIN = 0, BESIDE = 2 }; /* two queues, on any build */

typedef struct {
    integer x, y, hash;
    signature signature;
    integer scalars[2]; /* hash / s and r / s */
    fp inverse;
    bit not_zero, on_curve, is_r, is_r_plus_n;
    point multiples[2][DIGITS]; /* of the generator and of the key */
    point addends[PLACES], total;
} workspace;

#define SLOTS FIELD_WORKSPACE(workspace)

static void unpack(uint32_t words[FIELD_WORDS], const uint8_t bytes[ECDSA_BYTES]) {
    for (unsigned i = 0; i < WORDS; i++) {
        const uint8_t *const at = &bytes[4 * (WORDS - 1 - i)];
        words[i] = (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
    }
    for (volatile uint32_t *word = words + WORDS; word < words + FIELD_WORDS;
         word++) { /* memset goes by bytes */
        *word = 0;
    }
}

static bool is_below(const uint32_t *a, const uint32_t *b) {
    unsigned top = WORDS - 1;
    while (top > 0 && a[top] == b[top]) {
        top--;
    }
    return a[top] < b[top];
}

/* Modulo N. */
static void find_scalars(uint32_t scalars[2][FIELD_WORDS], engine_ticket loaded) {
    workspace *s = SLOTS;
    engine_after(CHAIN, loaded);
    engine_after(BESIDE, kernel_invert(ON(CHAIN), &s->inverse, &s->not_zero, &s->signature));
    kernel_scale(ON(CHAIN), &s->scalars[0], &s->hash, &s->inverse);
    kernel_scale(ON(BESIDE), &s->scalars[1], &s->signature.r, &s->inverse);
    engine_drain();
    engine_store(scalars[0], s->scalars, 2, 0);
}

static engine_ticket tabulate(engine_queue queue, point multiples[DIGITS]) {
    engine_ticket done = kernel_infinity(ON(queue), &multiples[0]);
    for (unsigned i = 2; i < DIGITS; i++) {
        done = kernel_add(ON(queue), &multiples[i], &multiples[i / 2], &multiples[i - i / 2]);
    }
    return done;
}

/* Modulo P. While one queue works down the scalars' digits, another adds each place's two multiples. */
static void find_total(uint32_t scalars[2][FIELD_WORDS]) {
    workspace *s = SLOTS;
    kernel_generator(ON(BESIDE), &s->multiples[0][1]);
    kernel_take_key(ON(CHAIN), &s->multiples[1][1], &s->on_curve, &s->x, &s->y);
    tabulate(BESIDE, s->multiples[0]);
    engine_after(BESIDE, tabulate(CHAIN, s->multiples[1]));
    kernel_infinity(ON(CHAIN), &s->total);
    for (unsigned place = PLACES; place-- > 0;) {
        const point *terms[2];
        for (unsigned i = 0; i < 2; i++) {
            terms[i] = &s->multiples[i][(scalars[i][place * WINDOW / 32] >> place * WINDOW % 32) % DIGITS];
        }
        engine_after(CHAIN, kernel_add(ON(BESIDE), &s->addends[place], terms[0], terms[1]));
        kernel_shift_and_add(ON(CHAIN), &s->total, &s->total, &s->addends[place]);
    }
}

const char *ecdsa_verify(const uint8_t key[2 * ECDSA_BYTES], const uint8_t hash[ECDSA_BYTES],
                         const uint8_t signature[2 * ECDSA_BYTES]) {
    workspace *s = SLOTS;
    const uint8_t *const bytes[NUMBERS] = {key, key + ECDSA_BYTES, hash, signature, signature + ECDSA_BYTES};
    uint32_t numbers[NUMBERS][FIELD_WORDS], scalars[2][FIELD_WORDS];
    for (unsigned i = 0; i < NUMBERS; i++) {
        unpack(numbers[i], bytes[i]);
    }
    if (!is_below(numbers[X], field_primes[FIELD_P]) || !is_below(numbers[Y], field_primes[FIELD_P])) {
        return "a coordinate of the key is not below p";
    }
    if (!is_below(numbers[R], field_primes[FIELD_N]) || !is_below(numbers[S], field_primes[FIELD_N])) {
        return "r or s is not below n";
    }

    field_switch(FIELD_N);
    find_scalars(scalars, engine_load(&s->x, numbers[0], NUMBERS, 0));
    field_switch(FIELD_P);
    find_total(scalars);
    const engine_ticket done = kernel_has_x(ON(CHAIN), &s->is_r, &s->is_r_plus_n, &s->total, &s->signature.r);

    const char *cause = NULL;
    if (!field_read_bit(&s->not_zero, 0)) {
        cause = "r or s is zero";
    } else if (!field_read_bit(&s->on_curve, done)) {
        cause = "the key is not on the curve";
    } else if (!field_read_bit(&s->is_r, done) &&
               !(is_below(numbers[R], p_less_n) && field_read_bit(&s->is_r_plus_n, done))) {
        cause = "it is not a signature of this hash under this key";
    }
    const char *const fault = engine_close();
    return fault != NULL ? fault : cause;
}
