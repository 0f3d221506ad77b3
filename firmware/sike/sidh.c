#include "sidh.h"

#include "phase.h"
#include "protect.h"
#include "secret.h"
#include "words.h"

#include <string.h>

#define SLOTS FIELD_WORKSPACE_IN(workspace, &self->memory)

/* What is not part of a walk runs on the first queue or the last. */
enum { MAIN = 0, BACKGROUND = ENGINE_MAX_QUEUES - 1 };
#ifdef ENGINE_QUEUES
enum { SPARE = ENGINE_QUEUES == ENGINE_MAX_QUEUES ? 1 : 2 }; /* a smaller engine merges queue 1 with MAIN */
#else
enum { SPARE = 2 };
#endif
static const walk_queues ALONE = {.chain = MAIN, .stack = 2, .passengers = 3, .next = SPARE};
static const walk_queues FIRST = {.chain = MAIN, .stack = 2, .passengers = 3, .next = 2}; /* of two walks */
static const walk_queues BESIDE = {.chain = 1, .stack = 2, .passengers = 3, .next = 2};

void sidh_open(sidh *self, const struct sike_constants *set) {
    self->set = set;
    wipe((uint32_t *)&self->memory, sizeof self->memory);
    phase_enter(PHASE_OTHER);
    engine_open(set->field);
}

sike_fault sidh_close(sidh *self) {
    const sike_fault fault = engine_close();
    wipe(self->ours.changes, sizeof self->ours.changes);
    wipe(self->shared.changes, sizeof self->shared.changes);
    wipe(self->words, sizeof self->words);
    wipe((uint32_t *)&self->memory, sizeof self->memory);
    return fault;
}

/* Slots hold whole words; keys hold fp_bytes bytes an integer, with no gaps. */
static void unpack(sidh *self, const uint8_t *from, unsigned count) {
    const unsigned size = self->set->fp_bytes, words = self->set->field->words;
    for (unsigned n = 0; n < count; n++) {
        words_from_bytes(&self->words[n * words], words, &from[n * size], size);
    }
}

static void pack(const sidh *self, uint8_t *to, unsigned first, unsigned count) {
    const unsigned size = self->set->fp_bytes;
    for (unsigned n = 0; n < count; n++) {
        bytes_from_words(&to[n * size], size, &self->words[(first + n) * self->set->field->words]);
    }
}

/* `from` is xP, xQ and x(P - Q), the order of a public key. */
static void decode_basis(engine_queue queue, basis *to, const integer2 *from) {
    kernel_decode_point(ON(queue), &to->pair.p, &from[0]);
    kernel_decode_point(ON(queue), &to->q, &from[1]);
    kernel_decode_point(ON(queue), &to->pair.difference, &from[2]);
}

static void decode_peer(sidh *self, engine_queue queue) {
    phase_enter(PHASE_OTHER);
    engine_after(queue, self->peer_loaded);
    decode_basis(queue, &SLOTS->shared.basis, SLOTS->peer);
    kernel_curve_through(ON(queue), &SLOTS->shared.curve, &SLOTS->shared.basis);
}

static void prepare(const sidh *self, walk *w, walk_slots *slots, const sike_side *side, walk_queues queues) {
    w->slots = slots;
    w->side = side;
    w->queues = queues;
    w->passengers = w == &self->ours ? WALK_PASSENGERS : 0;
    w->words = self->set->field->words;
#ifdef SIKE_PROTECT
    w->drawn = false;
#endif
    w->from_start = w == &self->ours && self->set->quick_start;
}

/* Once `vacant` is done, puts the starting curve and a side's basis in `s`, on the least urgent queue. */
static engine_ticket place_start(sidh *self, walk_slots *s, const sike_side *side, engine_ticket vacant) {
    const struct sike_constants *set = self->set;
    engine_load(SLOTS->own_basis, side->basis, 6, vacant);
    if (side->prime == 2) {
        engine_load(&SLOTS->own_basis[1], set->table.last_multiple, 2, 0);
    }
    engine_after(BACKGROUND, engine_load(SLOTS->start_curve, set->start_curve, 2, 0));
    decode_basis(BACKGROUND, &s->basis, SLOTS->own_basis);
    return kernel_decode_curve(ON(BACKGROUND), &s->curve, &SLOTS->start_curve[0], &SLOTS->start_curve[1]);
}

/* The same for our walk, with the other side's basis as its passengers. */
static void prepare_ours(sidh *self, const sike_side *side, walk_queues queues) {
    walk_slots *s = &SLOTS->ours;
    phase_enter(PHASE_OTHER);
    engine_load(SLOTS->other_basis, side->prime == 2 ? self->set->three.basis : self->set->two.basis, 6, 0);
    place_start(self, s, side, 0);
    for (unsigned i = 0; i < WALK_PASSENGERS; i++) {
        self->ours_prepared = kernel_decode_point(ON(BACKGROUND), &s->points[i], &SLOTS->other_basis[i]);
    }
    prepare(self, &self->ours, s, side, queues);
}

static void start_ours(sidh *self, const uint8_t *scalar) {
    engine_after(self->ours.queues.chain, self->ours_prepared);
    walk_start(&self->ours, scalar, self->ours.side->prime == 2 ? &self->set->table : NULL);
}

#ifdef SIKE_SECOND_LADDER
/* The shared walk has ended on MAIN, and lends its slots to the re-encryption's whole ladder. */
static void prepare_second_ladder(sidh *self) {
    if (walk_has_second_ladder(&self->ours)) {
        engine_after(BACKGROUND, engine_latest(MAIN));
        self->ours_prepared = place_start(self, &SLOTS->shared, &self->set->two, self->ours_prepared);
        prepare(self, &self->shared, &SLOTS->shared, &self->set->two, (walk_queues){.chain = ALONE.stack});
        self->shared.from_start = self->ours.from_start;
    }
}

static void start_again(sidh *self, const uint8_t *scalar) {
    if (walk_has_second_ladder(&self->ours)) {
        engine_after(ALONE.chain, self->ours_prepared);
        engine_after(ALONE.stack, self->ours_prepared);
        walk_start_both(&self->ours, &self->shared, scalar, &self->set->table);
    } else {
        start_ours(self, scalar);
    }
}
#else
static void prepare_second_ladder(sidh *self) {
    (void)self;
}

static void start_again(sidh *self, const uint8_t *scalar) {
    start_ours(self, scalar);
}
#endif

static void prepare_shared(sidh *self, const sike_side *side, walk_queues queues) {
    decode_peer(self, queues.chain);
    prepare(self, &self->shared, &SLOTS->shared, side, queues);
}

static void queue_walks(sidh *self, walk_kind kind) {
    walk_finish(kind == WALK_DECAPS ? &self->shared : &self->ours,
                kind == WALK_ENCAPS && ENGINE_OVERLAPS ? &self->shared : NULL);
}

static void finish(sidh *self, walk_kind kind) {
    if (!prepared_replay(self->set, kind)) {
        queue_walks(self, kind);
    }
}

#ifdef SIKE_LIST_WORDS
void sidh_queue_walks(const struct sike_constants *set, walk_kind kind) {
    sidh state, *self = &state;
    const bool beside = kind == WALK_ENCAPS;
    self->set = set;
    const sike_side *const own = kind == WALK_KEYGEN ? &set->three : beside ? &set->two : &set->again;
    prepare(self, &self->ours, &SLOTS->ours, own, beside ? FIRST : ALONE);
    prepare(self, &self->shared, &SLOTS->shared, beside ? &set->two : &set->three, beside ? BESIDE : ALONE);
    queue_walks(self, kind);
}
#endif

/* self->words = X / Z of each point, by one inversion (Montgomery's trick). */
static void export_affine(sidh *self, const point *const *points, unsigned count) {
    const fp2 *products[WALK_PASSENGERS + 1] = {&points[0]->z};
    phase_enter(PHASE_INVERSION);
    for (unsigned i = 1; i < count; i++) {
        kernel_product(ON(MAIN), &SLOTS->products[i], products[i - 1], &points[i]->z);
        products[i] = &SLOTS->products[i];
    }
    kernel_inverse(ON(MAIN), &SLOTS->inverse, products[count - 1]);
    for (unsigned i = count - 1; i > 0; i--) {
        kernel_product(ON(MAIN), &SLOTS->products[i], &SLOTS->inverse, products[i - 1]);
        kernel_product(ON(MAIN), &SLOTS->inverse, &SLOTS->inverse, &points[i]->z);
        kernel_encode_product(ON(MAIN), &SLOTS->results[i], &points[i]->x, &SLOTS->products[i]);
    }
    const engine_ticket done =
        kernel_encode_product(ON(MAIN), SLOTS->results, &points[0]->x, &SLOTS->inverse);
    engine_store(self->words, &SLOTS->results->re, 2 * count, done);
}

/* 0xFF if the tally is zero, else 0. It counts a few failures at most, so one word tells. */
static uint8_t all_held(sidh *self, const fp *tally) {
    integer *count = &SLOTS->results->re;
    engine_store(self->words, count, 1, kernel_encode(ON(MAIN), count, tally));
    return (uint8_t)((self->words[0] - 1) >> 24);
}

void sidh_public_key(sidh *self, uint8_t *pk, uint8_t *scalar) {
    const unsigned last_bit = self->set->three.scalar_bits - 1U;
    scalar[last_bit / 8] &= 0xFF >> (7 - last_bit % 8);
    prepare_ours(self, &self->set->three, ALONE);
    start_ours(self, scalar);
    finish(self, WALK_KEYGEN);
    const point *points = SLOTS->ours.points;
    export_affine(self, (const point *[]){&points[0], &points[1], &points[2]}, 3);
    pack(self, pk, 0, 6);
}

/* SLOTS->invariant = the j of the curve where the shared walk ended. */
static void take_invariant(sidh *self) {
    phase_enter(PHASE_OTHER);
    engine_after(MAIN,
                 kernel_j_invariant(ON(self->shared.queues.chain), &SLOTS->invariant, &SLOTS->shared.curve));
}

void sidh_exchange(sidh *self, uint8_t *c0, uint8_t *j, const uint8_t *scalar) {
    prepare_shared(self, &self->set->two, BESIDE);
    walk_start(&self->shared, scalar, NULL);
    if (!ENGINE_OVERLAPS) {
        walk_finish(&self->shared, NULL);
        take_invariant(self);
    }
    prepare_ours(self, &self->set->two, FIRST);
    start_ours(self, scalar);
    finish(self, WALK_ENCAPS);
    if (ENGINE_OVERLAPS) {
        take_invariant(self);
    }

    const point *points = SLOTS->ours.points;
    export_affine(self, (const point *[]){&points[0], &points[1], &points[2], &SLOTS->invariant}, 4);
    pack(self, c0, 0, 6);
    pack(self, j, 6, 2);
}

void sidh_receive(sidh *self, const uint8_t *key) {
    unpack(self, key, 6);
    self->peer_loaded = engine_load(SLOTS->peer, self->words, 6, 0);
}

/* P and Q must have order 2^e2, and [2^(e2 - 1)]Q must be (0, 0). */
bool sidh_validate_public_key(sidh *self) {
    const curve *on = &SLOTS->shared.curve;
    point *p = &SLOTS->shared.basis.pair.p, *q = &SLOTS->shared.basis.q;
    fp *tally = &SLOTS->validity;
    decode_peer(self, MAIN);

    phase_enter(PHASE_VALIDATION);
    const unsigned times = self->set->two.exponent - 1;
    engine_after(BACKGROUND, kernel_check_encodes(ON(MAIN), tally, tally, q, &SLOTS->peer[1]));
    const engine_ticket doubled = kernel_double(TIMES(BACKGROUND, times), q, q, on);
    kernel_check_encodes(ON(MAIN), tally, tally, p, &SLOTS->peer[0]);
    kernel_check_encodes(ON(MAIN), tally, tally, &SLOTS->shared.basis.pair.difference, &SLOTS->peer[2]);
    kernel_double(TIMES(MAIN, times), p, p, on);
    engine_after(MAIN, doubled);
    kernel_check_order_two(ON(MAIN), tally, tally, &SLOTS->shared.basis, on);
    return all_held(self, tally) != 0;
}

bool sidh_validate(sidh *self) {
    const curve *on = &SLOTS->shared.curve;
    point *p = &SLOTS->shared.basis.pair.p, *q = &SLOTS->shared.basis.q;
    fp *tally = &SLOTS->validity;
    decode_peer(self, MAIN);

    phase_enter(PHASE_VALIDATION);
    const unsigned times = self->set->three.exponent - 1;
    engine_after(BACKGROUND, kernel_triple(ON(MAIN), p, p, on));
    kernel_triple(TIMES(MAIN, times - 1), p, p, on);
    engine_after(MAIN, kernel_triple(TIMES(BACKGROUND, times), q, q, on));
    kernel_check_distinct(ON(MAIN), tally, tally, p, q);
    kernel_triple(ON(MAIN), p, p, on);
    kernel_triple(ON(MAIN), q, q, on);
    kernel_check_infinite(ON(MAIN), tally, tally, p);
    kernel_check_infinite(ON(MAIN), tally, tally, q);

    if (self->set->two.exponent % 2 == 1) {
        kernel_square_classes(ON(MAIN), &SLOTS->products[0], &SLOTS->products[1], on);
        for (unsigned i = 0; i < 2; i++) {
            kernel_check_square(ON(MAIN), tally, tally, &SLOTS->products[i]);
        }
    }
    return all_held(self, tally) != 0;
}

void sidh_shared_invariant(sidh *self, uint8_t *j, const uint8_t *scalar) {
    prepare_shared(self, &self->set->three, ALONE);
    walk_start(&self->shared, scalar, NULL);
    if (ENGINE_OVERLAPS) {
        prepare_ours(self, &self->set->again, ALONE); /* ahead of need, to fill this walk's gaps */
        protect_draw(&self->ours);
    }
    finish(self, WALK_DECAPS);
    take_invariant(self);
    prepare_second_ladder(self);
    export_affine(self, (const point *[]){&SLOTS->invariant}, 1);
    pack(self, j, 0, 2);
}

void sidh_encrypt_again(sidh *self, const uint8_t *scalar) {
    if (!ENGINE_OVERLAPS) {
        prepare_ours(self, &self->set->again, ALONE);
    }
    start_again(self, scalar);
    finish(self, WALK_CHECK);
}

/* Compared as fractions, which saves an inversion. */
uint8_t sidh_is_public_key(sidh *self) {
    phase_enter(PHASE_OTHER);
    for (unsigned i = 0; i < WALK_PASSENGERS; i++) {
        kernel_check_encodes(ON(MAIN), &SLOTS->mismatch, &SLOTS->mismatch, &SLOTS->ours.points[i],
                             &SLOTS->peer[i]);
    }
    return all_held(self, &SLOTS->mismatch);
}
