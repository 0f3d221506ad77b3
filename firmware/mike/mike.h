/* MIKE, compiled against one set's kernels. schemes/mike/model.py takes the same steps. No secret decides a
 * branch, an address or a cycle count. Neither operation leaves a secret in the engine or the sponge; the
 * stack is the caller's to wipe. */
#ifndef MIKE_H
#define MIKE_H

#define ENGINE_UNCHECKED /* no input decides a count or a slot */
#include "kernels.h"     /* generated */

#include "theta/queues.h"

enum { PK_BYTES = 2 * FIELD_BYTES, SK_BYTES = (STEPS + 7) / 8, SS_BYTES = 32, NOISE_BYTES = 16 };

/* Makes a secret key of random bytes. Gives whether they were one already. */
bool mike_clamp(uint8_t sk[SK_BYTES]);

/* Each gives NULL, or the cause of its failure and zeros. The masks are a hash of the keys and of `noise`,
 * which should be random, and is NULL for no masks. */
failure mike_public_key(uint8_t pk[PK_BYTES], const uint8_t sk[SK_BYTES], const uint8_t *noise);
failure mike_shared(uint8_t ss[SS_BYTES], const uint8_t pk[PK_BYTES], const uint8_t sk[SK_BYTES],
                    const uint8_t *noise);

#endif
