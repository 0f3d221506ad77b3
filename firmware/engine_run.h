/* How a kernel is called, on the engine or in software. */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include <stdint.h>

/* 0 to ENGINE_MAX_QUEUES - 1, the most urgent first. A smaller engine merges neighbours. */
typedef unsigned engine_queue;

/* Names a queued call or transfer. Zero names none. */
typedef uint32_t engine_ticket;

/* How a kernel runs: once on `queue`, and `more` times again, counting from `index`. Each repetition moves
 * the arguments that have a bit in `strided` on by `stride`, a sizeof. */
typedef struct {
    engine_queue queue;
    unsigned more, index, strided, stride;
} engine_run;

/* A call is smaller, as well as quicker, once its constants are folded. A compiler after size does not see
 * that. */
#ifdef __OPTIMIZE_SIZE__
#define ENGINE_INLINE static inline __attribute__((always_inline))
#else
#define ENGINE_INLINE static inline
#endif

/* Each member is given, and has its own type, as C++ wants. */
#define ENGINE_RUN(q, more, index, strided, stride)                                                          \
    ((engine_run){(engine_queue)(q), (unsigned)(more), (unsigned)(index), strided, (unsigned)(stride)})

#define ON(q) ENGINE_RUN(q, 0, 0, 0, 0)
#define TIMES(q, count) ENGINE_RUN(q, (count)-1, 0, 0, 0)
/* The first two arguments are arrays of `type`. */
#define EACH(q, count, type) ENGINE_RUN(q, (count)-1, 0, 3, sizeof(type))

#endif
