/* SQIsign's verifier, which is compiled against one set's kernels. All its data is public, so it branches
 * freely, except where a comment promises the signer otherwise. schemes/sqisign/model.py takes the same
 * steps. */
#ifndef SQISIGN_H
#define SQISIGN_H

#include "theta/chain.h"
#include "theta/walk.h"

enum {
    CHALLENGE, /* the product's first curve, whose slots first hold the public key's */
    AUXILIARY,
};

typedef struct {
    hint hint;
    seeds seeds;
    basis basis;
} basis_slots;

typedef struct {
    basis_slots bases[CURVES];
    union {
        integer2 coefficient;
        integer challenge;
    };
    union {
        walk_slots walk;
        struct {
            point last; /* the bottom of the walk's stack */
            models models;
        };
        struct {
            ladders ladders;
            tuple2_digits_digits scalars;
        };
    };
} before_chain;

#define BEFORE CHAIN_SPARE(before_chain)

/* A byte for each descent, and a zero for each step. */
#define CHAIN ((const uint8_t *)chain_strategy)

typedef uint8_t curve_bytes[2][ELEMENT_BYTES];

typedef struct {
    curve_bytes a;
    uint8_t hint;
} public_key;

typedef struct {
    curve_bytes a;
    uint8_t matrix[4][ENTRY_BYTES]; /* by rows */
    uint8_t challenge[CHALLENGE_BITS / 8];
    uint8_t auxiliary_hint, challenge_hint;
} signature;

enum { MODELS = sizeof((models *)0)->encoded / sizeof(integer2) };

/* basis.c */

bool is_square(engine_queue queue, const fp *x, bit *answer);

/* The first of `count` hints from `first` that names a basis, or 0. Its seeds are left in their slots. */
uint32_t search_seeds(engine_queue queue, unsigned which, bool flag, uint32_t first, uint32_t count);

/* Queues the basis of order 2^bits: P on `queue`, and the rest on the next one, whose ticket it gives. That
 * is 0 if there is no basis. */
engine_ticket find_basis(engine_queue queue, unsigned which, bool a_is_zero, uint8_t given, unsigned bits);

/* challenge.c */

/* Takes the generator at the bottom of the stack to its image of order 4, and gives that image's ticket.
 * `holds` then tells whether the generator's order was right. */
engine_ticket walk(void);

/* Waits for a curve's models. Gives the greatest's place, or MODELS; and its bytes, unless `a` is NULL.
 * If they are secret, its time does not depend on them. */
unsigned greatest_model(const models *slots, engine_ticket made, curve_bytes a, bool is_secret);

/* The ladder's digits for [m]P + [n]Q, as schemes/montgomery.py defines them, in constant
 * time. Both have `bits` bits, and then two zeros. */
void recode(number found[sizeof(digits)], const uint32_t *m, const uint32_t *n, unsigned bits);

/* verify.c */

/* By way of the slots `through`. Only an A that it refuses changes its time. */
failure set_curve(engine_queue queue, unsigned which, const curve_bytes a, integer2 *through);

/* Starts the challenge's hash, which the commitment and the message must follow. */
void hash_key(const public_key *key);

/* Does all that needs no message, between field_open and engine_close. Unless a check fails, the sponge then
 * awaits the message. */
failure verify_begin(const public_key *key, const signature *sig, curve_bytes commitment);

failure verify_end(const signature *sig);

#endif
