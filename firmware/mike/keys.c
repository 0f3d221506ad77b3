/* Making a public key, and validating one. */
#include "slots.h"

#include <string.h>

#include "sponge.h"
#include "theta/greatest.h"

enum { MODELS = sizeof((models *)0)->encoded / sizeof(integer2), MASKS = sizeof(masks), SHARES = 3 };

static bool is_masked;

bool mike_clamp(uint8_t sk[SK_BYTES]) {
    const uint8_t first = (sk[0] & 0xF8) | 3, last = sk[SK_BYTES - 1] & 0xFF >> (8 * SK_BYTES - STEPS);
    const unsigned changed = (first ^ sk[0]) | (last ^ sk[SK_BYTES - 1]);
    sk[0] = first;
    sk[SK_BYTES - 1] = last;
    return changed == 0;
}

void begin_masks(const uint8_t sk[SK_BYTES], const uint8_t *pk, const uint8_t *noise) {
    is_masked = noise != NULL;
    sponge_shake256();
    sponge_absorb(noise, is_masked ? NOISE_BYTES : 0);
    sponge_absorb(sk, SK_BYTES);
    sponge_absorb(pk, pk != NULL ? PK_BYTES : 0);
    sponge_pad();
}

static uint32_t random_word(void) {
    return is_masked ? sponge_squeeze() : 0;
}

/* A mask is odd, so that it is not zero. The swaps follow the scalar xor its double. */
void load_scalar(ladder_slots *s, const uint32_t scalar[FIELD_WORDS], unsigned bits) {
    number drawn[MASKS + SHARES] = {{0}};
    for (unsigned i = 0; i < MASKS; i++) {
        drawn[i][0] = random_word() | 1;
        drawn[i][1] = random_word();
    }
    for (unsigned i = 0; i <= bits / 32; i++) {
        const uint32_t used = i < bits / 32 ? UINT32_MAX : UINT32_MAX >> (31 - bits % 32);
        const uint32_t second = random_word() & used, third = random_word() & used;
        drawn[MASKS][i] = scalar[i] ^ scalar[i] << 1 ^ (i != 0 ? scalar[i - 1] >> 31 : 0) ^ second ^ third;
        drawn[MASKS + 1][i] = second;
        drawn[MASKS + 2][i] = third;
    }
    engine_load(&s->masks, drawn[0], MASKS + SHARES, 0);
    engine_drain();
}

void climb(engine_queue queue, ladder_slots *s, unsigned bits) {
    basis *const b = &s->ladder.basis;
    kernel_mask_basis(ON(queue), b, b, &s->masks);
    kernel_mask_curve(ON(queue), &s->ladder.curve, &s->changes.factor, &s->ladder.curve, &s->masks);
    kernel_ladder_step(TIMES(queue, bits), b, b, &s->ladder.curve, &s->changes);
    kernel_ladder_pair((engine_run){.queue = queue, .index = bits}, &b->pair, &b->pair, &s->changes);
}

/* A part of one of the curve's six coefficients, or from MODELS on, of its conjugate. The second three are
 * the negatives of the first. */
static const uint32_t *part_of(const encoding six[MODELS], unsigned which, bool is_imaginary) {
    return six[(which + (is_imaginary && which >= MODELS) * MODELS / 2) % MODELS].parts[is_imaginary];
}

static void read_greatest(uint8_t pk[PK_BYTES], const models *slots, engine_ticket made) {
    encoding all[2 * MODELS];
    engine_store(all->parts[0], (const integer *)slots, sizeof slots->encoded, made);
    for (unsigned i = 2 * MODELS; i < 4 * MODELS; i++) {
        const uint32_t *const from = part_of(all, i / 2, i % 2);
        for (unsigned at = 0; at < FIELD_WORDS; at++) {
            all[i / 2].parts[i % 2][at] = from[at];
        }
    }
    keep_greatest(all, 2 * MODELS);
    field_pack(pk, FIELD_BYTES, all->parts[0]);
    field_pack(pk + FIELD_BYTES, FIELD_BYTES, all->parts[1]);
}

/* For a public `a`, which is one of the twelve. */
static bool is_greatest(const encoding *a, const models *slots, engine_ticket made) {
    encoding six[MODELS];
    engine_store(six->parts[0], (const integer *)slots, sizeof slots->encoded, made);
    for (unsigned i = 0; i < 2 * MODELS; i++) {
        const int order = compare_parts(a->parts[1], part_of(six, i, true));
        if ((order != 0 ? order : compare_parts(a->parts[0], part_of(six, i, false))) < 0) {
            return false;
        }
    }
    return true;
}

failure mike_public_key(uint8_t pk[PK_BYTES], const uint8_t sk[SK_BYTES], const uint8_t *noise) {
    typedef struct {
        tuple3_integer2_integer2_integer2 xs;
        ladder_slots climbed;
        walk_slots walk;
        models models;
    } key_slots;
    key_slots *const s = FIELD_WORKSPACE(key_slots);
    number xs[sizeof s->xs], scalar;
    field_open();
    for (size_t i = 0; i < sizeof s->xs; i++) {
        field_unpack(xs[i], (const uint8_t *)starting_basis + i * FIELD_BYTES, FIELD_BYTES);
    }
    engine_after(URGENT, engine_load(&s->xs, xs[0], sizeof s->xs, 0));
    kernel_first_ladder(ON(URGENT), &s->climbed.ladder, &s->xs);
    field_unpack(scalar, sk, SK_BYTES);
    begin_masks(sk, NULL, noise);
    load_scalar(&s->climbed, scalar, STEPS);
    climb(URGENT, &s->climbed, STEPS);
    sponge_shake256();
    kernel_walk_start(ON(URGENT), s->walk.stack, &s->walk.curve, &s->climbed.ladder);
    walk_by_fours(&s->walk, STEPS / 2, NULL);
    read_greatest(pk, &s->models, kernel_models(ON(URGENT), &s->models, s->walk.stack));
    const failure fault = engine_close();
    memset(pk, 0, fault != NULL ? PK_BYTES : 0);
    return fault;
}

/* Tries one on each queue at a time. Gives the slot of the first that will do, or NULL. */
static const integer *find_seed(curve_slots *s) {
    for (uint32_t first = 1; first <= MOST_SEEDS; first += QUEUES) {
        number tried[QUEUES] = {{first}, {first + 1}, {first + 2}, {first + 3}}, answers[QUEUES];
        engine_load(s->tried, tried[0], QUEUES, 0);
        engine_drain();
        for (unsigned i = 0; i < QUEUES; i++) {
            kernel_is_seed(ON(i), &s->answers[i], &s->on.curve, &s->tried[i]);
        }
        engine_drain();
        engine_store(answers[0], (const integer *)s->answers, QUEUES, 0);
        for (unsigned i = 0; i < QUEUES; i++) {
            if (answers[i][0] != 0) {
                return &s->tried[i];
            }
        }
    }
    return NULL;
}

/* `fours` holds the seeds meanwhile. */
static void find_bases(curve_slots *s, const integer *seed) {
    jacobians *const b = &s->basis;
    kernel_seeds(ON(URGENT), &s->fours, &s->on.twist, &s->on.curve, seed);
    const jacobians *from = &s->fours;
    for (unsigned bit = 31 - __builtin_clz(COFACTOR); bit-- > 0; from = b) {
        kernel_double_jacobian(ON(URGENT), b, from);
        for (unsigned i = 0; (COFACTOR >> bit & 1) != 0 && i < GENERATORS; i++) {
            kernel_sum_of(ON(URGENT), &b->first + i, &b->first + i, &s->fours.first + i);
        }
    }
    if (TWOS > STEPS + 2) {
        kernel_double_jacobian(TIMES(URGENT, TWOS - STEPS - 2), b, b);
    }
    kernel_double_jacobian(ON(URGENT), &s->sixteens, b);
    kernel_double_jacobian(TIMES(URGENT, STEPS - 3), &s->sixteens, &s->sixteens);
    kernel_double_jacobian(ON(URGENT), &s->eights, &s->sixteens);
    kernel_double_jacobian(ON(URGENT), &s->fours, &s->eights);
}

failure validate(const uint8_t pk[PK_BYTES]) {
    static const char ordinary[] = "pk's curve is not supersingular";
    static const number zero;
    curve_slots *const s = &SLOTS->curve;
    encoding a;
    if (!field_unpack(a.parts[0], pk, FIELD_BYTES) ||
        !field_unpack(a.parts[1], pk + FIELD_BYTES, FIELD_BYTES)) {
        return "a part of pk is not below p";
    }
    if (compare_parts(a.parts[1], zero) == 0) {
        return "pk's curve is defined over Fp";
    }
    engine_after(URGENT, engine_load(&s->coefficient, a.parts[0], 2, 0));
    kernel_curve_of(ON(URGENT), &s->on.curve, &s->coefficient);
    const integer *const seed = find_seed(s);
    if (seed == NULL) {
        return ordinary;
    }
    find_bases(s, seed);
    const engine_ticket checked = kernel_is_basis(ON(URGENT), &s->four, s->answers, &s->fours, &s->on);
    const engine_ticket made = kernel_models(ON(URGENT), &s->models, &s->four);
    if (!field_read_bit(s->answers, checked)) {
        return ordinary;
    }
    return is_greatest(&a, &s->models, made) ? NULL : "pk is not the greatest of its curve's coefficients";
}
