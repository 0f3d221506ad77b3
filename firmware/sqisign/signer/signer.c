/* schemes/sqisign/signer/model.py takes the same steps. */
#include "signer.h"

#include <string.h>

#include "searches.h"
#include "sponge.h"

#define STEP __attribute__((noinline)) static /* so that its numbers leave the stack with it */

static const char no_solution[] = "a search reached its bound; try again with other random bytes";
static const char bad_key[] = "sk does not match its public key";

void sign_wipe(void *data, size_t length) {
    for (volatile uint8_t *byte = data; length-- > 0;) {
        *byte++ = 0;
    }
}

/* `use` tells one seed's masks apart. Each is below p. */
STEP void draw_mask(mask to, const uint8_t *seed, unsigned use) {
    stream_go((stream_place){seed, "msk", use * (uint32_t)sizeof(mask)});
    for (uint8_t *part = to; part < to + sizeof(mask); part += ELEMENT_BYTES) {
        stream_read(part, ELEMENT_BYTES);
        memset(part + TWOS / 8, 0, ELEMENT_BYTES - TWOS / 8);
    }
}

/* The ideal's isogeny takes the starting basis to that of `end`, times `basis`. */
STEP failure curve_of(based_curve *end, matrix *basis, ideal *spoiled, const uint8_t *seed, unsigned use) {
    matrix kernel;
    mask random;
    if (!find_endomorphisms(&kernel, basis, spoiled) || big_failed) {
        return no_solution;
    }
    draw_mask(random, seed, use);
    return follow(end, 1, (const based_curve *[]){&starting_curve, &starting_curve},
                  (const matrix *[]){&kernel, NULL}, TWOS, random);
}

STEP bool draw_ideal(ideal *to, const uint8_t *seed, const char *stream) {
    quaternion unused;
    stream_go((stream_place){seed, stream, 0});
    return random_ideal(to) && make_norm_prime(to, &unused);
}

STEP failure key_of(secret_key *sk, ideal *spoiled, const uint8_t *seed) {
    const big *const parts[] = {&spoiled->norm, &spoiled->w.z1.re, &spoiled->w.z1.im};
    based_curve end;
    matrix basis, found;
    mask random;
    for (unsigned i = 0; i < 3; i++) {
        big part;
        big_shift(&part, parts[i], -(i != 0));
        big_failed |= big_bits(&part) > 8 * ELEMENT_BYTES;
        big_to_bytes(sk->ideal[i], ELEMENT_BYTES, &part);
    }
    failure failed = curve_of(&end, &basis, spoiled, seed, 0);
    draw_mask(random, seed, 1);
    failed = failed
                 ? failed
                 : express(&found, &sk->pk.hint, &end, TWOS - CHALLENGE_BITS - 2, CHALLENGE_BITS + 2, random);
    if (failed == NULL) {
        memcpy(sk->pk.a, end.a, sizeof end.a);
        matrix_multiply(&found, &found, &basis);
        matrix_invert(&found);
        matrix_write(sk->matrix[0], sizeof *sk->matrix, &found, CHALLENGE_BITS);
    }
    return failed;
}

/* The searches' powers may have left the engine open. */
static failure ended(failure failed) {
    const char *const fault = engine_close();
    stream_close();
    return fault != NULL ? fault : failed;
}

failure sqisign_keygen(secret_key *sk, const uint8_t seed[SEED_BYTES]) {
    ideal secret;
    big_failed = false;
    const failure failed = ended(draw_ideal(&secret, seed, "key") ? key_of(sk, &secret, seed) : no_solution);
    sign_wipe(sk, failed != NULL ? sizeof *sk : 0);
    return failed;
}

static void read_ideal(ideal *to, const secret_key *sk) {
    big_from_bytes(&to->norm, sk->ideal[0], ELEMENT_BYTES);
    big_from_bytes(&to->w.z1.re, sk->ideal[1], ELEMENT_BYTES);
    big_from_bytes(&to->w.z1.im, sk->ideal[2], ELEMENT_BYTES);
    big_shift(&to->w.z1.re, &to->w.z1.re, 1);
    big_shift(&to->w.z1.im, &to->w.z1.im, 1);
    big_add_small(&to->w.z1.im, 1);
    ideal_complete(to);
}

STEP bool is_form(const ideal *form) {
    big rest;
    const big *const twice = &form->v.z1.re;
    if (big_low(&form->norm) % 2 == 0 || big_compare(&form->w.z1.re, twice) >= 0 ||
        big_compare(&form->w.z1.im, twice) >= 0) {
        return false;
    }
    quaternion_norm(&rest, &form->w);
    big_divide(NULL, &rest, &rest, &form->norm);
    return rest.size == 0;
}

failure sqisign_check_key(const secret_key *sk, const uint8_t random[SEED_BYTES]) {
    uint8_t seed[SEED_BYTES], difference = 0;
    secret_key made;
    ideal secret;
    big_failed = false;
    read_ideal(&secret, sk);
    if (!is_form(&secret)) {
        return bad_key;
    }
    sponge_shake256();
    sponge_absorb(random, SEED_BYTES);
    sponge_absorb((const uint8_t *)sk, sizeof *sk);
    sponge_finish(seed, sizeof seed);
    const failure failed = key_of(&made, &secret, seed);
    for (size_t i = 0; failed == NULL && i < sizeof made; i++) {
        difference |= ((const uint8_t *)&made)[i] ^ ((const uint8_t *)sk)[i];
    }
    return ended(failed != NULL || difference != 0 ? bad_key : NULL);
}

void sign_begin(const secret_key *sk, const uint8_t random[SEED_BYTES]) {
    sponge_shake256();
    sponge_absorb((const uint8_t *)HEDGE, sizeof HEDGE - 1);
    sponge_absorb(random, SEED_BYTES);
    sponge_absorb((const uint8_t *)sk, sizeof *sk);
}

failure sign_commit(commitment *made, const secret_key *sk) {
    uint8_t seed[SEED_BYTES];
    sponge_finish(seed, sizeof seed);
    return sign_commit_for_known_answer(made, sk, seed);
}

failure sign_commit_for_known_answer(commitment *made, const secret_key *sk, const uint8_t seed[SEED_BYTES]) {
    ideal drawn;
    failure failed = no_solution;
    big_failed = false;
    memcpy(made->seed, seed, SEED_BYTES);
    if (draw_ideal(&drawn, seed, "com")) {
        big_copy(&made->norm, &drawn.norm);
        big_copy(&made->form.re, &drawn.w.z1.re);
        big_copy(&made->form.im, &drawn.w.z1.im);
        failed = curve_of(&made->curve, &made->basis, &drawn, seed, 0);
    }
    if ((failed = ended(failed)) != NULL) {
        sign_wipe(made, sizeof *made);
    } else {
        hash_key(&sk->pk);
        sponge_absorb(made->curve.a[0], sizeof made->curve.a);
    }
    return failed;
}

/* What of the secret ideal kills the challenge's kernel. Gives whether its form's generators changed places.
 */
STEP bool find_challenged(ideal *to, const secret_key *sk, const signature *sig) {
    matrix kernel, images[3];
    gaussian z;
    quaternion turned;
    read_ideal(to, sk);
    matrix_read(&images[0], sk->matrix[0], sizeof *sk->matrix);
    words_clear((uint32_t *)&kernel, sizeof kernel / sizeof(uint32_t));
    kernel.a[0] = 1;
    big_from_bytes(&z.re, sig->challenge, sizeof sig->challenge);
    big_to_words(kernel.c, SCALAR_WORDS, &z.re);
    matrix_multiply(&kernel, &images[0], &kernel);

    const bool swapped = kernel.a[0] % 2 == 0;
    quaternion *const first = swapped ? &to->w : &to->v, *const second = swapped ? &to->v : &to->w;
    gaussian_set(&z, 0, 1);
    quaternion_clear(&turned);
    quaternion_add_times(&turned, &z, first, 1);
    for (unsigned i = 0; i < 3; i++) {
        matrix_of(&images[i], i == 0 ? first : i == 1 ? &turned : second);
        matrix_multiply(&images[i], &images[i], &kernel);
    }
    words_copy(images[0].b, images[1].a, SCALAR_WORDS);
    words_copy(images[0].d, images[1].c, SCALAR_WORDS);
    matrix_invert(&images[0]);
    matrix_multiply(&kernel, &images[0], &images[2]);
    big_from_words(&z.re, kernel.a, CHALLENGE_BITS / 32);
    big_from_words(&z.im, kernel.c, CHALLENGE_BITS / 32);
    quaternion_add_times(second, &z, first, -1);
    big *const scaled[] = {&to->norm, &first->z1.re, &first->z1.im, &first->z2.re};
    for (unsigned i = 0; i < 4; i++) {
        big_shift(scaled[i], scaled[i], CHALLENGE_BITS);
    }
    return swapped;
}

/* The response's α, over q and the norm of the challenge's ideal; and 2^e − q. `work` is free. */
STEP bool respond(matrix *action, big *rest, const ideal *challenged, const commitment *made, ideal *work) {
    big q;
    big_copy(&work->norm, &made->norm);
    big_copy(&work->w.z1.re, &made->form.re);
    big_copy(&work->w.z1.im, &made->form.im);
    stream_go((stream_place){made->seed, "res", 0});
    if (!find_response(&work->v, &q, challenged, work)) {
        return false;
    }
    big_set(rest, 1);
    big_shift(rest, rest, RESPONSE_BITS);
    big_add_times(rest, &q, -1);
    big_multiply(&q, &q, &challenged->norm);
    matrix_of(action, &work->v);
    matrix_divide(action, &q);
    return true;
}

/* The ideal of the second curve of the last chain. */
STEP bool find_other(ideal *to, matrix *action, const commitment *made, const secret_key *sk,
                     const signature *sig) {
    ideal challenged;
    quaternion beta, generator;
    big norm;
    const bool swapped = find_challenged(&challenged, sk, sig);
    stream_go((stream_place){made->seed, "chl", 0});
    if (!make_norm_prime(&challenged, &beta) || !respond(action, &norm, &challenged, made, to) ||
        !find_auxiliary(&to->v, &norm)) {
        return false;
    }
    gaussian_set(&generator.z1, 1, -swapped);
    quaternion_clear(&to->w);
    quaternion_add_times(&to->w, &generator.z1, &beta, 1);
    quaternion_multiply(&generator, &to->v, &to->w, NULL);
    ideal_meet(to, &challenged, &generator, &norm);
    return true;
}

STEP failure find_other_curve(based_curve *end, matrix *basis, const commitment *made, const secret_key *sk,
                              const signature *sig) {
    ideal other;
    matrix action;
    const failure failed = find_other(&other, &action, made, sk, sig)
                               ? curve_of(end, basis, &other, made->seed, 1)
                               : no_solution;
    if (failed == NULL) {
        matrix_multiply(basis, basis, &action);
    }
    return failed;
}

STEP failure complete(signature *sig, const commitment *made, const secret_key *sk) {
    uint8_t *const hints[] = {&sig->auxiliary_hint, &sig->challenge_hint};
    based_curve other, ends[CURVES];
    matrix basis, found[CURVES];
    mask random;
    failure failed = find_other_curve(&other, &basis, made, sk, sig);
    draw_mask(random, made->seed, 2);
    failed = failed ? failed
                    : follow(ends, CURVES, (const based_curve *[]){&made->curve, &other},
                             (const matrix *[]){&made->basis, &basis}, ORDER_BITS, random);
    for (unsigned i = 0; failed == NULL && i < CURVES; i++) {
        draw_mask(random, made->seed, 3 + i);
        failed = express(&found[i], hints[i], &ends[i], 0, ORDER_BITS, random);
    }
    if (failed == NULL) {
        memcpy(sig->a, ends[0].a, sizeof sig->a);
        matrix_invert(&found[0]);
        matrix_multiply(&found[0], &found[1], &found[0]);
        matrix_write(sig->matrix[0], ENTRY_BYTES, &found[0], ORDER_BITS);
    }
    return failed;
}

/* A verifier that finds our commitment will find our challenge. */
failure sign_end(signature *sig, commitment *made, const secret_key *sk) {
    _Alignas(4) curve_bytes found;
    big_failed = false;
    sponge_finish(sig->challenge, sizeof sig->challenge);
    failure failed = complete(sig, made, sk);
    if (failed == NULL) {
        field_open();
        if (verify_begin(&sk->pk, sig, found) != NULL || memcmp(found, made->curve.a, sizeof found) != 0) {
            failed = "the signature failed its own verification";
        }
    }
    failed = ended(failed);
    sign_wipe(made, sizeof *made);
    sign_wipe(sig, failed != NULL ? sizeof *sig : 0);
    return failed;
}
