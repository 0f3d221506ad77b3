/* MIKE-pXXX, with SUPERCOP's crypto_dh interface under a prefix. No security is claimed for it. */
#ifndef MIKEPXXX_H
#define MIKEPXXX_H

#include <stddef.h>

/* SIZES */

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Each returns 0; or −1 if randombytes failed, or if a key is not valid, for which `ss` is zeros. */
int mikepxxx_crypto_dh_keypair(unsigned char *pk, unsigned char *sk);
int mikepxxx_crypto_dh(unsigned char *ss, const unsigned char *pk, const unsigned char *sk);

/* Without randombytes: `coins` are CRYPTO_SECRETKEYBYTES random bytes. A secret key as `coins` gives itself.
 */
int mikepxxx_crypto_dh_keypair_derand(unsigned char *pk, unsigned char *sk, const unsigned char *coins);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* random.h */

#ifdef LITESIKE_RANDOM
static inline int mikepxxx_drawn_keypair(unsigned char *pk, unsigned char *sk) {
    const int failed = (LITESIKE_RANDOM(sk, MIKEPXXX_CRYPTO_SECRETKEYBYTES)) != 0;
    return failed ? -1 : mikepxxx_crypto_dh_keypair_derand(pk, sk, sk);
}

#define mikepxxx_crypto_dh_keypair mikepxxx_drawn_keypair
#endif

#endif
