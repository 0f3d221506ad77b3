#include "selftest.h"

#include <string.h>

#include "catalogue.h"
#include "console/print.h"
#include "platform.h"
#include "prepared.h"
#include "random/drbg.h"
#include "sponge.h"
#include "values.h"

enum { KEYGEN, ENCAPS, DECAPS, DECAPS_UNVALIDATED, ENCAPS_UNVALIDATED, STEPS };

static const char *const step_names[STEPS] = {"keygen", "encaps", "decaps", "decaps_unvalidated",
                                              "encaps_unvalidated"};

/* The first draw of the generator that was seeded with 00 01 ... 2F. */
static void first_seed(uint8_t seed[DRBG_SEED_BYTES]) {
    drbg generator;
    for (unsigned i = 0; i < DRBG_SEED_BYTES; i++)
        seed[i] = (uint8_t)i;
    drbg_seed(&generator, seed);
    drbg_draw(&generator, seed, DRBG_SEED_BYTES);
}

/* Finishes the sponge, and compares. */
static bool digest_is(const uint8_t expected[DIGEST_BYTES], const char *subject) {
    uint8_t digest[DIGEST_BYTES];
    sponge_finish(digest, sizeof digest);
    return memcmp(digest, expected, sizeof digest) == 0 || fail("%s gave a wrong answer", subject);
}

/* Runs and times the first `steps` steps, and checks every result. `watching` may be NULL. */
static bool exchange(const sike_set *set, unsigned steps, uint64_t cycles[STEPS], observer *watching) {
    _Alignas(4) uint8_t pk[SIKE_MAX_PK_BYTES], sk[SIKE_MAX_SK_BYTES], ct[SIKE_MAX_CT_BYTES];
    _Alignas(4) uint8_t ss[SIKE_MAX_SS_BYTES], recovered[SIKE_MAX_SS_BYTES], seed[DRBG_SEED_BYTES];
    _Alignas(4) uint8_t s[SIKE_MAX_MESSAGE_BYTES], scalar[SIKE_MAX_SCALAR_BYTES], m[SIKE_MAX_MESSAGE_BYTES];
    drbg generator;
    first_seed(seed);
    drbg_seed(&generator, seed);
    drbg_draw(&generator, s, set->message_bytes);
    drbg_draw(&generator, scalar, set->scalar_bytes);
    drbg_draw(&generator, m, set->message_bytes);

    for (unsigned step = 0; step < steps; step++) {
        memset(recovered, 0, sizeof recovered);
        if (watching)
            watching->before(watching);
        platform_start_timer();
        sike_fault fault = step == KEYGEN               ? sike_keygen(set, pk, sk, s, scalar)
                           : step == ENCAPS             ? sike_encaps(set, ct, ss, pk, m)
                           : step == DECAPS             ? sike_decaps(set, recovered, ct, sk)
                           : step == DECAPS_UNVALIDATED ? sike_decaps_unvalidated(set, recovered, ct, sk)
                                                        : sike_encaps_unvalidated(set, ct, recovered, pk, m);
        cycles[step] = platform_stop_timer();
        if (!succeeded(fault))
            return false;
        if (watching)
            watching->after(watching, step_names[step], cycles[step]);
        if (step >= DECAPS && memcmp(ss, recovered, set->ss_bytes) != 0)
            return fail("%s: the secrets of encaps and %s differ", set->name, step_names[step]);
    }

    const catalogue_entry *known = catalogue;
    while (known < catalogue + CATALOGUE_COUNT - 1 && strcmp(known->name, set->name) != 0)
        known++;
    sponge_shake256();
    sponge_absorb(pk, set->pk_bytes);
    sponge_absorb(sk, set->sk_bytes);
    sponge_absorb(ct, set->ct_bytes);
    sponge_absorb(ss, set->ss_bytes);
    return digest_is(known->digest, set->name);
}

static bool check_keccak(void) {
    const uint8_t byte = KECCAK_TEST_BYTE;
    sponge_shake256();
    for (unsigned i = 0; i < KECCAK_TEST_LENGTH; i++)
        sponge_absorb(&byte, 1);
    return digest_is(keccak_digest, "keccak");
}

static bool check_drbg(void) {
    uint8_t seed[DRBG_SEED_BYTES];
    first_seed(seed);
    sponge_shake256();
    sponge_absorb(seed, sizeof seed);
    return digest_is(drbg_digest, "drbg");
}

static bool report(const char *subject, bool passed) {
    if (passed)
        print("%s = pass\n", subject);
    return passed;
}

bool run_selftest(void) {
    uint64_t cycles[STEPS] = {0};
    bool passed = report("keccak", check_keccak()) && report("drbg", check_drbg());
    for (const sike_set *set = sike_sets; passed && set < sike_sets + SIKE_SET_COUNT; set++)
        passed = report(set->name, exchange(set, DECAPS + 1, cycles, NULL));
    return passed;
}

/* Records this set's walks afresh, and says how long that took, if it has any to record. */
static void set_up(void) {
#ifdef SIKE_LIST_WORDS
    prepared_forget();
    platform_start_timer();
    const bool recorded = prepared_make(current_set, WALK_KEYGEN, WALK_CHECK);
    const uint64_t cycles = platform_stop_timer();
    if (recorded)
        print_count("setup", cycles);
#endif
}

bool run_observed(observer *watching) {
    uint64_t cycles[STEPS];
    set_up();
    return exchange(current_set, STEPS, cycles, watching);
}

bool run_bench(void) {
    uint64_t cycles[STEPS] = {0};
    set_up();
    if (!exchange(current_set, STEPS, cycles, NULL))
        return false;
    for (unsigned step = 0; step < STEPS; step++)
        print_count(step_names[step], cycles[step]);
    return true;
}
