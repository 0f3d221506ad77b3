/* Verification. The message is hashed last, so it can come in parts. */
#include "sqisign.h"

#include <string.h>

#include "sponge.h"

static bool is_zero(const void *data, size_t length) {
    const uint8_t *bytes = data;
    while (length != 0 && bytes[length - 1] == 0) {
        length--;
    }
    return length == 0;
}

failure set_curve(engine_queue queue, unsigned which, const curve_bytes a, integer2 *through) {
    number parts[2];
    if (!field_unpack(parts[0], a[0], ELEMENT_BYTES) || !field_unpack(parts[1], a[1], ELEMENT_BYTES)) {
        return "range";
    }
    engine_after(queue, engine_load(through, parts[0], 2, 0));
    const engine_ticket done = kernel_curve_of(ON(queue), &SLOTS->curves[which], &SLOTS->holds, through);
    return field_read_bit(&SLOTS->holds, done) ? NULL : "singular";
}

/* Its entries are below 2^ORDER_BITS, and it is the lesser of itself and its negative. */
static bool is_canonical(const uint8_t matrix[4][ENTRY_BYTES]) {
    enum { HALF = 1 << (ORDER_BITS - 1) % 8 }; /* in an entry's last byte */
    bool decided = false;
    for (unsigned i = 0; i < 4; i++) {
        const unsigned last = matrix[i][ENTRY_BYTES - 1];
        const bool decides = !decided && (last % HALF != 0 || !is_zero(matrix[i], ENTRY_BYTES - 1));
        if (last >= (decides ? HALF : 2 * HALF)) {
            return false;
        }
        decided |= decides;
    }
    return true;
}

/* Leaves the challenge's curve in its slots. The auxiliary curve's work runs in the background meanwhile. */
static failure find_challenge(const public_key *key, const signature *sig, number recoded[][sizeof(digits)]) {
    static number challenge, m, n;
    workspace *const s = SLOTS;
    failure failed = set_curve(URGENT, CHALLENGE, key->a, &BEFORE->coefficient);
    if (failed) {
        return failed;
    }
    const engine_ticket found =
        find_basis(URGENT, CHALLENGE, is_zero(key->a, sizeof key->a), key->hint, CHALLENGE_BITS + 2);
    failed = set_curve(BACKGROUND, AUXILIARY, sig->a, &BEFORE->coefficient);
    if (failed || !is_canonical(sig->matrix)) {
        return failed ? failed : "matrix";
    }
    if (found == 0 || find_basis(BACKGROUND, AUXILIARY, is_zero(sig->a, sizeof sig->a), sig->auxiliary_hint,
                                 ORDER_BITS) == 0) {
        return "basis";
    }
    field_unpack(challenge, sig->challenge, sizeof sig->challenge);
    engine_after(URGENT, engine_load(&BEFORE->challenge, challenge, 1, 0));
    engine_after(URGENT, found);
    kernel_challenge_point(ON(URGENT), BEFORE->walk.stack, &BEFORE->bases[CHALLENGE].basis,
                           &s->curves[CHALLENGE], &BEFORE->challenge);
    const basis *const auxiliary = &BEFORE->bases[AUXILIARY].basis;
    descend(BACKGROUND + 1, AUXILIARY, (const point *[]){&auxiliary->p, &auxiliary->q}, CHAIN);
    for (unsigned g = 0; g < GENERATORS; g++) {
        field_unpack(m, sig->matrix[g], ENTRY_BYTES);
        field_unpack(n, sig->matrix[2 + g], ENTRY_BYTES);
        recode(recoded[g], m, n, ORDER_BITS);
    }

    const engine_ticket walked = walk(), made = kernel_models(ON(URGENT), &BEFORE->models, &BEFORE->last);
    if (!field_read_bit(&s->holds, walked)) {
        return "kernel";
    }
    const unsigned best = greatest_model(&BEFORE->models, made, NULL, false);
    if (best == MODELS) {
        return "kernel";
    }
    /* The curve is smooth, so this also sets `holds` for the chain. */
    kernel_curve_of(ON(URGENT), &s->curves[CHALLENGE], &s->holds, &BEFORE->models.encoded.item0 + best);
    return NULL;
}

/* Queues both generators' points on the challenge's curve, and their first descents. */
static failure apply_matrix(const signature *sig, number recoded[][sizeof(digits)]) {
    workspace *const s = SLOTS;
    /* Of a curve's six coefficients, the greatest is never 0. */
    const engine_ticket found = find_basis(URGENT, CHALLENGE, false, sig->challenge_hint, ORDER_BITS);
    if (found == 0) {
        return "basis";
    }
    ladders *const both = &BEFORE->ladders;
    const tuple2_digits_digits *const scalars = &BEFORE->scalars;
    engine_after(URGENT, engine_load(&BEFORE->scalars, recoded[0][0], sizeof *scalars, found));
    kernel_matrix_start(ON(URGENT), both, &BEFORE->bases[CHALLENGE].basis, &s->curves[CHALLENGE], scalars);
    kernel_matrix_step(TIMES(URGENT, ORDER_BITS + 1), &both->columns, &both->columns, &both->plane, scalars);
    const point *images[GENERATORS];
    for (unsigned g = 0; g < GENERATORS; g++) {
        const unsigned odd = sig->matrix[g][0] % 2 + sig->matrix[2 + g][0] % 2;
        point *const corner = &(&both->columns.first + g)->even + odd;
        kernel_fold(ON(URGENT), corner, corner);
        images[g] = corner;
    }
    descend(URGENT, CHALLENGE, images, CHAIN);
    return NULL;
}

/* The codomain of the chain. Its models are queued before its checks are read, to keep the engine busy. */
static failure find_commitment(curve_bytes a) {
    struct {
        point factor;
        models models;
    } *const end = (void *)SLOTS->chain.ring;
    failure failed = chain_run(CHAIN, 0);
    if (failed) {
        return failed;
    }
    const engine_ticket split =
        kernel_split(ON(URGENT), &end->factor, &SLOTS->chain.splits, &SLOTS->chain.dual);
    const engine_ticket made = kernel_models(ON(URGENT), &end->models, &end->factor);
    failed = chain_verdict(split);
    return failed ? failed : greatest_model(&end->models, made, a, false) == MODELS ? "splitting" : NULL;
}

void hash_key(const public_key *key) {
    sponge_shake256();
    sponge_absorb((const uint8_t *)"SQI", 3);
    sponge_absorb((const uint8_t *)key, sizeof *key);
}

failure verify_begin(const public_key *key, const signature *sig, curve_bytes commitment) {
    static number recoded[GENERATORS][sizeof(digits)];
    failure failed = find_challenge(key, sig, recoded);
    failed = failed ? failed : apply_matrix(sig, recoded);
    if (!failed) { /* while the engine is busy */
        hash_key(key);
    }
    failed = failed ? failed : find_commitment(commitment);
    if (!failed) {
        sponge_absorb(commitment[0], sizeof(curve_bytes));
    }
    return failed;
}

failure verify_end(const signature *sig) {
    uint8_t digest[sizeof sig->challenge];
    sponge_finish(digest, sizeof digest);
    return memcmp(digest, sig->challenge, sizeof digest) == 0 ? NULL : "challenge";
}
