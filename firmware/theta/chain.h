/* A chain of (2, 2)-isogenies, from a product of two curves to another. It is compiled against a scheme's
 * kernels, which schemes/theta/kernels.py lists. Its calls depend on its strategy alone.
 * schemes/theta/model.py takes the same steps. */
#ifndef CHAIN_H
#define CHAIN_H

#define ENGINE_UNCHECKED /* no input decides a count or a slot */
#include "kernels.h"     /* generated */

#include "queues.h"

enum { CURVES = 2, CARRIED = 3 };
enum { CHAIN_RING = 8 }; /* isogenies whose images may be under way */

typedef struct {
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
} chain_work;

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
        chain_work glue;
        struct {
            theta dual; /* where the gluing leaves it */
            surface surface;
            bit splits;
            scaling ring[CHAIN_RING];
        } chain;
    };
#if CHAIN_CARRIES
    union {
        point from; /* on the first curve */
        theta image;
    } carried[CARRIED];
#endif
} workspace;

#define SLOTS FIELD_WORKSPACE(workspace)

/* Slots that are the caller's until chain_run. */
#define CHAIN_SPARE(type)                                                                                    \
    (&FIELD_WORKSPACE(struct {                                                                               \
          char kept[offsetof(workspace, glue)];                                                              \
          type own;                                                                                          \
      })->own)

/* Queues the first descents, for both generators' points on one curve. A strategy has a byte for each
 * descent, and a zero for each step. */
void descend(engine_queue queue, unsigned on, const point *const from[GENERATORS], const uint8_t *strategy);

/* Once both curves' descents have ended: glues them, and queues every step after that. `holds` must be set.
 * The urgent queue is left with the last dual null point. The first `carried` points go through all steps but
 * the last. */
failure chain_run(const uint8_t *strategy, unsigned carried);

/* Takes them through that one too, to their `factored` images. */
void chain_carry_out(void);

/* Given the ticket of the `split` that sets `splits`. */
failure chain_verdict(engine_ticket split);

#endif
