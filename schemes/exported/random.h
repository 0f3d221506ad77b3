/* LITESIKE_RANDOM(x, length) fills `x`, and is zero on success. Unless you have defined it, it calls your
 * randombytes as your own randombytes.h declares it. */
#ifndef LITESIKE_RANDOM
#if __has_include("randombytes.h")
#include "randombytes.h"
#define LITESIKE_RANDOM LITESIKE_RANDOMBYTES
#elif defined(RANDOMBYTES_H) || defined(randombytes)
#define LITESIKE_RANDOM LITESIKE_RANDOMBYTES
#else
/* You define this. It returns 0 once it has filled `x` with random bytes. */
#ifdef __cplusplus
extern "C" {
#endif
int randombytes(unsigned char *x, unsigned long long xlen); /* Yours differs? See README.md. */
#ifdef __cplusplus
}
#endif
#endif
#endif

/* A randombytes that returns void cannot fail. One that returns neither void nor int does not compile. */
#if !defined(LITESIKE_RANDOMBYTES) && defined(__cplusplus)
extern "C++" {
template <class Byte, class Size>
int litesike_draw(int (*source)(Byte *, Size), unsigned char *x, unsigned length) {
    return source(x, length);
}
template <class Byte, class Size>
int litesike_draw(void (*source)(Byte *, Size), unsigned char *x, unsigned length) {
    source(x, length);
    return 0;
}
}
#define LITESIKE_RANDOMBYTES(x, length) litesike_draw(randombytes, x, length)
#elif !defined(LITESIKE_RANDOMBYTES)
#define LITESIKE_RANDOMBYTES(x, length)                                                                      \
    __extension__ _Generic((__typeof__(randombytes(x, length)) *)0, int *: randombytes(x, length),           \
                           void *: (randombytes(x, length), 0))
#endif
