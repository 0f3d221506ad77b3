/* The entry points that call randombytes, for callers who have not shown the header their own prototype. */
/* own_random.h */

#include "sikepxxx.h"

#undef sikepxxx_crypto_kem_keypair
#undef sikepxxx_crypto_kem_enc

int sikepxxx_crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    return sikepxxx_drawn_keypair(pk, sk);
}

int sikepxxx_crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    return sikepxxx_drawn_enc(ct, ss, pk);
}
