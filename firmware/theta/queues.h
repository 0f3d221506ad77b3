/* How a chain uses the engine's queues. A header of kernels comes before this one. */
#ifndef QUEUES_H
#define QUEUES_H

/* Two queues have the work that all else waits for, and the other two fill their gaps. */
enum { URGENT = 0, BACKGROUND = 2 };

enum { GENERATORS = 2 };

/* Makes each of the urgent queues wait for the other's ticket. */
static inline void meet(const engine_ticket tickets[GENERATORS]) {
    engine_after(URGENT, tickets[1]);
    engine_after(URGENT + 1, tickets[0]);
}

typedef uint32_t number[FIELD_WORDS];

/* Names the check that failed, or is NULL. */
typedef const char *failure;

#endif
