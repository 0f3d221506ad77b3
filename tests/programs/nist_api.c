/* One known-answer record through NIST's interface: takes the set's number and a seed. */
#include "nist.h"
#include "probe.h"
#include "random/randombytes.h"

int main(void) {
    static uint8_t pk[SIKE_MAX_PK_BYTES], sk[SIKE_MAX_SK_BYTES], ct[SIKE_MAX_CT_BYTES];
    static uint8_t seed[48], sent[SIKE_MAX_SS_BYTES], received[SIKE_MAX_SS_BYTES];
    sike_init();
    for (;;) {
        const sike_set *set = &sike_sets[receive_word()];
        receive(seed, sizeof seed);
        randombytes_init(seed, NULL, 256);
        crypto_kem_use(set);
        send_word(crypto_kem_keypair(pk, sk));
        send_word(crypto_kem_enc(ct, sent, pk));
        send_word(crypto_kem_dec(received, ct, sk));
        send(pk, set->pk_bytes);
        send(sk, set->sk_bytes);
        send(ct, set->ct_bytes);
        send(sent, set->ss_bytes);
        send(received, set->ss_bytes);
        sk[set->message_bytes] ^= 1;
        pk[0] ^= 1;
        send_word(crypto_kem_check_sk(sk));
        send_word(crypto_kem_enc(ct, sent, pk));
    }
}
