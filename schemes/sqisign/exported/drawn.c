/* The entry points that call randombytes, for callers who have not shown the header their own prototype. */
/* own_random.h */

#include "sqisignpxxx.h"

#undef sqisignpxxx_crypto_sign_keypair
#undef sqisignpxxx_crypto_sign_signature
#undef sqisignpxxx_crypto_sign

int sqisignpxxx_crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    return sqisignpxxx_drawn_keypair(pk, sk);
}

int sqisignpxxx_crypto_sign_signature(unsigned char *sig, size_t *siglen, const unsigned char *m, size_t mlen,
                                      const unsigned char *sk) {
    return sqisignpxxx_drawn_signature(sig, siglen, m, mlen, sk);
}

int sqisignpxxx_crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                            unsigned long long mlen, const unsigned char *sk) {
    return sqisignpxxx_drawn_sign(sm, smlen, m, mlen, sk);
}
