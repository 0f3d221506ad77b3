/* A secret isogeny of degree 2^e2 or 3^e3, as a walk of small ones. The calls made depend on no secret. */
#ifndef SIKE_WALK_H
#define SIKE_WALK_H

#include "constants.h"
#include "kernels.h"

/* The images of the other side's basis, which make a public key. */
#define WALK_PASSENGERS 3

/* How many isogenies the evaluations may fall behind. A power of two. */
#define WALK_BACKLOG (ENGINE_OVERLAPS ? 8 : 1)

#define WALK_TABLE_CHUNK (ENGINE_OVERLAPS ? 12 : 1)

/* The queues, beside the chain, that evaluate an isogeny. */
#ifdef KERNEL_EVALUATE4_TRIO
#define WALK_READERS 3
#else
#define WALK_READERS 2
#endif

/* One more than the strategy needs: a 2-isogeny's kernel. */
#define WALK_POINTS (WALK_PASSENGERS + SIKE_MAX_STACK_DEPTH + 1)

/* For protect.c. With these, one block of SHAKE256 has all that a ladder of SIKEp434 needs. */
enum { PROTECT_SEED_WORDS = 6, PROTECT_MASK_WORDS = 2 };

typedef struct {
    curve curve; /* in: where the walk starts; out: where it ends */
    basis basis; /* in, and then spoilt: the kernel is P + [scalar]Q */
#ifndef SIKE_PROTECT
    integer changes;
#endif
    union {
        point points[WALK_POINTS]; /* in and out: the passengers, if any. Above them, the stack */
#ifdef SIKE_PROTECT
        struct { /* for the ladder, before the stack grows */
            point taken[WALK_PASSENGERS + 1];
            masks masks;
            shares changes;
        };
#endif
    };
    union {
        fp2 ratios[2][WALK_TABLE_CHUNK]; /* one half is loaded while the ladder uses the other */
        isogeny backlog[WALK_BACKLOG];
    };
} walk_slots;

/* Only the multiplications, and the evaluation that they start from, have to wait for one another. They are
 * the `chain`. The other points are evaluated on less urgent queues, which fill the chain's gaps. */
typedef struct {
    engine_queue chain, stack, passengers;
    engine_queue
        next; /* beside trios, for the point under the top one; or `stack`, to leave it among the rest */
} walk_queues;

typedef struct {
    walk_slots *slots;
    const sike_side *side;
    walk_queues queues;
    unsigned passengers;
    unsigned words;  /* in an integer */
    bool from_start; /* the ladder, and the first descent, are on the curve with A = 6 */
#ifdef SIKE_COMPRESSED
    bool real_masks; /* its masks must lie in Fp, since others would change a ciphertext's sign */
#endif

    const uint8_t *strategy;
    unsigned count; /* of points, passengers included */
    unsigned step;
    unsigned on_next;                     /* the point that was last evaluated on that queue */
    uint8_t orders[WALK_POINTS];          /* as powers of the small degree */
    engine_ticket evaluated[WALK_POINTS]; /* each point's latest evaluation */
    engine_ticket carried;                /* and the passengers' */
    engine_ticket backlog_read[WALK_BACKLOG][WALK_READERS];
#ifdef SIKE_PROTECT
    bool drawn; /* protect_draw has filled `changes` for the next ladder */
    /* Three shares, the masks and the next seed. */
    uint32_t changes[PROTECT_SEED_WORDS + sizeof(masks) * PROTECT_MASK_WORDS + 3 * (SIKE_MAX_WORDS / 2 + 1)];
#else
    uint32_t changes[SIKE_MAX_WORDS];
#endif
} walk;

/* Queues the ladder, and returns its ticket. Set the first group of members before; the inputs must be ready
 * on `chain`. `scalar` is little-endian; bits above the side's scalar_bits are ignored. With a `table`, the
 * basis has that table's last multiple in place of Q. */
engine_ticket walk_start(walk *w, const uint8_t *scalar, const sike_table *table);

/* Whether its side has the basis of its strategy's first multiple. */
static inline bool walk_has_second_ladder(const walk *w) {
    return w->side->prime == 2 && w->side->scalar_bits < w->side->exponent;
}

/* In place of walk_start, for such a walk. Its shorter ladder runs beside
 * the whole one, which takes the members and slots of `whole`, and has the `stack` queue as its chain. */
void walk_start_both(walk *w, walk *whole, const uint8_t *scalar, const sike_table *table);

/* Queues the small isogenies, after which the outputs are ready on `chain`. `other` is NULL, or a second
 * walk that takes turns with the first, so that each fills the gaps in the other's chain. */
void walk_finish(walk *w, walk *other);

/* The parts of that, for a compressed set, which looks at a walk on its way. */
void walk_begin(walk *w, const uint8_t *strategy, unsigned steps);

/* Pushes multiples of the top point until one has the small degree as its order. */
void walk_descend(walk *w);

/* Queues the next small isogeny, and first what is left of its descent. Returns false when there is none. */
bool walk_step(walk *w);

/* Has the chain wait for every evaluation so far, so that later steps need no earlier ticket. */
void walk_settle(walk *w);

#endif
