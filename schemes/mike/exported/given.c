/* The entry points that need no randombytes. Their masks are a hash of the keys alone. */
#undef LITESIKE_RANDOM
#define LITESIKE_RANDOM(x, length) ((void)(x), (void)(length), 1)
#include "mike.h"
#include "mikepxxx.h"

#include <string.h>

#include "turn.h"

static const uint8_t no_noise[NOISE_BYTES];

int mikepxxx_crypto_dh_keypair_derand(unsigned char *pk, unsigned char *sk, const unsigned char *coins) {
    take_turn();
    memmove(sk, coins, SK_BYTES);
    (void)mike_clamp(sk);
    return end_turn(mike_public_key(pk, sk, no_noise));
}

/* Its stack is below that of its caller, where end_turn wipes. */
__attribute__((noinline)) static failure agree(uint8_t *ss, const uint8_t *pk, const uint8_t *given) {
    uint8_t sk[SK_BYTES];
    memcpy(sk, given, sizeof sk);
    if (!mike_clamp(sk)) {
        memset(ss, 0, SS_BYTES);
        return "no secret key";
    }
    return mike_shared(ss, pk, sk, no_noise);
}

int mikepxxx_crypto_dh(unsigned char *ss, const unsigned char *pk, const unsigned char *sk) {
    take_turn();
    return end_turn(agree(ss, pk, sk));
}
