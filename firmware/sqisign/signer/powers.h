/* Powers modulo an odd number: on the engine where that takes the number, and otherwise on the CPU. */
#ifndef POWERS_H
#define POWERS_H

#include "big.h"

/* The base is from 0 to the modulus, which has at most CLASS_BITS bits. `to` may be the base. */
void power(big *to, const big *base, const big *exponent, const big *modulus);

/* D = p · 2^(2λ) + a little, whose shape makes its reduction a few sums. */
void class_prime(big *to);

#endif
