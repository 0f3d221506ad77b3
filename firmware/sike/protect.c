#include "protect.h"

#ifdef SIKE_PROTECT
#include "engine_host.h"
#include "phase.h"
#include "secret.h"
#include "sponge.h"

enum { MASKS = sizeof(masks), SHARES = 3 };

uint32_t protect_pool[PROTECT_SEED_WORDS];
static uint32_t seed[PROTECT_SEED_WORDS];

static void start_hash(const uint32_t state[PROTECT_SEED_WORDS]) {
    sponge_shake256();
    sponge_absorb((const uint8_t *)state, sizeof seed);
}

void sike_add_entropy(const uint8_t *bytes, size_t length) {
    start_hash(protect_pool);
    sponge_absorb(bytes, length);
    sponge_finish((uint8_t *)protect_pool, sizeof protect_pool);
}

void protect_init(void) {
    engine_host_entropy((uint8_t *)seed, sizeof seed);
    sike_add_entropy((const uint8_t *)seed, sizeof seed);
    protect_end();
}

void protect_begin(const uint8_t *secret, size_t secret_bytes, const uint8_t *input, size_t input_bytes) {
    start_hash(protect_pool);
    sponge_absorb(secret, secret_bytes);
    sponge_absorb(input, input_bytes);
    sponge_finish((uint8_t *)seed, sizeof seed);
    sike_add_entropy(secret, 0);
}

void protect_end(void) {
    wipe(seed, sizeof seed);
}

/* Fills `drawn` with `words` words, and then the next seed. */
static void draw(uint32_t *drawn, unsigned words) {
    start_hash(seed);
    sponge_finish((uint8_t *)drawn, words * sizeof *drawn + sizeof seed);
    for (unsigned i = 0; i < PROTECT_SEED_WORDS; i++) {
        seed[i] = drawn[words + i];
    }
}

/* A mask of zero would spoil the result, so each is made odd and less than the prime. */
static void make_units(uint32_t *mask) {
    const uint64_t kept = UINT64_MAX >> (64 - SIKE_MASK_BITS);
    for (unsigned i = 0; i < MASKS; i++, mask += PROTECT_MASK_WORDS) {
        mask[0] = (mask[0] & (uint32_t)kept) | 1;
        mask[1] &= (uint32_t)(kept >> 32);
    }
}

#ifdef SIKE_COMPRESSED
/* Every second mask is an imaginary part. */
static void make_real(uint32_t *mask) {
    for (unsigned i = 1; i < MASKS; i += 2) {
        wipe(&mask[i * PROTECT_MASK_WORDS], PROTECT_MASK_WORDS * sizeof *mask);
    }
}
#endif

static unsigned share_words(const walk *w) {
    return w->side->scalar_bits / 32U + 1;
}

void protect_draw(walk *w) {
    const unsigned words = share_words(w);
    uint32_t *const mask = &w->changes[SHARES * words];
    draw(&w->changes[words], (SHARES - 1) * words + MASKS * PROTECT_MASK_WORDS);
    make_units(mask);
#ifdef SIKE_COMPRESSED
    if (w->real_masks) {
        make_real(mask);
    }
#endif
    w->drawn = true;
}

void protect_ladder(walk *w) {
    walk_slots *s = w->slots;
    const engine_queue chain = w->queues.chain;
    const unsigned words = share_words(w);
    uint32_t *first = w->changes, *second = first + words, *third = second + words;
    if (!w->drawn) {
        protect_draw(w);
    }
    w->drawn = false;

    phase_enter(PHASE_OTHER);
    engine_after(chain, engine_push_short_load(&s->masks, third + words, PROTECT_MASK_WORDS, MASKS));
    kernel_mask_basis(ON(chain), &s->basis, &s->basis, &s->masks);
    kernel_mask_curve(ON(chain), &s->curve, &s->changes.factor, &s->curve, &s->masks);

    for (unsigned i = 0; i < words; i++) {
        first[i] ^= second[i] ^ third[i];
    }
    phase_enter(PHASE_LADDER);
    engine_after(chain, engine_push_short_load(&s->changes, first, words, SHARES));
}
#else
void sike_add_entropy(const uint8_t *bytes, size_t length) {
    (void)bytes, (void)length;
}
#endif
