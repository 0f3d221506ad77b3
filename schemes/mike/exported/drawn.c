/* The entry point that calls randombytes, for callers who have not shown the header their own prototype. */
/* own_random.h */

#include "mikepxxx.h"

#undef mikepxxx_crypto_dh_keypair

int mikepxxx_crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    return mikepxxx_drawn_keypair(pk, sk);
}
