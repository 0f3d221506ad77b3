/* Queues a chain's steps after its gluing, in any dimension. The calls depend on the strategy alone.
 *
 * The file that includes this has the types `generators` and `chain_map`, CHAIN_RING, and the functions that
 * are declared below. */
#ifndef STEPS_H
#define STEPS_H

enum { SURFACE = URGENT + 1, MIDDLE = BACKGROUND, BOTTOM };

/* On the urgent queue. */
static inline engine_ticket double_generators(generators *to, const generators *from, unsigned times);
static inline engine_ticket find_map(chain_map *map, const generators *above);

/* The codomain's dual null point; and from that, on the queue SURFACE, what a doubling needs. */
static inline void find_dual(engine_queue queue, const generators *above);
static inline engine_ticket prepare_doubling(void);

/* In place, for each that `run` counts; and on the queue BOTTOM, for so many other points. */
static inline engine_ticket map_generators(engine_run run, generators *first, const chain_map *map);
static inline engine_ticket carry(unsigned count, const chain_map *map);

/* The stack has `levels` entries, and is left with the generators above the last kernel. The lowest queue
 * with work has nobody to fill its gaps. So the last one gets little, and may lag: the images of the stack's
 * bottom, and of the carried points. */
static inline void take_steps(generators *stack, chain_map ring[CHAIN_RING], const uint8_t *strategy,
                              unsigned levels, unsigned carried) {
    const uint8_t *descent = strategy + levels + 1;
    engine_ticket middle[CHAIN_RING] = {0}, bottom[CHAIN_RING] = {0}, done = 0, ready = prepare_doubling();

    for (unsigned step = 0, top = levels - 1;; step++) {
        const unsigned now = step % CHAIN_RING, before = (step - 1) % CHAIN_RING;
        const bool descends = *descent != 0;
        if (descends) {
            engine_after(URGENT, ready);
        }
        for (unsigned count; (count = *descent++) != 0; top++) {
            done = double_generators(&stack[top + 1], &stack[top], count);
        }
        if (top == 0) {
            find_dual(URGENT, stack);
            return;
        }

        const generators *const above = &stack[top--];
        chain_map *const map = &ring[now];
        engine_after(URGENT, middle[now]);
        engine_after(URGENT, bottom[now]);
        const engine_ticket made = find_map(map, above);
        if (*descent != 0) {
            engine_after(SURFACE, done);
            find_dual(SURFACE, above);
            ready = prepare_doubling();
        }
        if (!descends) {
            engine_after(URGENT, top == 0 ? bottom[before] : middle[before]);
        }
        done = map_generators(ON(URGENT), &stack[top], map);
        middle[now] = bottom[now] = 0;
        if (top > 1) {
            engine_after(MIDDLE, made);
            middle[now] = map_generators(EACH(MIDDLE, top - 1, generators), stack + 1, map);
        }
        if (top > 0 || carried != 0) {
            engine_after(BOTTOM, made);
        }
        if (top > 0) {
            bottom[now] = map_generators(ON(BOTTOM), stack, map);
        }
        if (carried != 0) {
            bottom[now] = carry(carried, map);
        }
    }
}

#endif
