/* The dual of the sender's walk. Its steps' kernels are the images of one passenger, last first: the trail.
 *
 * The trail is a stack of points in main RAM, which grows downwards. Where it would not fit, the early stages
 * of the walk leave only their start there, and are walked again on the way back. A point comes back from RAM
 * scaled by an element of Fp, which changes no ciphertext. */
#include "state.h"

#include "phase.h"
#include "prepared.h"
#include "secret.h"

#if ENGINE_OVERLAPS
static uint32_t trail[SIKE_TRAIL_POINTS * POINT_WORDS];
#define TRAIL ((void)self, trail)
#else
#define TRAIL self->trail
#endif

/* The shared walk's, which has ended when the way back starts. */
enum { BACKWARDS = 1 };

/* A stage starts from a curve, a passenger and a kernel. */
enum { START_POINTS = 3 };

/* Where the trail's point `number` lies. */
static uint32_t *place_of(sidh *self, unsigned number) {
    return &TRAIL[(SIKE_TRAIL_POINTS - 1 - number) * POINT_WORDS];
}

/* The shared walk's ladder starts later and is longer, so its steps join ours only after a while. */
static void walk_until(sidh *self, unsigned steps) {
    while (self->ours.step < steps) {
        walk_step(&self->ours);
        if (self->ours.step > self->set->three.exponent / 4U) {
            walk_step(&self->shared);
        }
    }
}

/* Walks as far as the trail's point `number`, and copies that. Returns a ticket of the passengers' queue, or
 * none if a later point follows on it. */
static engine_ticket reach(sidh *self, unsigned number, encoded *to) {
    const walk_queues queues = self->ours.queues;
    walk_slots *const slots = &SLOTS->ours;
    const point *from = slots->points;
    if (number >= START_POINTS * sike_compression.stage_count) {
        walk_until(self, self->set->three.exponent - (SIKE_TRAIL_POINTS - 1 - number));
    } else if (number % START_POINTS != 2) {
        const trail_stage *const stage = &sike_compression.stages[number / START_POINTS];
        walk_until(self, stage->first_step);
        walk_descend(&self->ours);
        from = number % START_POINTS == 0 ? &slots->points[1 + stage->height] : (const point *)&slots->curve;
        engine_after(queues.passengers, kernel_encode_point(ON(queues.chain), to, from));
        return 0;
    }
    return kernel_encode_point(ON(queues.passengers), to, from);
}

/* A leg fills one half of the staged slots, from the top down, while the other half is stored. */
_Static_assert(STAGED % START_POINTS == 0, "a leg must end with a point from the passengers' queue");

static unsigned points_in(unsigned leg) {
    return leg < TRAIL_LEGS - 1 ? STAGED : SIKE_TRAIL_POINTS - leg * STAGED;
}

static engine_ticket queue_leg(sidh *self, unsigned leg) {
    engine_ticket last = 0;
    for (unsigned i = 0; i < points_in(leg); i++) {
        last = reach(self, leg * STAGED + i, &SLOTS->staged[leg % 2][STAGED - 1 - i]);
    }
    if (leg == TRAIL_LEGS - 1) {
        walk_until(self, self->set->three.exponent);
        walk_step(&self->ours); /* which only waits for the passenger */
    }
    return last;
}

static void store_leg(sidh *self, unsigned leg, engine_ticket after) {
    const unsigned count = points_in(leg);
    engine_store(place_of(self, leg * STAGED + count - 1), &SLOTS->staged[leg % 2][STAGED - count].x.re,
                 4 * count, after);
}

#ifdef SIKE_LIST_WORDS
void record_trail(sidh *self) {
    for (unsigned leg = 0; leg < TRAIL_LEGS; leg++) {
        queue_leg(self, leg);
        walk_settle(&self->ours);
        walk_settle(&self->shared);
        prepared_end_leg(leg);
    }
}
#endif

void lay_trail(sidh *self) {
    engine_ticket ended = 0;
    for (unsigned leg = 0; leg < TRAIL_LEGS; leg++) {
        const engine_ticket last_ended = ended;
        /* A list gives no ticket, so an idle call marks its end. */
        ended = prepared_replay_leg(leg)
                    ? kernel_copy(ON(self->ours.queues.passengers), &SLOTS->zero, &SLOTS->zero)
                    : queue_leg(self, leg);
        if (leg > 0) {
            store_leg(self, leg - 1, last_ended);
        }
    }
    store_leg(self, TRAIL_LEGS - 1, ended);
    phase_enter(PHASE_OTHER);
}

static engine_ticket retrace(sidh *self, const point *kernels, unsigned count, engine_ticket after) {
    const engine_run run = {BACKWARDS, count - 1, .strided = 1U << 2, .stride = sizeof(point)};
    engine_after(BACKWARDS, after);
    return kernel_evaluate_dual(run, &SLOTS->triple, &SLOTS->triple, kernels);
}

/* The points that RAM holds. One half of the slots is loaded while the other is read. */
static engine_ticket retrace_stored(sidh *self) {
    enum { HALF = RETRACED / 2 };
    const unsigned starts = START_POINTS * sike_compression.stage_count;
    engine_ticket read[2] = {0, 0}, last = 0;
    for (unsigned left = SIKE_TRAIL_POINTS - starts, half = 0; left > 0; half ^= 1) {
        const unsigned count = left < HALF ? left : HALF;
        point *const kernels = &SLOTS->retraced[half * HALF];
        const engine_ticket loaded =
            engine_load_elements(&kernels->x.re, place_of(self, starts + left - 1), 4 * count, read[half]);
        last = read[half] = retrace(self, kernels, count, loaded);
        left -= count;
    }
    return last;
}

engine_ticket retrace_trail(sidh *self, engine_ticket after) {
    const walk_queues queues = self->ours.queues;
    walk_slots *const slots = &SLOTS->ours;
    engine_after(BACKWARDS, after);
    engine_ticket done = retrace_stored(self), walked = 0;
    for (unsigned number = sike_compression.stage_count; number-- > 0;) {
        const trail_stage *const stage = &sike_compression.stages[number];
        const unsigned start = START_POINTS * number;
        engine_load_elements(&slots->points[1].x.re, place_of(self, start), 4, walked);
        engine_load_elements(&slots->curve.a24.re, place_of(self, start + 1), 4, 0);
        engine_after(queues.chain,
                     engine_load_elements(&slots->points->x.re, place_of(self, start + 2), 4, 0));
        engine_after(queues.passengers, done);
        walk_begin(&self->ours, &sike_compression.strategy[stage->strategy], stage->steps);
        for (unsigned left = stage->steps; left-- > 0;) {
            walk_step(&self->ours);
            walked = kernel_copy_point(ON(queues.passengers), &SLOTS->retraced[left], slots->points);
        }
        phase_enter(PHASE_OTHER);
        done = retrace(self, SLOTS->retraced, stage->steps, walked);
    }
    engine_after(MAIN, done);
    return done;
}

void wipe_trail(sidh *self) {
    wipe(TRAIL, sizeof(uint32_t[SIKE_TRAIL_POINTS][POINT_WORDS]));
}
