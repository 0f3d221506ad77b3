/* The first set's first known answer, for the self-test of the engine in someone else's design. */
#include "answer.h" /* generated */
#include "litesike.h"
#include "prepared.h"
#include "sponge.h"

#include <string.h>

static void absorb_and_show(litesike_shower *show, const char *name, const uint8_t *bytes, size_t length) {
    sponge_absorb(bytes, length);
    if (show != NULL) {
        show(name, bytes, length);
    }
}

const char *litesike_check_scheme(litesike_shower *show) {
    const sike_set *const set = sike_sets;
    uint8_t pk[SIKE_MAX_PK_BYTES], sk[SIKE_MAX_SK_BYTES], ct[SIKE_MAX_CT_BYTES];
    uint8_t ss[SIKE_MAX_SS_BYTES], recovered[SIKE_MAX_SS_BYTES];
    sike_init();
#ifdef SIKE_LIST_WORDS
    if (!prepared_make(set, WALK_KEYGEN, WALK_CHECK)) {
        return "list_bytes is too little for the first set's walks";
    }
#endif
    sike_fault fault = sike_keygen(set, pk, sk, known_s, known_scalar);
    fault = fault != NULL ? fault : sike_encaps(set, ct, ss, pk, known_m);
    fault = fault != NULL ? fault : sike_decaps(set, recovered, ct, sk);
    if (fault != NULL) {
        return fault;
    }
    sponge_shake256();
    absorb_and_show(show, "pk", pk, set->pk_bytes);
    absorb_and_show(show, "sk", sk, set->sk_bytes);
    absorb_and_show(show, "ct", ct, set->ct_bytes);
    absorb_and_show(show, "ss", ss, set->ss_bytes);
    uint8_t digest[sizeof known_record];
    sponge_finish(digest, sizeof digest);
    if (memcmp(digest, known_record, sizeof digest) != 0) {
        return "the KEM did not give its first known answer";
    }
    return memcmp(ss, recovered, set->ss_bytes) == 0 ? NULL : "the secrets of encaps and decaps differ";
}
