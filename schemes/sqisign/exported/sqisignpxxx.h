/* SQIsign-pXXX of version 3.0, with NIST's interface under a prefix. It is unaudited, and the time of key
 * generation and signing depends on secrets. */
#ifndef SQISIGNPXXX_H
#define SQISIGNPXXX_H

#include <stddef.h>

/* SIZES */

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Each returns 0; or −1 if randombytes failed, the secret key does not match its public key, or a signature
 * is invalid. `sm` is the signature and then the message, and may overlap `m`. */
int sqisignpxxx_crypto_sign_keypair(unsigned char *pk, unsigned char *sk);
int sqisignpxxx_crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                            unsigned long long mlen, const unsigned char *sk);
int sqisignpxxx_crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                                 unsigned long long smlen, const unsigned char *pk);

/* The same for a signature by itself, of CRYPTO_BYTES. */
int sqisignpxxx_crypto_sign_signature(unsigned char *sig, size_t *siglen, const unsigned char *m, size_t mlen,
                                      const unsigned char *sk);
int sqisignpxxx_crypto_sign_verify(const unsigned char *sig, size_t siglen, const unsigned char *m,
                                   size_t mlen, const unsigned char *pk);

/* Without randombytes: `coins` are CRYPTO_COINBYTES random bytes. A signature hashes them with the key and
 * the message, so to use them again does no harm there. */
int sqisignpxxx_crypto_sign_keypair_derand(unsigned char *pk, unsigned char *sk, const unsigned char *coins);
int sqisignpxxx_crypto_sign_signature_derand(unsigned char *sig, const unsigned char *m, size_t mlen,
                                             const unsigned char *sk, const unsigned char *coins);

/* Takes `coins` raw, as NIST's known answers do. Two messages under the same coins give the key away. */
int sqisignpxxx_crypto_sign_known_answer(unsigned char *sig, const unsigned char *m, size_t mlen,
                                         const unsigned char *sk, const unsigned char *coins);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* random.h */

#ifdef LITESIKE_RANDOM
static inline int sqisignpxxx_drawn_keypair(unsigned char *pk, unsigned char *sk) {
    const int failed = (LITESIKE_RANDOM(sk, SQISIGNPXXX_CRYPTO_COINBYTES)) != 0;
    return failed ? -1 : sqisignpxxx_crypto_sign_keypair_derand(pk, sk, sk);
}

/* The coins wait where the signature will be. */
static inline int sqisignpxxx_drawn_signature(unsigned char *sig, size_t *siglen, const unsigned char *m,
                                              size_t mlen, const unsigned char *sk) {
    const int failed = (LITESIKE_RANDOM(sig, SQISIGNPXXX_CRYPTO_COINBYTES)) != 0 ||
                       sqisignpxxx_crypto_sign_signature_derand(sig, m, mlen, sk, sig) != 0;
    *siglen = failed ? 0 : SQISIGNPXXX_CRYPTO_BYTES;
    return -failed;
}

static inline int sqisignpxxx_drawn_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                                         unsigned long long mlen, const unsigned char *sk) {
    unsigned char sig[SQISIGNPXXX_CRYPTO_BYTES];
    size_t length = 0;
    *smlen = 0;
    if (sqisignpxxx_drawn_signature(sig, &length, m, (size_t)mlen, sk) != 0) {
        return -1;
    }
    if (mlen != 0) {
        __builtin_memmove(sm + length, m, (size_t)mlen);
    }
    __builtin_memcpy(sm, sig, length);
    *smlen = length + mlen;
    return 0;
}

#define sqisignpxxx_crypto_sign_keypair sqisignpxxx_drawn_keypair
#define sqisignpxxx_crypto_sign_signature sqisignpxxx_drawn_signature
#define sqisignpxxx_crypto_sign sqisignpxxx_drawn_sign
#endif

#endif
