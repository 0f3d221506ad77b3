/* CSIDH-512 on the engine. Every function here runs between field_open and engine_close. */
#ifndef CSIDH_H
#define CSIDH_H

#define ENGINE_UNCHECKED /* no input decides a slot, and every count fits one command */
#include "csidh512.h"    /* generated from schemes/csidh/formulas.py */

enum {
    PRIMES = DEGREES_COUNT,
    BATCH = 15, /* primes that share a pair of random points */
    TREE_DEPTH = 8,
};

/* The queues. MAIN has the chain that each isogeny waits for, and the others fill its gaps. */
enum { MAIN, FIRST, SECOND, BACKGROUND };

/* What a batch is told, in slots or in memory: a bit and two scalars for each of its primes. */
#define ORDERS(type)                                                                                         \
    struct {                                                                                                 \
        type negative, wanted, rest[BATCH], own[BATCH];                                                      \
    }

typedef struct {
    walk walk;
    fp random, result;
    integer input;
    ladder ladders[SECOND + 1]; /* by queue */
    pair sample;

    ORDERS(integer) orders;
    bit in_order, kept, found[BATCH];
    source source;
    powers powers;
    evens evens;
    multiples multiples;
    squares babies[BABY_STEPS_MAX];
    row row;
    walk image;

    point tree[TREE_DEPTH];
    bit facts[2];
} workspace;

_Static_assert(sizeof(squares) < ENGINE_STRIDES, "one call must be able to step through the babies");
#define SLOTS FIELD_WORKSPACE(workspace)

typedef uint32_t number[FIELD_WORDS];

/* A public product of some of the degrees. */
typedef struct {
    unsigned length;
    number words;
} scalar;

void scalar_set(scalar *k, uint32_t value);
void scalar_scale(scalar *k, uint32_t by);
unsigned scalar_bits(const scalar *k);

/* The bits of a slot that a ladder's steps read. */
typedef struct {
    unsigned first, count;
} rungs;

#define CLIMB(q, k) ((engine_run){.queue = (q), .more = (k).count - 1, .index = (k).first})

/* Writes k as a ladder reads it, and leaves the words that it does not read. */
rungs scalar_changes(number changes, const scalar *k);

/* Takes the ladder of `queue` from its start, which has the ticket `started`, to its result. */
engine_ticket ladder_finish(engine_queue queue, const integer *changes, rungs k, engine_ticket started);

/* The whole ladder. */
engine_ticket multiply(engine_queue queue, const point *p, const integer *changes, rungs k);

/* Leaves on MAIN the products of the isogeny of degrees[prime], whose kernel is in MAIN's ladder once
 * `kernel_ready`. FIRST must have been given the call that fills SLOTS->source. */
void isogeny_products(unsigned prime, engine_ticket kernel_ready);

typedef struct {
    uint8_t bounds[PRIMES]; /* public */
    int8_t exponents[PRIMES];
} private_key;

/* Whether every exponent is within its bound. Nothing else about the key shows. */
bool key_is_sound(const private_key *key);

/* Moves SLOTS->walk.curve, which must be supersingular, by a sound key. Returns the points that missed. */
unsigned group_action(const private_key *key);

/* Whether SLOTS->walk.curve, which must not be singular, is supersingular. Variable-time. */
bool is_supersingular(void);

#endif
