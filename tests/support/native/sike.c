/* sike.h and sponge.h, answered by the integer model. */
#include "sike.h"

#include <string.h>

#include "console/print.h"
#include "oracle.h"
#include "sike/console/profile.h"
#include "sponge.h"

static sike_fault results(void *first, size_t first_length, void *second, size_t second_length) {
    sike_fault fault = oracle_call();
    if (!fault)
        oracle_receive(first, first_length);
    if (!fault && second)
        oracle_receive(second, second_length);
    return fault;
}

void sike_init(void) {}

bool run_profile(void) {
    return fail("this back end has no counters");
}

const char *sike_trigger_name(size_t number) {
    return number == 0 ? "walk" : NULL;
}

bool sike_set_trigger(const char *name) {
    return !name || strcmp(name, "walk") == 0;
}

sike_fault sike_keygen(const sike_set *set, uint8_t *pk, uint8_t *sk, const uint8_t *s,
                       const uint8_t *scalar) {
    oracle_begin("keygen", set->name);
    oracle_send(s, set->message_bytes);
    oracle_send(scalar, set->scalar_bytes);
    return results(pk, set->pk_bytes, sk, set->sk_bytes);
}

sike_fault sike_check_secret_key(const sike_set *set, const uint8_t *sk) {
    bool matches = false;
    oracle_begin("check", set->name);
    oracle_send(sk, set->sk_bytes);
    const sike_fault fault = results(&matches, sizeof matches, NULL, 0);
    return fault || matches ? fault : SIKE_BAD_SECRET_KEY;
}

static sike_fault encaps(const char *how, const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                         const uint8_t *m) {
    oracle_begin(how, set->name);
    oracle_send(pk, set->pk_bytes);
    oracle_send(m, set->message_bytes);
    return results(ct, set->ct_bytes, ss, set->ss_bytes);
}

sike_fault sike_encaps(const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *m) {
    return encaps("encaps", set, ct, ss, pk, m);
}

sike_fault sike_encaps_unvalidated(const sike_set *set, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                   const uint8_t *m) {
    return encaps("encaps_unvalidated", set, ct, ss, pk, m);
}

static sike_fault decaps(const char *how, const sike_set *set, uint8_t *ss, const uint8_t *ct,
                         const uint8_t *sk) {
    oracle_begin(how, set->name);
    oracle_send(sk, set->sk_bytes);
    oracle_send(ct, set->ct_bytes);
    return results(ss, set->ss_bytes, NULL, 0);
}

sike_fault sike_decaps(const sike_set *set, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return decaps("decaps", set, ss, ct, sk);
}

sike_fault sike_decaps_unvalidated(const sike_set *set, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return decaps("decaps_unvalidated", set, ss, ct, sk);
}

sike_fault sike_validate(const sike_set *set, bool *valid, const uint8_t *ct) {
    oracle_begin("validate", set->name);
    oracle_send(ct, set->ct_bytes);
    return results(valid, sizeof *valid, NULL, 0);
}

void sponge_shake256(void) {
    oracle_begin("shake256", "");
}

void sponge_absorb(const uint8_t *in, size_t length) {
    oracle_send(in, length);
}

void sponge_finish(uint8_t *out, size_t length) {
    oracle_send(&length, sizeof length);
    results(out, length, NULL, 0);
}
