/* Four logarithms at once, in a group of order 2^e2 or 3^e3 (Pohlig and Hellman, 1978).
 *
 * A power of each unit has the low half of its digits. Those are divided out, which leaves the high half. The
 * engine makes the base's powers as it goes, so the only table is that of one window's digits. */
#include "state.h"

#include "secret.h"

enum { UNITS = 4 };

typedef struct {
    sidh *self;
    const unit_group *group;
    unsigned count;                    /* of the windows that are known */
    unsigned lagging;                  /* the levels of the stack that still hold the latest window */
    engine_ticket behind[MOST_LEVELS]; /* the latest call on SIDE for each level */
    engine_ticket read[2];             /* and for each of the `found` */
    union {
        uint32_t bits[UNITS][SIKE_MAX_WORDS];       /* to the base 2: the logarithms so far */
        uint16_t windows[1U << MOST_LEVELS][UNITS]; /* to the base 3: the lowest first */
    };
} solver;

/* to = from^(prime^times). */
static void raise_units(unsigned prime, units *to, const units *from, unsigned times) {
    for (unsigned count = 1; times > 0; from = to, times -= count, count = times) {
        if (prime == 2) {
            kernel_units_square(TIMES(MAIN, count), to, from);
        } else {
            kernel_units_cube(TIMES(MAIN, count), to, from);
        }
    }
}

/* The inverse of the base's power whose order has each of the group's sizes as its digits. */
static engine_ticket make_bases(sidh *self, const unit_group *group) {
    fp2 *base = SLOTS->logarithm.bases;
    engine_ticket made = engine_load_elements(&base->re, group->inverse_base, 2, 0);
    engine_after(SIDE, made);
    for (const uint16_t *size = group->sizes; size[1] != 0; size++) {
        const engine_run run = TIMES(SIDE, size[0] - size[1]);
        kernel_copy(ON(SIDE), base + 1, base);
        base++;
        made = group->prime == 2 ? kernel_unit_square(run, base, base) : kernel_unit_cube(run, base, base);
    }
    return made;
}

static uint32_t look_up(const unit_group *group, uint32_t fingerprint) {
    const uint32_t mask = group->mask;
    uint32_t entry = 0;
    for (unsigned i = 0; i <= mask; i++) {
        entry = group->table[(fingerprint + i) & mask];
        if ((entry ^ fingerprint) <= mask) {
            break;
        }
    }
    return entry & mask;
}

/* Takes the latest window's bits out of one level's units. */
static engine_ticket take_window(const solver *s, engine_queue queue, unsigned level) {
    sidh *const self = s->self;
    const unsigned window = s->group->window;
    const engine_run run = {.queue = queue, .more = window - 1, .index = (s->count - 1) * window};
    correction *const held = &SLOTS->logarithm.stack[level];
    return kernel_units_times_power(run, held, held, &SLOTS->logarithm.found[s->count % 2]);
}

/* The levels that are not needed yet catch up on SIDE, while the CPU looks up the next window. */
static void catch_up(solver *s, engine_ticket after) {
    engine_after(SIDE, after);
    while (s->lagging > 0) {
        s->lagging--;
        s->read[s->count % 2] = s->behind[s->lagging] = take_window(s, SIDE, s->lagging);
    }
}

/* The last window may have fewer `digits`. */
static void read_window(solver *s, const units *small, unsigned digits) {
    sidh *const self = s->self;
    const unit_group *const group = s->group;
    logarithm_slots *const slots = &SLOTS->logarithm;
    const unsigned at = s->count * group->window;
    const engine_ticket printed = kernel_fingerprints(ON(MAIN), &slots->prints, small, &slots->bases->re);
    catch_up(s, printed);
    engine_store(self->scratch.words, &slots->prints.e0, UNITS, printed);
    SIKE_PUBLISH(self->scratch.words, sizeof self->scratch.words);
    for (unsigned i = 0; i < UNITS; i++) {
        uint32_t value = look_up(group, self->scratch.words[i * SIKE_MAX_WORDS]);
        for (unsigned missing = digits; missing < group->window; missing++) {
            value /= group->prime;
        }
        if (group->prime == 2) {
            s->bits[i][at / 32] |= value << at % 32;
            s->bits[i][at / 32 + 1] = value >> 1 >> (31 - at % 32);
        } else {
            s->windows[s->count][i] = (uint16_t)value;
        }
    }
    s->count++;
}

/* `to` = the number that one unit's windows make, from `first` up. */
static void compose(const solver *s, uint32_t to[RESIDUE_WORDS], unsigned unit, unsigned first) {
    wipe(to, sizeof(residue));
    for (unsigned window = s->count; window-- > first;) {
        words_scale(to, RESIDUE_WORDS, s->group->radix, s->windows[window][unit]);
    }
}

/* Takes the `digits` that are known, from the window `first` up, out of the units. */
static void divide_out_digits(const solver *s, correction *top, unsigned first, unsigned digits) {
    sidh *const self = s->self;
    exponents *const found = SLOTS->logarithm.found;
    for (unsigned i = 0; i < UNITS; i++) {
        compose(s, &self->scratch.words[i * SIKE_MAX_WORDS], i, first);
    }
    engine_after(MAIN, engine_load(found, self->scratch.words, UNITS, 0));
    kernel_units_times_power(TIMES(MAIN, 8 * digits / 5 + 1), top, top, found); /* log2(3) is below 8 / 5 */
}

/* Bits can go a window at a time, so only the last is left. */
static void divide_out_window(solver *s, correction *top) {
    sidh *const self = s->self;
    const unsigned turn = s->count % 2;
    s->lagging = (unsigned)(top - SLOTS->logarithm.stack);
    engine_after(MAIN, s->behind[s->lagging]);
    engine_after(MAIN, engine_load(&SLOTS->logarithm.found[turn], s->bits[0], UNITS, s->read[turn]));
    take_window(s, MAIN, s->lagging);
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes MOST_LEVELS deep at most */
static void solve(solver *s, correction *top, unsigned digits, unsigned windows) {
    sidh *const self = s->self;
    const unit_group *const group = s->group;
    for (unsigned size = 0; windows > 1; windows -= windows / 2) {
        const unsigned low = windows / 2 * group->window, first = s->count;
        raise_units(group->prime, &top[1].units, &top->units, digits - low);
        while (group->sizes[size] != digits) {
            size++;
        }
        kernel_copy(ON(MAIN), &top->base, &SLOTS->logarithm.bases[size]);
        solve(s, top + 1, low, windows / 2);
        if (group->prime == 2) {
            divide_out_window(s, top);
        } else {
            divide_out_digits(s, top, first, low);
        }
        digits -= low;
    }
    read_window(s, &top->units, digits);
}

void take_logarithms(sidh *self, const unit_group *group) {
    solver s;
    s.self = self;
    s.group = group;
    s.count = s.lagging = s.read[0] = s.read[1] = 0;
    wipe(s.behind, sizeof s.behind);
    wipe(s.bits[0], sizeof s.bits);
    correction *const stack = SLOTS->logarithm.stack;
    const engine_ticket made = make_bases(self, group);
    raise_units(2 + 3 - group->prime, &stack->units, (const units *)SLOTS->quotients, group->cofactor_digits);
    engine_after(MAIN, made);
    solve(&s, stack, group->sizes[0], (group->sizes[0] + group->window - 1U) / group->window);
    for (unsigned i = 0; i < UNITS; i++) {
        uint32_t *const logarithm = self->scratch.scalars[i].words;
        if (group->prime == 2) {
            words_copy(logarithm, s.bits[i], RESIDUE_WORDS);
        } else {
            compose(&s, logarithm, i, 0);
        }
    }
}
