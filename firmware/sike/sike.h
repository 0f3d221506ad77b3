/* The SIKE key encapsulation. SIKE was broken in 2022 and protects nothing. */
#ifndef SIKE_H
#define SIKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Generated: SIKE_SET_COUNT, and SIKE_MAX_{PK,SK,CT,SS,MESSAGE,SCALAR,FP}_BYTES over this build's sets. */
#include "sike_sizes.h"

struct sike_constants;

typedef struct {
    const char *name; /* "SIKEp434" */
    uint16_t pk_bytes, sk_bytes, ct_bytes, ss_bytes;
    uint16_t message_bytes; /* of m, and of the rejection secret s */
    uint16_t scalar_bytes;  /* of the secret scalar in sk */
    const struct sike_constants *constants;
} sike_set;

extern const sike_set sike_sets[SIKE_SET_COUNT];

/* Each call wipes the engine, the sponge and its own buffers; what the compiler spills is the caller's to
 * wipe. NULL on success; otherwise the cause, and the outputs are void. */
typedef const char *sike_fault;

/* The causes that lie in a key, for strcmp. Any other is a fault of the arithmetic. */
#define SIKE_BAD_PUBLIC_KEY "pk is no valid public key"
#define SIKE_BAD_SECRET_KEY "sk does not match its public part: it is damaged, or of another round"

/* Loads the kernels. Call it once before the others, and again if something else has used the engine. */
void sike_init(void);

/* Adds random bytes to those that the engine's masks are drawn from. On our SoC, sike_init has done that. */
void sike_add_entropy(const uint8_t *bytes, size_t length);

/* The caller draws the random bytes: `s` (message_bytes) and then `scalar` (scalar_bytes), as two draws.
 * sk = s || scalar || pk, and in a compressed set then the x of the secret kernel. */
sike_fault sike_keygen(const sike_set *set, uint8_t *pk, uint8_t *sk, const uint8_t *s,
                       const uint8_t *scalar);

/* Gives SIKE_BAD_SECRET_KEY unless sike_keygen makes exactly `sk` from the s and the scalar within it. It
 * takes as long as sike_keygen, so call it once, when a key comes in: sike_decaps does not repeat it. */
sike_fault sike_check_secret_key(const sike_set *set, const uint8_t *sk);

/* Validates `pk`, and encapsulates `m`, which is message_bytes of randomness. An invalid key gives
 * SIKE_BAD_PUBLIC_KEY and a ciphertext of zeros. */
sike_fault sike_encaps(const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *m);

/* Validates, decapsulates and re-encrypts. A bad ciphertext is no fault: it gives H(s || ct). */
sike_fault sike_decaps(const sike_set *set, uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* The same two with the validation skipped, to time it. Never give them someone else's key or ciphertext. */
sike_fault sike_encaps_unvalidated(const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                   const uint8_t *m);
sike_fault sike_decaps_unvalidated(const sike_set *set, uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* A ciphertext's validation alone. Its verdict depends on no secret. */
sike_fault sike_validate(const sike_set *set, bool *valid, const uint8_t *ct);

/* For power measurements: raises the trigger pin during the phase or kernel called `name`, or never if that
 * is NULL. Returns false, and changes nothing, for an unknown name. */
bool sike_set_trigger(const char *name);

/* The names that sike_set_trigger takes, from 0 up, and then NULL. */
const char *sike_trigger_name(size_t number);

#endif
