/* Exchanges on the first record of NIST's known-answer files. They use neither the stored values, nor the
 * user's generator, nor the entropy source. */
#ifndef SELFTEST_H
#define SELFTEST_H

#include <stdbool.h>
#include <stdint.h>

/* Is told, outside the timer, before each step of an exchange and after it. */
typedef struct observer {
    void (*before)(struct observer *self);
    void (*after)(struct observer *self, const char *step, uint64_t cycles);
} observer;

/* Checks Keccak, the generator, and every set of this build. */
bool run_selftest(void);

/* Times the current set. These alone reach the operations that skip validation. */
bool run_bench(void);
bool run_observed(observer *watching);

#endif
