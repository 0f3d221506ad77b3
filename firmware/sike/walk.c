#include "walk.h"

#include "phase.h"
#include "protect.h"
#include "words.h"

#include <string.h>

/* All in one function, no part of a loop can push another out of the CPU's cache, wherever it lies.
 * A hot one lies beside the driver's functions that record calls. */
#if ENGINE_OVERLAPS && !defined(SIKE_COMPRESSED)
#define FLAT __attribute__((flatten))
#define HOT __attribute__((hot))
#else
#define FLAT
#define HOT
#endif

/* A ladder's part of the table, which streams through the two halves of its slots. */
typedef struct {
    const walk *w;
    const uint32_t *ratios;
    unsigned bits;
    engine_ticket used[2];
} stream;

/* The DMA works in order, so the ladders take turns. */
FLAT static void climb_table(stream *streams, unsigned count, unsigned most_bits) {
    for (unsigned bit = 0, half = 0; bit < most_bits; bit += WALK_TABLE_CHUNK, half ^= 1) {
        for (stream *it = streams; it < streams + count; it++) {
            if (bit >= it->bits) {
                continue;
            }
            const walk *w = it->w;
            walk_slots *s = w->slots;
            const unsigned steps = it->bits - bit < WALK_TABLE_CHUNK ? it->bits - bit : WALK_TABLE_CHUNK;
            const engine_run run = {w->queues.chain, steps - 1, bit, .strided = 1U << 2,
                                    .stride = sizeof(fp2)};
            engine_after(run.queue,
                         engine_load_elements(&s->ratios[half]->re, &it->ratios[2 * w->words * bit],
                                              2 * steps, it->used[half]));
            it->used[half] =
                kernel_table_step(run, &s->basis.pair, &s->basis.pair, s->ratios[half], &s->changes);
        }
    }
}

static inline engine_ticket climb(const walk *w, engine_run run) {
    walk_slots *s = w->slots;
#ifdef KERNEL_LADDER_STEP_ON_START
    if (w->from_start) {
        return kernel_ladder_step_on_start(run, &s->basis, &s->basis, &s->changes);
    }
#endif
    return kernel_ladder_step(run, &s->basis, &s->basis, &s->curve, &s->changes);
}

__attribute__((noinline)) static void begin_ladder(walk *w, const uint8_t *scalar) {
    const unsigned bits = w->side->scalar_bits;

    /* scalar xor 2 · scalar, which tells the ladder when to swap. */
#ifdef SIKE_PROTECT
    words_from_bytes(w->changes, bits / 32 + 1, scalar, (bits + 7) / 8); /* the other shares may follow */
#else
    words_from_bytes(w->changes, w->words, scalar, (bits + 7) / 8);
#endif
    w->changes[bits / 32] &= (1U << bits % 32) - 1;
    for (unsigned i = bits / 32; i > 0; i--) {
        w->changes[i] ^= w->changes[i] << 1 | w->changes[i - 1] >> 31;
    }
    w->changes[0] ^= w->changes[0] << 1;

#ifdef SIKE_PROTECT
    protect_ladder(w);
#else
    phase_enter(PHASE_LADDER);
    engine_after(w->queues.chain, engine_load(&w->slots->changes, w->changes, 1, 0));
#endif
}

/* The steps from the bit `ahead` up. */
static engine_ticket end_ladder(const walk *w, point *to, unsigned ahead) {
    walk_slots *s = w->slots;
    const engine_queue chain = w->queues.chain;
    const unsigned bits = w->side->scalar_bits;
    climb(w, (engine_run){.queue = chain, .more = bits - ahead - 1, .index = ahead});
    return kernel_ladder_result((engine_run){.queue = chain, .index = bits}, to, &s->basis.pair, &s->changes);
}

engine_ticket walk_start(walk *w, const uint8_t *scalar, const sike_table *table) {
    const unsigned ahead = table != NULL ? table->bits : 0;
    begin_ladder(w, scalar);
    if (ahead > 0) {
        climb_table(&(stream){.w = w, .ratios = table->ratios, .bits = ahead}, 1, ahead);
    }
    return end_ladder(w, &w->slots->points[w->passengers], ahead);
}

#ifdef SIKE_SECOND_LADDER
/* [2^n](P + [k]Q) = [2^n]P + [k][2^n]Q, whose ladder drops k's last n bits and the table's first n. */
void walk_start_both(walk *w, walk *whole, const uint8_t *scalar, const sike_table *table) {
    const unsigned skipped = w->side->exponent - w->side->scalar_bits;
    stream streams[] = {
        {.w = w, .ratios = &table->ratios[2 * w->words * skipped], .bits = table->bits - skipped},
        {.w = whole, .ratios = table->ratios, .bits = table->bits}};
    point *const kernel = &w->slots->points[w->passengers];
    begin_ladder(w, scalar);
    begin_ladder(whole, scalar);
    climb_table(streams, 2, table->bits);
    end_ladder(w, kernel + 1, streams->bits);
    end_ladder(whole, kernel, table->bits);
}
#endif

static void begin(walk *w) {
    w->strategy = w->side->strategy;
    w->count = w->passengers + 1;
    w->step = 0;
    w->orders[w->passengers] = w->side->prime == 2 ? w->side->exponent / 2 : w->side->exponent;
    w->carried = 0;
    w->on_next = WALK_POINTS;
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

/* `carry` takes all the points through an isogeny: from the top of the stack down, which is the order in
 * which they are needed. `read` gets the last ticket of each queue but the chain. */
#ifdef KERNEL_EVALUATE4_TRIO
static inline engine_ticket evaluate_all(walk *w, engine_queue queue, unsigned bottom, unsigned above,
                                         const isogeny *through) {
    engine_ticket done = 0;
    for (; above >= bottom + 3; above -= 3) {
        trio *const three = (trio *)&w->slots->points[above - 3];
        done = w->side->prime == 2 ? kernel_evaluate4_trio(ON(queue), three, three, through)
                                   : kernel_evaluate3_trio(ON(queue), three, three, through);
        w->evaluated[above - 1] = w->evaluated[above - 2] = w->evaluated[above - 3] = done;
    }
    while (above-- > bottom) {
        done = w->evaluated[above] = evaluate(w, ON(queue), &w->slots->points[above], through);
    }
    return done;
}

static inline void carry(walk *w, const isogeny *through, engine_ticket made, engine_ticket *read) {
    enum { CHAIN, NEXT, STACK, PASSENGERS, PARTS };
    const walk_queues q = w->queues;
    const unsigned top = w->count - (w->count > w->passengers);
    const unsigned next = top - (top > w->passengers && q.next != q.stack);
    const engine_queue queues[PARTS] = {q.chain, q.next, q.stack, q.passengers};
    const unsigned bottoms[PARTS] = {top, next, w->passengers, 0};
    for (unsigned part = CHAIN, above = w->count; part < PARTS; above = bottoms[part++]) {
        engine_ticket done = 0;
        if (above > bottoms[part]) {
            /* Only this point can have had its last evaluation on another queue. */
            const unsigned moved = part < STACK ? above - 1 : w->on_next;
            engine_after(queues[part], made);
            engine_after(queues[part], moved >= bottoms[part] && moved < above ? w->evaluated[moved] : 0);
            done = evaluate_all(w, queues[part], bottoms[part], above, through);
        }
        if (part != CHAIN) {
            read[part - 1] = done;
        }
    }
    w->on_next = next < top ? next : WALK_POINTS;
    w->carried = read[PASSENGERS - 1];
}
#else
static inline void carry(walk *w, const isogeny *through, engine_ticket made, engine_ticket *read) {
    const walk_queues q = w->queues;
    point *const points = w->slots->points;
    unsigned left = w->count;
    if (left > w->passengers) {
        engine_after(q.chain, w->evaluated[--left]);
        evaluate(w, ON(q.chain), &points[left], through);
    }
    read[0] = 0;
    if (left > w->passengers) {
        engine_after(q.stack, made);
        while (left-- > w->passengers) {
            read[0] = w->evaluated[left] = evaluate(w, ON(q.stack), &points[left], through);
        }
    }
    if (w->passengers > 0) {
        engine_after(q.passengers, made);
        read[1] = w->carried = evaluate(w, EACH(q.passengers, w->passengers, point), points, through);
    }
}
#endif

/* Splits the top point's order with its next multiple, which is `times` steps down. */
static inline void push(walk *w, unsigned times) {
    const unsigned top = w->count++ - 1;
    w->orders[top + 1] = (uint8_t)(w->orders[top] - times);
    w->orders[top] = (uint8_t)times;
    w->evaluated[top] = 0;
}

/* Pushes multiples of the top point until one has the small degree as its order. */
static void descend(walk *w) {
    while (w->orders[w->count - 1] > 1) {
        point *const top = &w->slots->points[w->count - 1];
        const unsigned times = *w->strategy++;
        multiply(w, top + 1, top, times);
        push(w, times);
    }
}

/* The 2-side's first descent, with whatever shortcut it has. */
__attribute__((noinline)) static void set_out(walk *w) {
    walk_slots *s = w->slots;
    const engine_queue chain = w->queues.chain;
#ifdef SIKE_SECOND_LADDER
    if (walk_has_second_ladder(w)) {
        push(w, *w->strategy++);
    }
#endif
#ifdef KERNEL_DOUBLE_ON_START
    while (w->from_start && w->orders[w->count - 1] > 1) {
        point *const top = &s->points[w->count - 1];
        const unsigned times = *w->strategy++;
        kernel_double_on_start(ON(chain), top + 1, top);
        kernel_double_on_start(TIMES(chain, 2 * times - 1), top + 1, top + 1);
        push(w, times);
    }
#endif
    descend(w);
#ifdef SIKE_SECOND_LADDER
    if (walk_has_second_ladder(w)) {
        engine_after(chain, engine_latest(w->queues.stack));
    }
#endif

    /* With an odd power of two, that leaves every order twice too large. One 2-isogeny mends it. */
    if (w->side->exponent % 2 == 1) {
        point *kernel = &s->points[w->count];
        multiply(w, kernel, kernel - 1, 1);
        kernel_isogeny2(ON(chain), s->backlog, &s->curve, kernel);
        kernel_evaluate2(EACH(chain, w->count, point), s->points, s->points, s->backlog);
    }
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
    if (w->step == 0 && w->side->prime == 2) {
        set_out(w);
    }
    descend(w);

    isogeny *step = &s->backlog[w->step % WALK_BACKLOG];
    engine_ticket *read = w->backlog_read[w->step++ % WALK_BACKLOG];
    for (unsigned i = 0; i < WALK_READERS; i++) {
        engine_after(q.chain, read[i]);
    }
    const point *kernel = &s->points[--w->count];
    const engine_ticket made = w->side->prime == 2 ? kernel_isogeny4(ON(q.chain), step, &s->curve, kernel)
                                                   : kernel_isogeny3(ON(q.chain), step, &s->curve, kernel);

    carry(w, step, made, read);
    return true;
}

FLAT HOT void walk_finish(walk *w, walk *other) {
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
