#include "walk.h"

#include "phase.h"
#include "protect.h"
#include "words.h"

#include <string.h>

/* Streams the table through the slots. Returns how many bits of the ladder that took. */
static unsigned climb_table(const walk *w, const sike_table *table) {
    walk_slots *s = w->slots;
    engine_ticket used[2] = {0, 0};
    for (unsigned bit = 0, half = 0; bit < table->bits; bit += WALK_TABLE_CHUNK, half ^= 1) {
        const unsigned count = table->bits - bit < WALK_TABLE_CHUNK ? table->bits - bit : WALK_TABLE_CHUNK;
        const engine_run run = {w->queues.chain, count - 1, bit, .strided = 1U << 2, .stride = sizeof(fp2)};
        engine_after(run.queue, engine_load_elements(&s->ratios[half]->re, &table->ratios[2 * w->words * bit],
                                                     2 * count, used[half]));
        used[half] = kernel_table_step(run, &s->basis.pair, &s->basis.pair, s->ratios[half], &s->changes);
    }
    return table->bits;
}

static inline engine_ticket climb(const walk *w, engine_run run) {
    walk_slots *s = w->slots;
#ifdef SIKE_COMPRESSED
    if (w->from_start) {
        return kernel_ladder_step_on_start(run, &s->basis, &s->basis, &s->changes);
    }
#endif
    return kernel_ladder_step(run, &s->basis, &s->basis, &s->curve, &s->changes);
}

engine_ticket walk_start(walk *w, const uint8_t *scalar, const sike_table *table) {
    walk_slots *s = w->slots;
    const engine_queue chain = w->queues.chain;
    const unsigned bits = w->side->scalar_bits;

    /* scalar xor 2 · scalar, which tells the ladder when to swap. */
    words_from_bytes(w->changes, w->words, scalar, (bits + 7) / 8);
    w->changes[bits / 32] &= (1U << bits % 32) - 1;
    for (unsigned i = bits / 32; i > 0; i--) {
        w->changes[i] ^= w->changes[i] << 1 | w->changes[i - 1] >> 31;
    }
    w->changes[0] ^= w->changes[0] << 1;

#ifdef SIKE_PROTECT
    protect_ladder(w);
#else
    phase_enter(PHASE_LADDER);
    engine_after(chain, engine_load(&s->changes, w->changes, 1, 0));
#endif
    const unsigned ahead = table != NULL ? climb_table(w, table) : 0;
    climb(w, (engine_run){.queue = chain, .more = bits - ahead - 1, .index = ahead});
    return kernel_ladder_result((engine_run){.queue = chain, .index = bits}, &s->points[w->passengers],
                                &s->basis.pair, &s->changes);
}

static void begin(walk *w) {
    w->strategy = w->side->strategy;
    w->count = w->passengers + 1;
    w->step = 0;
    w->orders[w->passengers] = w->side->prime == 2 ? w->side->exponent / 2 : w->side->exponent;
    w->carried = 0;
    memset(w->backlog_read, 0, sizeof w->backlog_read);
}

/* to = [degree^times]from. */
static void multiply(const walk *w, point *to, const point *from, unsigned times) {
    const engine_queue chain = w->queues.chain;
    const curve *on = &w->slots->curve;
    if (w->side->prime == 2) {
        kernel_double(ON(chain), to, from, on);
        kernel_double(TIMES(chain, 2 * times - 1), to, to, on);
    } else {
        kernel_triple(ON(chain), to, from, on);
        if (times > 1) {
            kernel_triple(TIMES(chain, times - 1), to, to, on);
        }
    }
}

static inline engine_ticket evaluate(const walk *w, engine_run run, point *p, const isogeny *through) {
    return w->side->prime == 2 ? kernel_evaluate4(run, p, p, through) : kernel_evaluate3(run, p, p, through);
}

/* Pushes multiples of the top point until one has the small degree as its order. */
static void descend(walk *w) {
    for (unsigned top = w->count - 1; w->orders[top] > 1; top = w->count++) {
        const unsigned times = *w->strategy++;
        multiply(w, &w->slots->points[top + 1], &w->slots->points[top], times);
        w->orders[top + 1] = (uint8_t)(w->orders[top] - times);
        w->orders[top] = (uint8_t)times;
        w->evaluated[top] = 0;
    }
}

/* With an odd power of two, the first descent leaves every order twice too large. One 2-isogeny mends that.
 */
static void take_odd_step(const walk *w) {
    walk_slots *s = w->slots;
    point *kernel = &s->points[w->count];
    multiply(w, kernel, kernel - 1, 1);
    kernel_isogeny2(ON(w->queues.chain), s->backlog, &s->curve, kernel);
    kernel_evaluate2(EACH(w->queues.chain, w->count, point), s->points, s->points, s->backlog);
}

/* Queues the next small isogeny. Returns false when there is none. */
static bool take_step(walk *w) {
    walk_slots *s = w->slots;
    const walk_queues q = w->queues;
    if (w->count == w->passengers) {
        engine_after(q.chain, w->carried);
        return false;
    }

    phase_enter(PHASE_WALK);
    descend(w);
    if (w->step == 0 && w->side->prime == 2 && w->side->exponent % 2 == 1) {
        take_odd_step(w);
    }

    isogeny *step = &s->backlog[w->step % WALK_BACKLOG];
    engine_ticket *read = w->backlog_read[w->step++ % WALK_BACKLOG];
    engine_after(q.chain, read[0]);
    engine_after(q.chain, read[1]);
    const point *kernel = &s->points[--w->count];
    const engine_ticket made = w->side->prime == 2 ? kernel_isogeny4(ON(q.chain), step, &s->curve, kernel)
                                                   : kernel_isogeny3(ON(q.chain), step, &s->curve, kernel);

    /* From the top of the stack down, which is the order in which the points are needed. */
    unsigned left = w->count;
    if (left > w->passengers) {
        engine_after(q.chain, w->evaluated[--left]);
        evaluate(w, ON(q.chain), &s->points[left], step);
    }
    read[0] = 0;
    if (left > w->passengers) {
        engine_after(q.stack, made);
        while (left-- > w->passengers) {
            read[0] = w->evaluated[left] = evaluate(w, ON(q.stack), &s->points[left], step);
        }
    }
    if (w->passengers > 0) {
        engine_after(q.passengers, made);
        read[1] = w->carried = evaluate(w, EACH(q.passengers, w->passengers, point), s->points, step);
    }
    return true;
}

#if ENGINE_OVERLAPS && !defined(SIKE_COMPRESSED)
/* All in one function, no part of it can push another out of the CPU's cache, wherever it lies. */
__attribute__((flatten))
#endif
void walk_finish(walk *w, walk *other) {
    walk *const turns[] = {other != NULL ? other : w, w};
    begin(turns[0]);
    begin(turns[1]);
    for (unsigned turn = 0, idle = 0; idle < 2; turn ^= 1) {
        idle = take_step(turns[turn]) ? 0 : idle + 1;
    }
}

#ifdef SIKE_COMPRESSED
void walk_begin(walk *w, const uint8_t *strategy, unsigned steps) {
    begin(w);
    w->strategy = strategy;
    w->orders[w->passengers] = (uint8_t)steps;
}

void walk_descend(walk *w) {
    phase_enter(PHASE_WALK);
    descend(w);
}

bool walk_step(walk *w) {
    return take_step(w);
}

void walk_settle(walk *w) {
    const engine_ticket *read = w->backlog_read[(w->step - 1) % WALK_BACKLOG];
    engine_after(w->queues.chain, read[0]);
    engine_after(w->queues.chain, read[1]);
    w->carried = 0;
    memset(w->evaluated, 0, sizeof w->evaluated);
    memset(w->backlog_read, 0, sizeof w->backlog_read);
}
#endif
