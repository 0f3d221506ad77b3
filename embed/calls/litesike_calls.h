/* The kernels of --kernels, for a caller that knows them only at run time: the test bench, and Python. */
#ifndef LITESIKE_CALLS_H
#define LITESIKE_CALLS_H

#include <stdint.h>

typedef struct litesike_callable {
    const char *name;
    const char *outputs,
        *inputs;    /* a letter for each slot: e for an element, i for an integer, b for a bit */
    uint32_t words; /* of each slot, in memory */
    uint32_t field;
    const uint32_t *prime;
    uint32_t integer_bits;
    void (*queue)(char *slots);
    const char *(*call)(const struct litesike_callable *kernel, uint32_t *outputs, const uint32_t *inputs);
} litesike_callable;

/* NULL ends it. Each one's `call` opens its field, runs it once and wipes the engine; and gives NULL or a
 * fault. */
extern const litesike_callable *const litesike_callables[];

#endif
