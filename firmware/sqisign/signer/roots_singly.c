/* The batches of primes.h, where each power is best taken alone. */
#include "primes.h"

const unsigned roots_batch = 1;

void roots_put(unsigned place, const big *n, uint32_t unsquare) {
    (void)place, (void)n, (void)unsquare;
}

void roots_run(unsigned count) {
    (void)count;
}

bool roots_take(gaussian *to, unsigned place, const big *n, uint32_t unsquare) {
    (void)place;
    return two_squares(to, n, unsquare);
}
