/* The KEM around the isogenies: hashing, re-encryption and implicit rejection. */
#include "protect.h"
#include "secret.h"
#include "sidh.h"
#include "sike.h"
#include "sponge.h"

#include <string.h>

/* The three hashes, numbered as round 1 customises them. */
enum { HASH_G, HASH_H, HASH_F };

enum {
    ELEMENT_ROOM = (SIKE_MAX_FP_BYTES + 3) / 4 * 4, /* the sponge is quicker on aligned bytes */
    LARGER_ROOM = ELEMENT_ROOM > SIKE_MAX_SS_BYTES ? ELEMENT_ROOM : SIKE_MAX_SS_BYTES
};

typedef union {
    struct {
        uint8_t message[SIKE_MAX_MESSAGE_BYTES], scalar[ELEMENT_ROOM];
        union {
            uint8_t j[2 * ELEMENT_ROOM];
            struct {
                uint8_t accepted[SIKE_MAX_SS_BYTES], rejected[SIKE_MAX_SS_BYTES];
            };
        };
    };
    uint32_t words[(SIKE_MAX_MESSAGE_BYTES + ELEMENT_ROOM + 2 * LARGER_ROOM + 3) / 4];
} secrets;

static void hash(const sike_set *set, uint16_t which, uint8_t *out, size_t out_bytes, const uint8_t *first,
                 size_t first_bytes, const uint8_t *second, size_t second_bytes) {
    SPONGE_IN_THIS_FRAME;
    if (set->constants->customised) {
        sponge_cshake256(which);
    } else {
        sponge_shake256();
    }
    sponge_absorb(first, first_bytes);
    sponge_absorb(second, second_bytes);
    sponge_finish(out, out_bytes);
}

/* scalar = G(message || pk). */
static void derive_scalar(const sike_set *set, uint8_t *scalar, const uint8_t *message, const uint8_t *pk) {
    const size_t bytes = (set->constants->two.scalar_bits + 7U) / 8;
    hash(set, HASH_G, scalar, bytes, message, set->message_bytes, pk, set->pk_bytes);
}

/* out = in xor F(j). */
static void mask(const sike_set *set, uint8_t *out, const uint8_t *in, const uint8_t *j) {
    hash(set, HASH_F, out, set->message_bytes, j, 2U * set->constants->fp_bytes, j, 0);
    for (size_t i = 0; i < set->message_bytes; i++) {
        out[i] ^= in[i];
    }
}

/* ss = H(message || ct). */
static void derive_secret(const sike_set *set, uint8_t *ss, const uint8_t *message, const uint8_t *ct) {
    hash(set, HASH_H, ss, set->ss_bytes, message, set->message_bytes, ct, set->ct_bytes);
}

sike_fault sike_keygen(const sike_set *set, uint8_t *pk, uint8_t *sk, const uint8_t *s,
                       const uint8_t *scalar) {
    uint8_t *const stored_scalar = sk + set->message_bytes;
    memmove(sk, s, set->message_bytes);
    memmove(stored_scalar, scalar, set->scalar_bytes);

    sidh state;
    sidh_open(&state, set->constants);
    protect_begin(stored_scalar, set->scalar_bytes, sk, set->message_bytes);
    sidh_public_key(&state, pk, stored_scalar);
    const sike_fault fault = sidh_close(&state);
    protect_end();
    memmove(stored_scalar + set->scalar_bytes, pk, set->pk_bytes);
    engine_drain();
    return fault;
}

sike_fault sike_check_secret_key(const sike_set *set, const uint8_t *sk) {
    uint32_t words[(SIKE_MAX_SK_BYTES + 3) / 4];
    uint8_t *const derived = (uint8_t *)words, *const pk = derived + set->message_bytes + set->scalar_bytes;
    const sike_fault fault = sike_keygen(set, pk, derived, sk, sk + set->message_bytes);
    const bool matches = same_bytes(derived, sk, set->sk_bytes);
    wipe(words, sizeof words);
    return fault != NULL || matches ? fault : SIKE_BAD_SECRET_KEY;
}

static sike_fault encapsulate(const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                              const uint8_t *m, bool validate) {
    sidh state;
    secrets secret;
    sidh_open(&state, set->constants);
    sidh_receive(&state, pk);
    const bool valid = !validate || sidh_validate_public_key(&state);
    if (valid) {
        derive_scalar(set, secret.scalar, m, pk);
        protect_begin(m, set->message_bytes, pk, set->pk_bytes);
        sidh_exchange(&state, ct, secret.j, secret.scalar);
    }
    const sike_fault fault = sidh_close(&state);
    protect_end();
    if (valid && fault == NULL) {
        mask(set, ct + set->ct_bytes - set->message_bytes, m, secret.j);
    } else {
        memset(ct, 0, set->ct_bytes); /* a caller who ignores the failure gets a secret that nobody shares */
    }
    derive_secret(set, ss, m, ct);
    wipe(secret.words, sizeof secret);
    engine_drain();
    return fault != NULL || valid ? fault : SIKE_BAD_PUBLIC_KEY;
}

sike_fault sike_encaps(const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *m) {
    return encapsulate(set, ct, ss, pk, m, true);
}

sike_fault sike_encaps_unvalidated(const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                   const uint8_t *m) {
    return encapsulate(set, ct, ss, pk, m, false);
}

/* to = `accepted` if `accept` is 0xFF, or `rejected` if it is 0. */
static void choose(uint8_t *to, uint8_t accept, const uint8_t *accepted, const uint8_t *rejected,
                   size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        to[i] = rejected[i] ^ (accept & (rejected[i] ^ accepted[i]));
    }
}

/* Where the engine works beside the CPU, the secrets of both verdicts are hashed while it encrypts again. */
static sike_fault decapsulate(const sike_set *set, uint8_t *ss, const uint8_t *ct, const uint8_t *sk,
                              bool validate) {
    const uint8_t *s = sk, *scalar = s + set->message_bytes, *pk = scalar + set->scalar_bytes;
    sidh state;
    secrets secret;
    uint8_t accept = 0;
    sidh_open(&state, set->constants);
    sidh_receive(&state, ct);
    const bool valid = !validate || sidh_validate(&state);
    if (valid) {
        protect_begin(scalar, set->scalar_bytes, ct, set->ct_bytes);
        sidh_shared_invariant(&state, secret.j, scalar);
        mask(set, secret.message, ct + set->ct_bytes - set->message_bytes, secret.j);
        derive_scalar(set, secret.scalar, secret.message, pk);
        sidh_encrypt_again(&state, secret.scalar);
        if (ENGINE_OVERLAPS) {
            derive_secret(set, secret.accepted, secret.message, ct);
            derive_secret(set, secret.rejected, s, ct);
        }
        accept = sidh_is_public_key(&state);
    }
    const sike_fault fault = sidh_close(&state);
    protect_end();
    if (!valid) {
        derive_secret(set, ss, s, ct);
    } else if (ENGINE_OVERLAPS) {
        choose(ss, accept, secret.accepted, secret.rejected, set->ss_bytes);
    } else {
        choose(secret.message, accept, secret.message, s, set->message_bytes);
        derive_secret(set, ss, secret.message, ct);
    }
    wipe(secret.words, sizeof secret);
    engine_drain();
    return fault;
}

sike_fault sike_decaps(const sike_set *set, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return decapsulate(set, ss, ct, sk, true);
}

sike_fault sike_decaps_unvalidated(const sike_set *set, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return decapsulate(set, ss, ct, sk, false);
}

sike_fault sike_validate(const sike_set *set, bool *valid, const uint8_t *ct) {
    sidh state;
    sidh_open(&state, set->constants);
    sidh_receive(&state, ct);
    *valid = sidh_validate(&state);
    const sike_fault fault = sidh_close(&state);
    engine_drain();
    return fault;
}
