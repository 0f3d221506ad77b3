/* SIKEpXXX, with NIST's KEM interface under a prefix. SIKE was broken in 2022 and protects nothing. */
#ifndef SIKEPXXX_H
#define SIKEPXXX_H

/* SIZES */

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Each returns 0, or -1 if randombytes failed or pk is not valid. A bad ciphertext is no failure: it gives a
 * useless secret. */
int sikepxxx_crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int sikepxxx_crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int sikepxxx_crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);

/* 0 if sk matches its public part, else -1. It takes as long as making a key, so call it once, when a key
 * comes in: crypto_kem_dec does not repeat it. */
int sikepxxx_crypto_kem_check_sk(const unsigned char *sk);

/* The first two without randombytes. `coins` are CRYPTO_KEYPAIRCOINBYTES or CRYPTO_ENCCOINBYTES random bytes.
 */
int sikepxxx_crypto_kem_keypair_derand(unsigned char *pk, unsigned char *sk, const unsigned char *coins);
int sikepxxx_crypto_kem_enc_derand(unsigned char *ct, unsigned char *ss, const unsigned char *pk,
                                   const unsigned char *coins);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* random.h */

#ifdef LITESIKE_RANDOM
/* Two draws, as in NIST's known answers. */
static inline int sikepxxx_drawn_keypair(unsigned char *pk, unsigned char *sk) {
    const unsigned first = SIKEPXXX_CRYPTO_ENCCOINBYTES, second = SIKEPXXX_CRYPTO_KEYPAIRCOINBYTES - first;
    if ((LITESIKE_RANDOM(sk, first)) != 0 || (LITESIKE_RANDOM(&sk[first], second)) != 0) {
        return -1;
    }
    return sikepxxx_crypto_kem_keypair_derand(pk, sk, sk);
}

static inline int sikepxxx_drawn_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    unsigned char coins[SIKEPXXX_CRYPTO_ENCCOINBYTES];
    const int failed = (LITESIKE_RANDOM(coins, SIKEPXXX_CRYPTO_ENCCOINBYTES)) != 0;
    const int status = failed ? -1 : sikepxxx_crypto_kem_enc_derand(ct, ss, pk, coins);
    volatile unsigned char *byte = coins;
    while (byte < coins + sizeof coins) {
        *byte++ = 0;
    }
    return status;
}

#define sikepxxx_crypto_kem_keypair sikepxxx_drawn_keypair
#define sikepxxx_crypto_kem_enc sikepxxx_drawn_enc
#endif

#endif
