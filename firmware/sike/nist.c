#include "nist.h"

#include "secret.h"

static const sike_set *chosen = sike_sets;

void crypto_kem_use(const sike_set *set) {
    chosen = set;
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t *scalar = sk + chosen->message_bytes;
    if (randombytes(sk, chosen->message_bytes) != 0 || randombytes(scalar, chosen->scalar_bytes) != 0) {
        return -1;
    }
    return sike_keygen(chosen, pk, sk, sk, scalar) == NULL ? 0 : -1;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    uint32_t m[(SIKE_MAX_MESSAGE_BYTES + 3) / 4];
    const bool done = randombytes((uint8_t *)m, chosen->message_bytes) == 0 &&
                      sike_encaps(chosen, ct, ss, pk, (const uint8_t *)m) == NULL;
    wipe(m, sizeof m);
    return done ? 0 : -1;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    return sike_decaps(chosen, ss, ct, sk) == NULL ? 0 : -1;
}

int crypto_kem_check_sk(const unsigned char *sk) {
    return sike_check_secret_key(chosen, sk) == NULL ? 0 : -1;
}
