/* The entry points that need no randombytes. Their work is in functions of its own, whose stack end_turn
 * wipes. */
#undef LITESIKE_RANDOM
#define LITESIKE_RANDOM(x, length) ((void)(x), (void)(length), 1)
#include "sqisign_signer_signer.h"
#include "sqisignpxxx.h"

#include <string.h>

#include "sponge.h"
#include "turn.h"

#define WORK __attribute__((noinline)) static failure

WORK make_keys(uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
    uint8_t seed[SEED_BYTES];
    memcpy(seed, coins, sizeof seed);
    const failure failed = sqisign_keygen((secret_key *)sk, seed);
    memcpy(pk, sk, sizeof(public_key));
    return failed;
}

int sqisignpxxx_crypto_sign_keypair_derand(unsigned char *pk, unsigned char *sk, const unsigned char *coins) {
    take_turn();
    return end_turn(make_keys(pk, sk, coins));
}

WORK sign(signature *sig, const uint8_t *m, size_t length, const secret_key *sk, const uint8_t *coins,
          bool is_raw) {
    commitment made;
    failure failed = sqisign_check_key(sk, coins);
    if (failed == NULL && !is_raw) {
        sign_begin(sk, coins);
        sponge_absorb(m, length);
    }
    failed = failed   ? failed
             : is_raw ? sign_commit_for_known_answer(&made, sk, coins)
                      : sign_commit(&made, sk);
    sign_wipe(sig, sizeof *sig);
    if (failed != NULL) {
        return failed;
    }
    sponge_absorb(m, length);
    return sign_end(sig, &made, sk);
}

int sqisignpxxx_crypto_sign_signature_derand(unsigned char *sig, const unsigned char *m, size_t mlen,
                                             const unsigned char *sk, const unsigned char *coins) {
    take_turn();
    return end_turn(sign((signature *)sig, m, mlen, (const secret_key *)sk, coins, false));
}

int sqisignpxxx_crypto_sign_known_answer(unsigned char *sig, const unsigned char *m, size_t mlen,
                                         const unsigned char *sk, const unsigned char *coins) {
    take_turn();
    return end_turn(sign((signature *)sig, m, mlen, (const secret_key *)sk, coins, true));
}

WORK verify(const signature *sig, const uint8_t *m, size_t length, const public_key *pk) {
    curve_bytes committed;
    field_open();
    const failure failed = verify_begin(pk, sig, committed), fault = engine_close();
    if (failed != NULL || fault != NULL) {
        return "invalid";
    }
    sponge_absorb(m, length);
    return verify_end(sig);
}

int sqisignpxxx_crypto_sign_verify(const unsigned char *sig, size_t siglen, const unsigned char *m,
                                   size_t mlen, const unsigned char *pk) {
    if (siglen != sizeof(signature)) {
        return -1;
    }
    take_turn();
    return end_turn(verify((const signature *)sig, m, mlen, (const public_key *)pk));
}

int sqisignpxxx_crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                                 unsigned long long smlen, const unsigned char *pk) {
    const size_t length = (size_t)(smlen - sizeof(signature));
    *mlen = 0;
    if (smlen < sizeof(signature) ||
        sqisignpxxx_crypto_sign_verify(sm, sizeof(signature), sm + sizeof(signature), length, pk) != 0) {
        return -1;
    }
    memmove(m, sm + sizeof(signature), length);
    *mlen = length;
    return 0;
}
