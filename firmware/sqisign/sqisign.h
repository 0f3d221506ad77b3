/* SQIsign's verifier, which is compiled against one set's kernels. All its data is public, so it branches
 * freely. schemes/sqisign/model.py takes the same steps. */
#ifndef SQISIGN_H
#define SQISIGN_H

#define ENGINE_UNCHECKED /* no input decides a count or a slot */
#include "kernels.h"     /* generated from schemes/sqisign/library.py */

/* Two queues have the work that all else waits for, and the other two fill their gaps. */
enum { URGENT = 0, BACKGROUND = 2 };

enum {
    CHALLENGE, /* the product's first curve, whose slots first hold the public key's */
    AUXILIARY,
    CURVES,
};
enum { GENERATORS = 2 };

/* Isogenies whose images may be under way. */
enum { WALK_RING = 4, CHAIN_RING = 8 };

typedef struct {
    hint hint;
    seeds seeds;
    basis basis;
} basis_slots;

typedef struct {
    point stack[WALK_DEPTH];
    curve curve;
    isogeny ring[WALK_RING];
} walk_slots;

typedef struct {
    /* The strategy's multiples of T1 and T2. The gluing turns the first kind into the second, from 0 up. */
    union {
        jacobians on_curves[FIRST_DESCENTS + 1][CURVES];
        generators stack[CHAIN_DEPTH];
    };
    montgomery curves[CURVES];
    twist twists[CURVES][GENERATORS];
    bit holds;
    union {
        struct {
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
        } before;
        struct {
            theta dual;
            coordinates rows;
            neighbours around[CURVES][GENERATORS];
            union {
                involutions involutions[CURVES];
                struct {
                    theta spare[GENERATORS];
                    gluing gluing;
                };
            };
        } glue;
        struct {
            theta dual; /* where the gluing leaves it */
            surface surface;
            bit splits;
            union {
                scaling ring[CHAIN_RING];
                struct {
                    point factor;
                    models models;
                };
            };
        } chain;
    };
} workspace;

#define SLOTS FIELD_WORKSPACE(workspace)

/* A byte for each descent, and a zero for each step. */
#define WALK ((const uint8_t *)walk_strategy)
#define CHAIN ((const uint8_t *)chain_strategy)

typedef uint32_t number[FIELD_WORDS];

/* Names the check that failed, or is NULL. */
typedef const char *failure;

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

/* Queues the basis of order 2^bits: P on `queue`, and the rest on the next one, whose ticket it gives. That
 * is 0 if there is no basis. */
engine_ticket find_basis(engine_queue queue, unsigned which, bool a_is_zero, uint8_t given, unsigned bits);

/* challenge.c */

/* Takes the generator at the bottom of the stack to its image of order 4, and gives that image's ticket.
 * `holds` then tells whether the generator's order was right. */
engine_ticket walk(void);

/* Waits for a curve's models. Gives the greatest's place, or MODELS; and its bytes, unless `a` is NULL. */
unsigned greatest_model(const models *slots, engine_ticket made, curve_bytes a);

/* The ladder's digits for [m]P + [n]Q, as schemes/sqisign/montgomery.py defines them. */
void recode(number found[sizeof(digits)], const number m, const number n);

/* chain.c */

/* The strategy's first descents, for both generators' points on one curve. */
void descend(engine_queue queue, unsigned on, const point *const from[GENERATORS]);

/* Gives the gluing's ticket, or 0 if the generators' orders are wrong. */
engine_ticket find_gluing(void);

void glue_stack(engine_ticket glued);

/* Queues every step after the gluing, and leaves the last one's dual null point. `holds` must be set, and is
 * cleared if a step is unsound.
 *
 * The lowest queue with work has nobody to fill its gaps. So the last one gets little, and may lag: the
 * images of the stack's bottom. */
void chain(void);

/* verify.c */

/* Does all that needs no message, between field_open and engine_close. Unless a check fails, the sponge then
 * awaits the message. */
failure verify_begin(const public_key *key, const signature *sig);

failure verify_end(const signature *sig);

#endif
