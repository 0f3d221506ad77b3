/* The entry points that need no randombytes. */
#undef LITESIKE_RANDOM
#define LITESIKE_RANDOM(x, length) ((void)(x), (void)(length), 1)
#include "sike.h"
#include "sikepxxx.h"

int sikepxxx_crypto_kem_keypair_derand(unsigned char *pk, unsigned char *sk, const unsigned char *coins) {
    return sike_keygen(sike_sets, pk, sk, coins, coins + sike_sets->message_bytes) == NULL ? 0 : -1;
}

int sikepxxx_crypto_kem_enc_derand(unsigned char *ct, unsigned char *ss, const unsigned char *pk,
                                   const unsigned char *coins) {
    return sike_encaps(sike_sets, ct, ss, pk, coins) == NULL ? 0 : -1;
}

int sikepxxx_crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    return sike_decaps(sike_sets, ss, ct, sk) == NULL ? 0 : -1;
}

int sikepxxx_crypto_kem_check_sk(const unsigned char *sk) {
    return sike_check_secret_key(sike_sets, sk) == NULL ? 0 : -1;
}
