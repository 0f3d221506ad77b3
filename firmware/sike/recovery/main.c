/* Recovers SIKE's secret scalar from a public key, as docs/break.md explains. Nothing here is secret for
 * long, so it branches freely. */
#include "theta/chain.h"

#include "program.h"

enum { GUESSED_CURVE, KEYS_CURVE, BASIS = sizeof(basis) / sizeof(point), POINT_BYTES = 2 * FIELD_BYTES };

#define CHAIN ((const uint8_t *)chain_strategy)

/* These outlast a chain. */
typedef struct {
    point generators[GENERATORS]; /* on the key's curve */
    basis kernel;                 /* P generates that of the guess */
} kept_slots;

typedef struct {
    point generator, points[GENERATORS + CARRIED], multiple;
    basis given;
    curve curve;
    isogeny step;
} walk_slots;

typedef struct {
    theta squares, dual, null;
    scaling map;
    point factor;
    models models;
    integer choice;
    curve curve;
    basis basis;
    nearby nearby;
    point tested[BASIS];
    bit answers[BASIS];
    digits digits;
    fp values[3]; /* of the digits 0, −1 and 1 */
} end_slots;
_Static_assert(sizeof(end_slots) <= offsetof(workspace, curves), "they lie where the chain's stack did");

#define KEPT                                                                                                 \
    (&FIELD_WORKSPACE(struct {                                                                               \
          workspace chain;                                                                                   \
          kept_slots own;                                                                                    \
      })->own)
#define END FIELD_WORKSPACE(end_slots)

static uint8_t key[BASIS * POINT_BYTES];
static unsigned tried;
static bool has_key, has_split;

static void write_small(fp *to, uint8_t value) {
    (void)field_write_bytes(URGENT, to, &value, 1);
}

static void write_points(point *to, const uint8_t *xs, unsigned count) {
    for (; count-- > 0; to++, xs += POINT_BYTES) {
        (void)field_write_bytes(URGENT, &to->x.re, xs, FIELD_BYTES);
        (void)field_write_bytes(URGENT, &to->x.im, xs + FIELD_BYTES, FIELD_BYTES);
        write_small(&to->z.re, 1);
        write_small(&to->z.im, 0);
    }
}

static void triple(engine_queue queue, point *to, const point *from, const curve *on, unsigned times) {
    kernel_copy(ON(queue), to, from);
    if (times != 0) {
        kernel_triple(TIMES(queue, times), to, to, on);
    }
}

static bool answered(void) {
    print_count("cycles", platform_stop_timer());
    return true;
}

static bool begin(void) {
    walk_slots *const s = CHAIN_SPARE(walk_slots);
    kept_slots *const kept = KEPT;
    platform_start_timer();
    field_open();
    write_points(&s->given.p, key, BASIS);
    kernel_curve_through(ON(URGENT), &s->curve, &s->given);
    kernel_affine_curve(ON(URGENT), &SLOTS->curves[KEYS_CURVE], &s->curve);
    for (unsigned g = 0; g < GENERATORS; g++) {
        point *const p = &kept->generators[g];
        kernel_copy(ON(URGENT), p, &s->given.p + g);
        for (unsigned order = TWOS; order > CHAIN_TWOS; order--) {
            kernel_double(ON(URGENT), p, p, &s->curve);
        }
    }
    write_points(&kept->kernel.p, (const uint8_t *)turned_points + (size_t)GENERATORS * POINT_BYTES, BASIS);
    kernel_first_curve(ON(URGENT), &s->curve);
    engine_drain();
    for (unsigned i = 0; i < BASIS; i++) {
        triple(URGENT + i, &kept->kernel.p + i, &kept->kernel.p + i, &s->curve, THREES - GUESSED);
    }
    engine_drain();
    has_key = true;
    return answered();
}

static bool set_key(const request *asked) {
    has_key = has_split = false;
    tried = 0;
    if (!hex_check(&asked->value, asked->name, sizeof key)) {
        return false;
    }
    for (size_t i = 0; i < sizeof key; i++) {
        key[i] = asked->value.bytes[i];
    }
    command_defer(begin);
    return true;
}

/* Takes the guess's steps of degree 3, and starts the chain's descents. */
static void walk(unsigned carried) {
    walk_slots *const s = CHAIN_SPARE(walk_slots);
    kept_slots *const kept = KEPT;
    write_points(s->points, (const uint8_t *)turned_points, GENERATORS + carried);
    kernel_first_curve(ON(URGENT), &s->curve);
    kernel_copy(ON(URGENT), &s->generator, &kept->kernel.p);
    for (unsigned left = GUESSED; left-- > 0;) {
        triple(URGENT, &s->multiple, &s->generator, &s->curve, left);
        kernel_isogeny3(ON(URGENT), &s->step, &s->curve, &s->multiple);
        kernel_evaluate3(EACH(URGENT, 1 + GENERATORS + carried, point), &s->generator, &s->generator,
                         &s->step);
    }
    for (unsigned i = 0; i < carried; i++) {
        kernel_copy(ON(URGENT), &SLOTS->carried[i].from, &s->points[GENERATORS + i]);
    }
    kernel_affine_curve(ON(URGENT), &SLOTS->curves[GUESSED_CURVE], &s->curve);
    descend(URGENT, GUESSED_CURVE, (const point *[]){s->points, s->points + 1}, CHAIN);
    const point *const theirs = kept->generators;
    descend(URGENT + 1, KEYS_CURVE, (const point *[]){theirs, theirs + 1}, CHAIN);
    engine_drain();
}

/* Whether the chain ends in a product of curves. It is left two steps short of that. */
static bool splits(unsigned carried) {
    end_slots *const s = END;
    walk(carried);
    if (chain_run(CHAIN, carried) != NULL) {
        engine_drain();
        return false;
    }
    engine_drain();
    kernel_step_squares(ON(URGENT), &s->squares, &SLOTS->chain.dual);
    return field_read_bit(s->answers, kernel_step_before_last(ON(URGENT), &s->dual, s->answers, &s->squares));
}

static bool guess(void) {
    kept_slots *const kept = KEPT;
    if (!has_key || tried == GUESSES) {
        return fail(has_key ? "every guess has been tried" : "no pk = HEX yet");
    }
    platform_start_timer();
    if (tried != 0) {
        kernel_next_guess(ON(URGENT), &kept->kernel, &kept->kernel);
    }
    has_split = splits(0);
    answered();
    print("guess = %u\nsplits = %s\n", tried++, has_split ? "yes" : "no");
    return true;
}

/* The carried points, through the last three steps. */
static void finish_chain(void) {
    end_slots *const s = END;
    theta *const images = &SLOTS->carried->image;
    for (unsigned step = 0; step < 2; step++) {
        kernel_step_inverse(ON(URGENT), &s->map, step == 0 ? &SLOTS->chain.dual : &s->dual);
        kernel_carry(EACH(URGENT, CARRIED, theta), images, images, &s->map);
    }
    kernel_step_squares(ON(URGENT), &s->dual, &s->dual);
    engine_drain();
    for (unsigned i = 0; i < BASIS; i++) {
        kernel_step_root(ON(URGENT + i), &s->dual.y + i, &s->dual.y + i, &s->dual.x);
    }
    engine_drain();
    kernel_step_inverse(ON(URGENT), &s->map, &s->dual);
    kernel_carry_out(EACH(URGENT, CARRIED, theta), images, images, &s->map);
    kernel_factored(ON(URGENT), &s->null, &s->dual);
    kernel_split(ON(URGENT), &s->factor, s->answers, &s->dual);
}

/* Puts the three points on a Montgomery curve: the factor (x : y), or else (x : z). */
static void take_factor(unsigned is_xz) {
    end_slots *const s = END;
    static number choice;
    choice[0] = is_xz << 3;
    engine_drain();
    engine_after(URGENT, engine_load(&s->choice, choice, 1, 0));
    for (unsigned i = 0; i < CARRIED; i++) {
        kernel_on_model(ON(URGENT), &s->basis.p + i, &SLOTS->carried[i].image, &s->null, &s->choice);
    }
    kernel_models(ON(URGENT), &s->models, is_xz ? &s->factor : (point *)&s->null);
    kernel_first_model(ON(URGENT), &s->curve, &s->models.encoded.item0);
}

/* Which of these vanishes after so many triplings, or BASIS. The third is tried only if the others fail. */
static unsigned vanishing(const point *const points[BASIS], unsigned triplings) {
    end_slots *const s = END;
    engine_ticket done[BASIS];
    engine_drain();
    for (unsigned i = 0, queued = 0; i < BASIS; i++) {
        for (; queued < (i == 0 ? 2 : i + 1); queued++) {
            triple(URGENT + queued, &s->tested[queued], points[queued], &s->curve, triplings);
            done[queued] = kernel_is_infinity(ON(URGENT + queued), &s->answers[queued], &s->tested[queued]);
        }
        if (field_read_bit(&s->answers[i], done[i])) {
            engine_drain();
            return i;
        }
    }
    return BASIS;
}

/* The k with P + [k]Q = 0, digit by digit. P takes up each digit's multiple of Q, and Q is then tripled. */
static bool find_logarithm(void) {
    end_slots *const s = END;
    basis *const b = &s->basis;
    const point *const candidates[] = {&b->p, &b->difference, &s->nearby.plus};
    const point *const differences[] = {&s->nearby.thrice, &s->nearby.four_times, &s->nearby.twice};
    unsigned highest = 0;
    write_small(&s->digits.found, 0);
    write_small(&s->digits.weight, 1);
    for (unsigned left = THREES; left-- > 0;) {
        kernel_nearby_of(ON(URGENT), &s->nearby, b);
        const unsigned found = vanishing(candidates, left);
        if (found == BASIS) {
            return false;
        }
        highest = found != 0 ? found : highest;
        kernel_append_digit(ON(URGENT), &s->digits, &s->digits, &s->values[found]);
        kernel_copy(ON(URGENT), &b->p, candidates[found]);
        kernel_copy(ON(URGENT), &b->difference, differences[found]);
        kernel_triple(ON(URGENT), &b->q, &b->q, &s->curve);
    }
    if (highest == 1) { /* it is negative */
        kernel_append_digit(ON(URGENT), &s->digits, &s->digits, &s->values[2]);
    }
    return true;
}

static bool solve(void) {
    end_slots *const s = END;
    uint8_t scalar[FIELD_BYTES];
    if (!has_split) {
        return fail("`solve` follows a guess that splits");
    }
    platform_start_timer();
    (void)splits(CARRIED);
    finish_chain();
    kernel_digit_values(ON(URGENT), s->values, s->values + 1, s->values + 2);
    for (unsigned is_xz = 0; is_xz < 2; is_xz++) {
        take_factor(is_xz);
        if (find_logarithm()) {
            field_read_bytes(URGENT, scalar, sizeof scalar, &s->digits.found);
            answered();
            print_bytes("scalar", scalar, sizeof scalar);
            return true;
        }
    }
    (void)platform_stop_timer();
    return fail("neither factor of the product shows a scalar");
}

int main(void) {
    static const command commands[] = {
        {"pk", "= HEX", .obey = set_key, "set the public key"},
        {"guess", "", .run = guess, "try the next guess at the key's lowest digits"},
        {"solve", "", .run = solve, "after a guess that splits, print the whole scalar"},
        {0},
    };
    program_serve(commands);
}
