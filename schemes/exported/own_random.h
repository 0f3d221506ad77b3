#if !defined(LITESIKE_RANDOM) && !__has_include("randombytes.h")
#ifdef __ARM_EABI__
/* Here a size_t comes in r1, and an unsigned long long in r2 and r3: with both, either prototype works.
 * On the other processors the two start in the same place. */
int either_randombytes(unsigned char *x, unsigned length, unsigned long long again) __asm__("randombytes");
#define LITESIKE_RANDOM(x, length) either_randombytes(x, length, length)
#else
int randombytes(unsigned char *x, unsigned long long xlen);
#define LITESIKE_RANDOM randombytes
#endif
#endif
