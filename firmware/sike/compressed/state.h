/* An operation's slots and memory in a compressed set, and the steps that its files share. */
#ifndef SIKE_STATE_H
#define SIKE_STATE_H

#include "residues.h"
#include "walk.h"

/* Two queues that even the smallest engine keeps apart. Each step below starts and ends on MAIN, unless it is
 * given a queue. */
enum { MAIN = 0, SIDE = 2 };

/* The least urgent queue. */
enum { BACKGROUND = ENGINE_MAX_QUEUES - 1 };

enum { MOST_FRACTIONS = 5, MOST_LEVELS = 6, STAGED = 6, RETRACED = SIKE_STAGE_STEPS };
enum { TRAIL_LEGS = (SIKE_TRAIL_POINTS + STAGED - 1) / STAGED };
enum { POINT_WORDS = 4 * SIKE_MAX_WORDS };

typedef struct {
    model model;
    line tangent;
    miller state;
    targets at;
} miller_loop;

typedef struct {
    point multiples[2], sums[2], differences[2];
} cubical_ladder;

typedef struct {
    affine firsts[2], seconds[2]; /* each of the first is paired with each of the second */
    union {
        miller_loop loops[2];
        struct {
            cubical_ladder ladders[2];
            point given[4], starts[4];
            curve curve;
        };
    };
} pairing_slots;

typedef struct {
    correction stack[MOST_LEVELS + 1];
    fp2 bases[3 * MOST_LEVELS];
    exponents prints, found[2];
} logarithm_slots;

typedef struct {
    union {
        walk_slots ours; /* from the starting curve */
        pairing_slots pairing;
    };
    union {
        struct {
            walk_slots shared; /* from the other party's curve */
            union {
                integer2 given[7]; /* constants, until our walk starts */
                encoded staged[2][STAGED];
            };
        };
        point retraced[RETRACED];
        logarithm_slots logarithm;
    };
    union {
        triple triple;
        point fractions[MOST_FRACTIONS];
    };
    fp2 quotients[MOST_FRACTIONS], inverse;
    fp2 zero, a, u, values[2];
    point invariant, kernel;
    power powers[2]; /* for MAIN and for SIDE */
    integer exponent, numbers[2];
    integer2 results;
    fp tallies[2];
} workspace;

/* An operation's memory. It holds secrets until sidh_close. */
typedef struct {
    const struct sike_constants *set;
    const uint8_t *peer;
    walk ours, shared;
    engine_ticket opened, ours_prepared, image_taken;
    struct {
        uint32_t words[4 * SIKE_MAX_WORDS]; /* integers on their way to or from the slots */
        uint32_t numbers[2][SIKE_MAX_WORDS];
        residue scalars[4], factor;
        uint8_t bytes[sizeof(residue)];
    } scratch;
    ENGINE_MEMORY(workspace) memory;
#if !ENGINE_OVERLAPS
    uint32_t trail[SIKE_TRAIL_POINTS * POINT_WORDS];
#endif
} sidh;

#define SLOTS FIELD_WORKSPACE_IN(workspace, &self->memory)

/* roots.c. The time of each is fixed. */

/* to = X / Z of each fraction, by one inversion. One division may be under way at a time. */
engine_ticket divide(sidh *self, engine_queue queue, fp2 *to, const point *fractions, unsigned count);

engine_ticket square_root(sidh *self, engine_queue queue, fp2 *to, const fp2 *x);

/* Makes that queue's tally zero exactly when x is no square. */
void test_square(sidh *self, engine_queue queue, const fp2 *x);

/* 0xFF if that queue's tally is zero, else 0. */
uint8_t tally_is_zero(sidh *self, engine_queue queue);

/* Its encoding. */
void export_element(sidh *self, uint8_t *to, const fp2 *x);

/* Returns once that call has ended. */
void await(sidh *self, engine_ticket ticket);

/* Marks each value that comes from a secret and is public, before it steers the CPU. A checker may define it.
 */
#ifndef SIKE_PUBLISH
#define SIKE_PUBLISH(memory, bytes) (void)0
#endif

/* Which of Elligator's candidates a point is. */
typedef struct {
    uint8_t number;
    bool twin;
} point_name;

/* encodings.c */

static inline size_t bytes_on(const sike_side *side) {
    return (side->scalar_bits + 7U) / 8;
}

static inline size_t element_bytes(const sidh *self) {
    return (size_t)2 * self->set->fp_bytes;
}

static inline size_t public_key_bytes(const sidh *self) {
    return 3 * bytes_on(&self->set->three) + element_bytes(self) + 3;
}

/* Where the other party's c0 has its A. The flag and the index follow. */
static inline const uint8_t *ciphertext_curve(const sidh *self) {
    return self->peer + 4 * bytes_on(&self->set->two);
}

/* Returns what follows them. */
const uint8_t *read_scalars(residue *to, unsigned count, const uint8_t *from, const sike_side *side);

/* As two integers. */
void read_element(const sidh *self, uint32_t *to, const uint8_t *from);

/* SLOTS->a and the shared walk's curve, from the other party's A. */
engine_ticket take_curve(sidh *self, engine_queue queue, const uint8_t *from);

typedef struct {
    const uint8_t *a;
    point_name names[2];
    bool swap;
    uint8_t spare_bits;
} public_key;

/* The other party's. Its scalars go to scratch.scalars. */
public_key read_public_key(sidh *self);

/* bases.c, on the curve of SLOTS->a. The searches' time depends on that, and the rest's on the names. */

/* P = [(p + 1) / prime]P, on the shared walk's curve. */
engine_ticket reduce_order(sidh *self, engine_queue queue, point *p, unsigned prime);

/* SLOTS->u must be u3. Each `place`, 0 or 1, is used once between two stores. */
void odd_candidate(sidh *self, engine_queue queue, point *to, unsigned place, point_name name);

/* Of the 3^e3-torsion, up to the cofactor. The search takes the shared walk's slots. */
void find_odd_basis(sidh *self, point_name names[2]);
engine_ticket build_odd_basis(sidh *self, engine_queue queue, point *u, point *v, point *difference,
                              const point_name names[2]);

/* Of the 2^e2-torsion. The search returns the index. */
uint8_t find_even_basis(sidh *self, bool flag);
engine_ticket build_even_basis(sidh *self, engine_queue queue, point *s, point *t, point *difference,
                               bool flag, uint8_t index);

/* P and Q of SLOTS->triple, with their y. Its time is fixed. */
void lift_basis(sidh *self, affine to[2]);

/* dual.c. The time of each is fixed. */

/* Takes our walk's steps, and keeps the trail of its one passenger. Most of the shared walk's go with them,
 * and walk_step has the rest. The first descent has been queued. */
void lay_trail(sidh *self);

/* The same calls, as legs of the list that is being recorded. */
void record_trail(sidh *self);

/* Takes SLOTS->triple, which is ready `after`, back to the starting curve. The shared walk must have ended.
 */
engine_ticket retrace_trail(sidh *self, engine_ticket after);

/* Once that is done. */
void wipe_trail(sidh *self);

/* pairings.c. Each leaves four fractions, whose quotients are units. Their time is fixed. */

/* Of P2 and Q2 with the `seconds`. Our walk's slots must be free `after`. */
void pair_even(sidh *self, engine_ticket after);

/* Of the `firsts` with the `seconds`, on the curve of SLOTS->a. */
void pair_odd(sidh *self);

/* logarithms.c: scratch.scalars, from those four quotients. Its time depends on the logarithms. */
void take_logarithms(sidh *self, const unit_group *group);

#endif
