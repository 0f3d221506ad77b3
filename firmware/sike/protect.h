/* What masking adds to a ladder: random factors for its points and its curve, and its scalar in three shares.
 * schemes/sike/protected.py says why. Without SIKE_PROTECT, these do nothing. */
#ifndef SIKE_PROTECT_H
#define SIKE_PROTECT_H

#include "walk.h"

#ifdef SIKE_PROTECT
/* All the entropy so far. Each operation replaces it with its own hash, so it is also a counter. It never
 * meets a key or randombytes, so known answers keep their bytes. */
extern uint32_t protect_pool[PROTECT_SEED_WORDS];

/* For sike_init: adds the machine's entropy to the pool, if it has a source that works. */
void protect_init(void);

/* Seeds an operation's masks from the pool, its secret and its input. Uses the sponge. */
void protect_begin(const uint8_t *secret, size_t secret_bytes, const uint8_t *input, size_t input_bytes);

/* Wipes that seed. */
void protect_end(void);

/* Draws the shares and masks of a walk's next ladder, which needs no scalar, so the engine need not wait. */
void protect_draw(walk *w);

/* For walk_start: draws them if that is still to do, splits the walk's `changes`, and queues all that the
 * masked steps need. */
void protect_ladder(walk *w);
#else
static inline void protect_begin(const uint8_t *secret, size_t secret_bytes, const uint8_t *input,
                                 size_t input_bytes) {
    (void)secret, (void)secret_bytes, (void)input, (void)input_bytes;
}

static inline void protect_end(void) {}

static inline void protect_draw(walk *w) {
    (void)w;
}
#endif

#endif
