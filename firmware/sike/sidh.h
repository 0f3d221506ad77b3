/* The isogeny computations of SIKE, on bytes. Each runs between sidh_open and sidh_close. */
#ifndef SIKE_SIDH_H
#define SIKE_SIDH_H

#include "constants.h"
#include "prepared.h"
#include "walk.h"

/* A compressed set swaps the two sides below, and has these functions in compressed/compressed.c. */
#ifdef SIKE_COMPRESSED
#include "compressed/state.h"
#else
typedef struct {
    ENGINE_IN_TURN {
        walk_slots ours;   /* from the starting curve, to a public key */
        walk_slots shared; /* from the other party's curve */
    };
    integer2 peer[3]; /* their public key */
    ENGINE_IN_TURN {
        struct { /* before our walk */
            integer2 own_basis[3], other_basis[3];
            integer start_curve[2];
        };
        struct { /* for inversions and checks */
            integer2 results[WALK_PASSENGERS + 1];
            fp2 products[WALK_PASSENGERS + 1], inverse;
        };
    };
    point invariant;
    fp validity, mismatch; /* tallies, zero while all is well */
} workspace;

/* An operation's memory. It holds secrets until sidh_close. */
typedef struct {
    const struct sike_constants *set;
    walk ours, shared;
    uint32_t words[8 * SIKE_MAX_WORDS]; /* integers on their way to or from the slots */
    engine_ticket peer_loaded, ours_prepared;
    ENGINE_MEMORY(workspace) memory;
} sidh;
#endif

void sidh_open(sidh *self, const struct sike_constants *set);

/* Wipes `self`, and starts to wipe the engine: engine_drain waits for that. */
sike_fault sidh_close(sidh *self);

/* The public key of a scalar on the 3-side, which lies in sk. Clears its spare bits. */
void sidh_public_key(sidh *self, uint8_t *pk, uint8_t *scalar);

/* Takes the other party's public key, for the functions below. */
void sidh_receive(sidh *self, const uint8_t *key);

/* Whether that is a basis of the torsion that the sender walks in, encoded as keygen would. Its time depends
 * on no secret. */
bool sidh_validate_public_key(sidh *self);

/* For a scalar on the 2-side: its public key `c0`, and the j-invariant that it shares with that key. */
void sidh_exchange(sidh *self, uint8_t *c0, uint8_t *j, const uint8_t *scalar);

/* Whether it holds a basis of the 3^e3-torsion. */
bool sidh_validate(sidh *self);

/* The j-invariant that it shares with a scalar on the 3-side. */
void sidh_shared_invariant(sidh *self, uint8_t *j, const uint8_t *scalar);

/* After sidh_shared_invariant: queues the walk of a scalar on the 2-side. The engine may still be at work. */
void sidh_encrypt_again(sidh *self, const uint8_t *scalar);

/* After that: 0xFF if the other party's key is, byte for byte, the public key of that scalar; else 0. */
uint8_t sidh_is_public_key(sidh *self);

/* For prepared.c: the calls of those walks alone, without their ladders. */
void sidh_queue_walks(const struct sike_constants *set, walk_kind kind);

#endif
