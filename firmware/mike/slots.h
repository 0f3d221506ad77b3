/* Where MIKE's values lie in the engine, and the parts of an operation. */
#ifndef SLOTS_H
#define SLOTS_H

#include "mike.h"

#include "theta/walk.h"

enum { CHAIN_RING = 4 }; /* isogenies whose images may be under way */
enum { QUEUES = 4 };

typedef struct {
    ladder ladder;
    masks masks;
    shares changes;
} ladder_slots;

/* For the images of one pair of points. */
typedef struct {
    union {
        jacobian sum;
        halves image;
    };
    halves descended;
    sixteen around[2];
} gluing_slots;

/* P and Q, and their multiples of orders 16, 8 and 4. */
typedef struct {
    twisted on;
    jacobians basis, sixteens, eights, fours;
    union {
        struct {
            integer tried[QUEUES];
            bit answers[QUEUES];
            integer2 coefficient;
            point four;
            models models;
        };
        ladder_slots ladders[GENERATORS];
    };
} curve_slots;

typedef union {
    struct {
        /* For each generator, the strategy's multiples. The gluing turns each level into the stack's, from 0
         * up. */
        jacobians levels[FIRST_DESCENTS + 1][GENERATORS];
        descent descent;
        diagonal diagonal;
        union {
            curve_slots curve;
            struct {
                union {
                    gluing_slots pairs[GENERATORS];
                    tuple4_sixteen_sixteen_sixteen_sixteen duals;
                };
                union {
                    struct {
                        above above;
                        halves fourth;
                    };
                    glue glue;
                };
            };
        };
    };
    struct {
        generators stack[CHAIN_DEPTH];
        symmetric ring[CHAIN_RING];
        variety variety;
        symmetric dual; /* beyond all that the gluing uses */
    };
} workspace;

#define SLOTS FIELD_WORKSPACE(workspace)

/* keys.c */

/* Between field_open and engine_close. It sees only the public key, and its time depends on that. It leaves
 * the curve and its bases in their slots. */
failure validate(const uint8_t pk[PK_BYTES]);

/* Starts the sponge that masks are drawn from. */
void begin_masks(const uint8_t sk[SK_BYTES], const uint8_t *pk, const uint8_t *noise);

/* Gives a ladder its masks, and the shares of a scalar of so many bits. It waits until the engine is idle. */
void load_scalar(ladder_slots *s, const uint32_t scalar[FIELD_WORDS], unsigned bits);

/* Queues that ladder. Its result is the `pair`. */
void climb(engine_queue queue, ladder_slots *s, unsigned bits);

/* shared.c: queues the multiples of the basis that generate the chain's kernel. */
void find_generators(const uint8_t sk[SK_BYTES]);

#endif
