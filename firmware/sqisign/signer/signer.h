/* SQIsign's key generation and signing. They are unaudited, and their searches take a time that depends on
 * secrets.
 *
 * Each function that can fail gives NULL or the cause. None leaves a secret in the engine or the sponge,
 * except where the sponge awaits a message. The stack is the caller's to wipe. */
#ifndef SIGNER_H
#define SIGNER_H

#include "curves.h"
#include "stream.h"

typedef struct {
    public_key pk;
    uint8_t ideal[3][ELEMENT_BYTES]; /* N, X / 2 and (Y − 1) / 2 of its form */
    uint8_t matrix[4][CHALLENGE_BITS / 8];
} secret_key;

/* What a signature keeps from its commitment until its challenge. It is as secret as the key. */
typedef struct {
    uint8_t seed[SEED_BYTES];
    big norm;
    gaussian form;
    based_curve curve;
    matrix basis;
} commitment;

failure sqisign_keygen(secret_key *sk, const uint8_t seed[SEED_BYTES]);

/* Takes nearly as long as making a key. Call it before signing with one that came from elsewhere. The random
 * bytes are only for its masks. */
failure sqisign_check_key(const secret_key *sk, const uint8_t random[SEED_BYTES]);

/* Signing reads the message twice: absorb all of it after sign_begin, and again after sign_commit. The
 * commitment comes from a hash of the random bytes, the key and the message, so bytes that are used again do
 * no harm. */
void sign_begin(const secret_key *sk, const uint8_t random[SEED_BYTES]);
failure sign_commit(commitment *made, const secret_key *sk);

/* In place of both, as the specification has it. Two messages under one seed give the key away. */
failure sign_commit_for_known_answer(commitment *made, const secret_key *sk, const uint8_t seed[SEED_BYTES]);

/* Gives the signature only once it has verified it, and otherwise zeros. It wipes the commitment. */
failure sign_end(signature *sig, commitment *made, const secret_key *sk);

void sign_wipe(void *data, size_t length);

#endif
