/* sidh.h for a compressed set. The key's owner walks 2^e2, and the sender 3^e3.
 * encodings.c has the layouts of keys and ciphertexts. */
#include "sidh.h"

#include "phase.h"
#include "secret.h"

static const walk_queues ALONE = {.chain = MAIN, .stack = SIDE, .passengers = BACKGROUND};
static const walk_queues BESIDE = {.chain = 1, .stack = SIDE, .passengers = BACKGROUND};

static const residue ONE = {{1}};

/* The points that decapsulation holds a ciphertext to, and their places among the passengers. */
enum { OF_KERNEL, OF_DIFFERENCE, CLAIMS };

void sidh_open(sidh *self, const struct sike_constants *set) {
    self->set = set;
    wipe((uint32_t *)&self->memory, sizeof self->memory);
    wipe(self->scratch.numbers[0], sizeof self->scratch.numbers);
    phase_enter(PHASE_OTHER);
    engine_open(set->field);
    self->opened = engine_load(&SLOTS->exponent, sike_compression.prime, 1, 0);
}

sike_fault sidh_close(sidh *self) {
    const sike_fault fault = engine_close();
    wipe(self->ours.changes, sizeof self->ours.changes);
    wipe(self->shared.changes, sizeof self->shared.changes);
    wipe((uint32_t *)&self->scratch, sizeof self->scratch);
    wipe((uint32_t *)&self->memory, sizeof self->memory);
    return fault;
}

void sidh_receive(sidh *self, const uint8_t *key) {
    self->peer = key;
}

static void prepare(const sidh *self, walk *w, walk_slots *slots, const sike_side *side, walk_queues queues,
                    unsigned passengers) {
    w->slots = slots;
    w->side = side;
    w->queues = queues;
    w->passengers = passengers;
    w->words = self->set->field->words;
    w->from_start = w == &self->ours;
    w->real_masks = false;
#ifdef SIKE_PROTECT
    w->drawn = false;
#endif
}

static engine_ticket start(sidh *self, walk *w, const residue *scalar, const sike_table *table) {
    bytes_from_words(self->scratch.bytes, sizeof self->scratch.bytes, scalar->words);
    const engine_ticket climbed = walk_start(w, self->scratch.bytes, table);
    phase_enter(PHASE_OTHER);
    return climbed;
}

/* Our walk's first curve. */
static void place_start_curve(sidh *self, engine_queue queue) {
    integer2 *const given = &SLOTS->given[6];
    engine_after(queue, engine_load(given, self->set->start_curve, 2, 0));
    kernel_decode_curve(ON(queue), &SLOTS->ours.curve, &given->re, &given->im);
}

/* These points, and the basis below, go on the least urgent queue. */
static void place_passengers(sidh *self, const uint32_t *xs, unsigned count) {
    engine_after(BACKGROUND, engine_load(&SLOTS->given[3], xs, 2 * count, 0));
    for (unsigned i = 0; i < count; i++) {
        kernel_decode_point(ON(BACKGROUND), &SLOTS->ours.points[i], &SLOTS->given[3 + i]);
    }
}

/* `q` is the x that stands for Q. */
static engine_ticket place_basis(sidh *self, const sike_side *side, const uint32_t *q) {
    basis *const to = &SLOTS->ours.basis;
    engine_load(SLOTS->given, side->basis, 6, 0);
    engine_after(BACKGROUND,
                 engine_load(&SLOTS->given[1], q != NULL ? q : &side->basis[2 * SIKE_MAX_WORDS], 2, 0));
    kernel_decode_point(ON(BACKGROUND), &to->pair.p, &SLOTS->given[0]);
    kernel_decode_point(ON(BACKGROUND), &to->q, &SLOTS->given[1]);
    return kernel_decode_point(ON(BACKGROUND), &to->pair.difference, &SLOTS->given[2]);
}

/* The logarithms of P's and Q's pairings with U and V say what U and V are in P and Q. This matrix's adjugate
 * says the reverse, up to a factor: P = [a0]U + [b0]V and Q = [a1]U + [b1]V, in that order. */
static void take_adjugate(sidh *self, void (*negate)(residue *)) {
    for (residue *row = self->scratch.scalars; row < self->scratch.scalars + 4; row += 2) {
        for (unsigned i = 0; i < RESIDUE_WORDS; i++) {
            const uint32_t with_u = row[0].words[i];
            row[0].words[i] = row[1].words[i];
            row[1].words[i] = with_u;
        }
        negate(&row[1]);
    }
}

/* Walks from the secret k. Leaves A in its slot, and the images of the 3-side's basis in SLOTS->triple. These
 * have Z = 1, so that nothing secret decides their y. */
static void walk_as_owner(sidh *self, uint8_t *kernel_x, const residue *k) {
    point *const points = SLOTS->ours.points;
    place_start_curve(self, BACKGROUND);
    place_passengers(self, self->set->three.basis, WALK_PASSENGERS);
    engine_after(MAIN, place_basis(self, &self->set->two, NULL));
    prepare(self, &self->ours, &SLOTS->ours, &self->set->two, ALONE, WALK_PASSENGERS);
    start(self, &self->ours, k, NULL);
    kernel_copy_point(ON(MAIN), &SLOTS->kernel, &points[WALK_PASSENGERS]);
    walk_finish(&self->ours, NULL);

    phase_enter(PHASE_OTHER);
    kernel_coefficient(ON(MAIN), &points[3], &SLOTS->ours.curve);
    kernel_copy_point(ON(MAIN), &points[4], &SLOTS->kernel);
    divide(self, MAIN, SLOTS->quotients, points, 5);
    for (unsigned i = 0; i < 3; i++) {
        kernel_point_at(ON(MAIN), &SLOTS->fractions[i], &SLOTS->quotients[i]);
    }
    kernel_copy(ON(MAIN), &SLOTS->a, &SLOTS->quotients[3]);
    export_element(self, kernel_x, &SLOTS->quotients[4]);
}

void sidh_public_key(sidh *self, uint8_t *pk, uint8_t *scalar) {
    const sike_side *const two = &self->set->two, *const three = &self->set->three;
    residue *const t = self->scratch.scalars;
    read_scalars(t, 1, scalar, two);
    residue_keep_bits(t, two->scalar_bits);
    t->words[0] &= ~1U;
    bytes_from_words(scalar, bytes_on(two), t->words);
    walk_as_owner(self, scalar + bytes_on(two) + public_key_bytes(self), t);
    lift_basis(self, SLOTS->pairing.firsts);
    export_element(self, pk + 3 * bytes_on(three), &SLOTS->a);

    point_name names[2];
    find_odd_basis(self, names);
    build_odd_basis(self, MAIN, &SLOTS->triple.p, &SLOTS->triple.q, &SLOTS->triple.difference, names);
    lift_basis(self, SLOTS->pairing.seconds);
    pair_odd(self);
    divide(self, MAIN, SLOTS->quotients, SLOTS->fractions, 4);
    take_logarithms(self, &sike_compression.three);

    take_adjugate(self, odd_negate);
    const bool swap = residue_mod_three(t) == 0;
    odd_inverse_factor(&self->scratch.factor, &t[swap]);
    t[1] = t[!swap];
    for (unsigned i = 1; i < 4; i++, pk += bytes_on(three)) {
        odd_multiply(&t[i], &self->scratch.factor, &t[i]);
        bytes_from_words(pk, bytes_on(three), t[i].words);
    }
    pk += element_bytes(self);
    pk[0] = (uint8_t)(names[0].number | swap << 7);
    pk[1] = names[1].number;
    pk[2] = (uint8_t)(names[0].twin | names[1].twin << 1);
}

/* To send, the walk carries the dual's seed, and decides the sign. To check, it carries the claims. */
static void prepare_sender(sidh *self, walk_kind kind) {
    prepare(self, &self->ours, &SLOTS->ours, &self->set->three, ALONE, kind == WALK_ENCAPS ? 1 : CLAIMS);
    self->ours.real_masks = kind == WALK_ENCAPS;
}

/* Starts the sender's walk from the starting curve, and leaves r in scratch.factor. */
static void start_as_sender(sidh *self, const uint8_t *hash, walk_kind kind) {
    residue *const r = &self->scratch.factor;
    read_scalars(r, 1, hash, &self->set->two);
    residue_keep_bits(r, sike_compression.ephemeral_bits);
    words_scale(r->words, RESIDUE_WORDS, 3, 0);
    prepare_sender(self, kind);
    start(self, &self->ours, r, kind == WALK_ENCAPS ? NULL : &self->set->table);
}

/* The kernel is [2^e2](U + [(t1 + r · t3) / (1 + r · t2)]V). The CPU divides while the engine finds U and V.
 */
static void start_from_public_key(sidh *self) {
    walk_slots *const slots = &SLOTS->shared;
    residue *const t = self->scratch.scalars, *const factor = &self->scratch.factor;
    const public_key key = read_public_key(self);
    const unsigned swap = key.swap;
    point *const points[2] = {&slots->basis.pair.p, &slots->basis.q};
    take_curve(self, SIDE, key.a);
    engine_after(BESIDE.chain, build_odd_basis(self, SIDE, points[swap], points[!swap],
                                               &slots->basis.pair.difference, key.names));

    residue *const above = &t[2 - swap], *const below = &t[1 + swap];
    odd_factor(factor, factor);
    odd_multiply(above, factor, above);
    odd_add(above, t);
    odd_multiply(below, factor, below);
    odd_add(below, &ONE);
    odd_inverse_factor(factor, below);
    odd_multiply(above, factor, above);

    start(self, &self->shared, above, NULL);
    kernel_double(TIMES(BESIDE.chain, self->set->two.exponent), slots->points, slots->points, &slots->curve);
}

/* Our walk's first descent is queued at once, so that the engine has work while the CPU divides. */
static void begin_encapsulation(sidh *self) {
    const sike_side *const three = &self->set->three;
    prepare(self, &self->shared, &SLOTS->shared, three, BESIDE, 0);
    walk_begin(&self->shared, three->strategy, three->exponent);
    walk_begin(&self->ours, sike_compression.strategy, three->exponent);
    walk_descend(&self->ours);
    phase_enter(PHASE_OTHER);
}

/* All of a walk's steps, or in encapsulation those that the shared walk has left. */
static void queue_steps(sidh *self, walk_kind kind) {
    if (kind == WALK_ENCAPS) {
        while (walk_step(&self->shared)) {
        }
    } else {
        walk_finish(kind == WALK_DECAPS ? &self->shared : &self->ours, NULL);
    }
}

static void finish(sidh *self, walk_kind kind) {
    if (!prepared_replay(self->set, kind)) {
        queue_steps(self, kind);
    }
    phase_enter(PHASE_OTHER);
}

#ifdef SIKE_LIST_WORDS
void sidh_queue_walks(const struct sike_constants *set, walk_kind kind) {
    sidh state, *self = &state;
    self->set = set;
    prepare_sender(self, kind);
    prepare(self, &self->shared, &SLOTS->shared, &set->two, ALONE, 0);
    if (kind == WALK_ENCAPS) {
        begin_encapsulation(self);
        prepared_end_leg(0); /* which the true first leg replaces */
        record_trail(self);
    }
    if (kind != WALK_KEYGEN) {
        queue_steps(self, kind);
    }
}
#endif

static engine_ticket finish_shared(sidh *self, walk_kind kind) {
    finish(self, kind);
    return kernel_j_invariant(ON(self->shared.queues.chain), &SLOTS->invariant, &SLOTS->shared.curve);
}

/* The scalars of c0: the adjugate, over its determinant. */
static void write_scalars(sidh *self, uint8_t *to) {
    const sike_side *const two = &self->set->two;
    residue *const scalars = self->scratch.scalars, *const determinant = &self->scratch.factor;
    take_adjugate(self, even_negate);
    wipe(determinant->words, sizeof *determinant);
    even_accumulate(determinant, &scalars[1], &scalars[2]);
    even_negate(determinant);
    even_accumulate(determinant, &scalars[0], &scalars[3]);
    for (unsigned i = 0; i < 4; i++, to += bytes_on(two)) {
        even_divide(&scalars[i], determinant);
        residue_keep_bits(&scalars[i], two->scalar_bits);
        bytes_from_words(to, bytes_on(two), scalars[i].words);
    }
}

void sidh_exchange(sidh *self, uint8_t *c0, uint8_t *j, const uint8_t *scalar) {
    uint8_t *const a = c0 + 4 * bytes_on(&self->set->two), *const name = a + element_bytes(self);
    place_start_curve(self, BACKGROUND);
    place_passengers(self, sike_compression.dual_seed, 1);
    engine_after(MAIN, place_basis(self, &self->set->three, NULL));
    start_as_sender(self, scalar, WALK_ENCAPS);
    begin_encapsulation(self);
    start_from_public_key(self);
    lay_trail(self);

    kernel_coefficient(ON(MAIN), SLOTS->fractions, &SLOTS->ours.curve);
    divide(self, MAIN, &SLOTS->a, SLOTS->fractions, 1);
    test_square(self, MAIN, &SLOTS->a);
    const engine_ticket shared_ended = finish_shared(self, WALK_ENCAPS);
    name[0] = ~tally_is_zero(self, MAIN) & 1;
    SIKE_PUBLISH(name, 1);
    name[1] = find_even_basis(self, name[0]);
    await(self, shared_ended);

    triple *const points = &SLOTS->triple;
    const engine_ticket built =
        build_even_basis(self, MAIN, &points->p, &points->q, &points->difference, name[0], name[1]);
    export_element(self, a, &SLOTS->a);
    engine_after(MAIN, engine_load_elements(&SLOTS->a.re, sike_compression.start_a, 2, 0));
    const engine_ticket retraced = retrace_trail(self, built);
    lift_basis(self, SLOTS->pairing.seconds);
    pair_even(self, retraced);
    await(self, retraced);
    kernel_copy_point(ON(MAIN), &SLOTS->fractions[4], &SLOTS->invariant);
    divide(self, MAIN, SLOTS->quotients, SLOTS->fractions, 5);
    wipe_trail(self);
    take_logarithms(self, &sike_compression.two);
    export_element(self, j, &SLOTS->quotients[4]);
    write_scalars(self, c0);
}

/* Decapsulation does not compress again, yet accepts only a sender's c0, or that with all scalars negated.
 *
 * A c0 claims of each point X = [m]P2 + [n]Q2 that ψ(X) = [3^e3]([a]S + [b]T), where a = m · a0 + n · a1 and
 * b = m · b0 + n · b1. We test that, up to the sign, for K and for P2 - Q2. These two are a basis, and
 * sidh_validate has seen to it that their signs agree. So every claim holds, and the key has no say.
 *
 * Of a and b, just one is odd. If a is, the test compares ψ([1 / a]X) with [3^e3](S + [b / a]T). Otherwise a
 * and b change places, and so do S and T. */
typedef struct {
    residue *odd, *even;
    bool swap;
} claim;

/* scratch.scalars has a and b of each claim. */
static claim claim_of(sidh *self, unsigned which) {
    residue *const row = &self->scratch.scalars[2 * which];
    const bool swap = (self->peer[0] % 2 == 0) == (which == OF_KERNEL);
    return (claim){&row[swap], &row[!swap], swap};
}

/* Our walk's passenger `which` = [1 / a]X, as -X + [1 / a + 1]X. `x` is two integers. */
static engine_ticket scale_point(sidh *self, engine_queue queue, unsigned which, const uint32_t *x) {
    walk_slots *const slots = &SLOTS->ours;
    integer2 *const given = &SLOTS->given[3];
    engine_after(queue, engine_load(given, x, 2, 0));
    kernel_decode_point(ON(queue), &slots->basis.pair.p, given);
    kernel_decode_point(ON(queue), &slots->basis.q, given);
    kernel_double(ON(queue), &slots->basis.pair.difference, &slots->basis.q, &slots->curve);

    residue *const factor = &self->scratch.factor;
    words_copy(factor->words, ONE.words, RESIDUE_WORDS);
    even_divide(factor, claim_of(self, which).odd);
    words_scale(factor->words, RESIDUE_WORDS, 1, 1);
    prepare(self, &self->ours, slots, &self->set->two, (walk_queues){.chain = queue}, which);
    return start(self, &self->ours, factor, NULL);
}

/* The shared walk's kernel = [3^e3](S + [b / a]T). */
static engine_ticket take_image(sidh *self, engine_queue queue, unsigned which) {
    const claim claimed = claim_of(self, which);
    const uint8_t *const name = ciphertext_curve(self) + element_bytes(self);
    walk_slots *const slots = &SLOTS->shared;
    point *const points[2] = {&slots->basis.pair.p, &slots->basis.q};
    build_even_basis(self, queue, points[claimed.swap], points[!claimed.swap], &slots->basis.pair.difference,
                     name[0], name[1]);
    even_divide(claimed.even, claimed.odd);
    prepare(self, &self->shared, slots, &self->set->two, (walk_queues){.chain = queue}, 0);
    start(self, &self->shared, claimed.even, NULL);
    return kernel_triple(TIMES(queue, self->set->three.exponent), slots->points, slots->points,
                         &slots->curve);
}

/* The shared walk's kernel is the image that c0 claims for K. The other claim's two ladders go where the
 * engine would wait: one while the CPU works on k, and one while j is inverted and hashed. */
void sidh_shared_invariant(sidh *self, uint8_t *j, const uint8_t *scalar) {
    const sike_side *const two = &self->set->two;
    residue *const scalars = self->scratch.scalars, *const k = &self->scratch.factor;
    read_scalars(scalars, 4, self->peer, two);
    for (unsigned i = 0; i < 2; i++) {
        even_negate(&scalars[2 + i]);
        even_add(&scalars[2 + i], &scalars[i]); /* a0 - a1, and b0 - b1 */
    }
    place_start_curve(self, MAIN);
    const engine_ticket scaled = scale_point(self, MAIN, OF_DIFFERENCE, &two->basis[4 * SIKE_MAX_WORDS]);

    take_curve(self, MAIN, ciphertext_curve(self));
    const uint8_t *const pk = read_scalars(k, 1, scalar, two);
    k->words[0] &= ~1U;
    for (unsigned i = 0; i < 2; i++) {
        residue of_q;
        read_scalars(&of_q, 1, self->peer + (2 + i) * bytes_on(two), two);
        even_accumulate(&scalars[i], k, &of_q); /* a0 + k · a1, and b0 + k · b1 */
    }
    take_image(self, MAIN, OF_KERNEL);
    kernel_copy_point(ON(MAIN), &SLOTS->kernel, SLOTS->shared.points);

    uint32_t *const kernel_x = &self->scratch.words[2 * SIKE_MAX_WORDS];
    await(self, scaled);
    read_element(self, kernel_x, pk + public_key_bytes(self));
    scale_point(self, BACKGROUND, OF_KERNEL, kernel_x);
    self->ours_prepared = place_basis(self, &self->set->three, self->set->table.last_multiple);

    self->shared.queues = ALONE;
    const engine_ticket walked = finish_shared(self, WALK_DECAPS);
    divide(self, MAIN, SLOTS->quotients, &SLOTS->invariant, 1);
    await(self, walked);
    kernel_curve_of(ON(BACKGROUND), &SLOTS->shared.curve, &SLOTS->a);
    self->image_taken = take_image(self, BACKGROUND, OF_DIFFERENCE);
    export_element(self, j, SLOTS->quotients);
}

void sidh_encrypt_again(sidh *self, const uint8_t *scalar) {
    await(self, self->ours_prepared); /* the next ladder loads the slots of the last */
    start_as_sender(self, scalar, WALK_CHECK);
    finish(self, WALK_CHECK);
}

/* The sender's walk must end at A, and bear out both claims. */
uint8_t sidh_is_public_key(sidh *self) {
    const point *const carried = SLOTS->ours.points;
    fp *const tally = SLOTS->tallies;
    engine_after(MAIN, self->image_taken);
    kernel_check_same(ON(MAIN), tally, &SLOTS->zero.re, &carried[OF_KERNEL], &SLOTS->kernel);
    kernel_check_same(ON(MAIN), tally, tally, &carried[OF_DIFFERENCE], SLOTS->shared.points);
    kernel_point_at(ON(MAIN), &SLOTS->fractions[0], &SLOTS->a);
    kernel_coefficient(ON(MAIN), &SLOTS->fractions[1], &SLOTS->ours.curve);
    kernel_check_same(ON(MAIN), tally, tally, &SLOTS->fractions[0], &SLOTS->fractions[1]);
    return tally_is_zero(self, MAIN);
}
