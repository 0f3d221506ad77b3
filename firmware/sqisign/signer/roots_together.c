/* The batches of primes.h, for numbers that are too long for modular.h. schemes/sqisign/signer/roots.py says
 * how. */
#include "primes.h"

#include "roots.h" /* generated */

enum { GROUP = sizeof(four) / sizeof(integer), GROUPS = MOST_ROOTS / GROUP };

typedef struct {
    four powers[GROUPS], quotients[GROUPS];
    moduli of[GROUPS];
} workspace;

#define SLOTS FIELD_WORKSPACE(workspace)
#define AT(group, place) (&(group).item0 + (place) % GROUP)

const unsigned roots_batch = MOST_ROOTS;

static void put(integer *to, const big *value) {
    uint32_t words[FIELD_WORDS];
    big_to_words(words, FIELD_WORDS, value);
    engine_load(to, words, 1, 0);
    engine_drain();
}

/* Montgomery's 1. */
static void find_one(big *to, const big *n) {
    big_from_words(to, field_primes[FIELD_RADIX], FIELD_WORDS);
    big_divide(NULL, to, to, n);
}

void roots_put(unsigned place, const big *n, uint32_t unsquare) {
    big value;
    if (place == 0) {
        field_open();
    }
    put(AT(SLOTS->of[place / GROUP].n, place), n);
    big_set(&value, (int32_t)unsquare);
    put(AT(SLOTS->of[place / GROUP].base, place), &value);
    find_one(&value, n);
    put(AT(SLOTS->powers[place / GROUP], place), &value);
}

void roots_run(unsigned count) {
    workspace *const s = SLOTS;
    const unsigned groups = (count + GROUP - 1) / GROUP;
    for (unsigned g = 0; g < groups; g++) {
        kernel_negated_inverses(ON(g % ENGINE_MAX_QUEUES), &s->of[g].inverse, &s->of[g].n);
    }
    for (unsigned bit = ROOT_BITS; bit-- > 2;) { /* of n, which makes the exponent (n − 1) / 4 */
        field_switch(FIELD_RADIX);
        for (unsigned g = 0; g < groups; g++) {
            kernel_quotients(ON(g % ENGINE_MAX_QUEUES), &s->quotients[g], &s->powers[g], &s->of[g]);
        }
        field_switch(FIELD_OTHER);
        for (unsigned g = 0; g < groups; g++) {
            const engine_run run = {.queue = g % ENGINE_MAX_QUEUES, .index = bit};
            kernel_advance(run, &s->powers[g], &s->powers[g], &s->quotients[g], &s->of[g]);
        }
    }
    engine_drain();
}

/* The power is a root of −1, times Montgomery's 1. */
bool roots_take(gaussian *to, unsigned place, const big *n, uint32_t unsquare) {
    uint32_t words[FIELD_WORDS];
    gaussian multiple;
    (void)unsquare;
    engine_store(words, AT(SLOTS->powers[place / GROUP], place), 1, 0);
    big_from_words(&multiple.re, words, FIELD_WORDS);
    find_one(&multiple.im, n);
    return squares_from(to, n, &multiple);
}
