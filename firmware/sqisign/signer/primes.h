/* Tests for primes and squares, and a prime as a sum of two squares. */
#ifndef PRIMES_H
#define PRIMES_H

#include "quaternions.h"

/* Fermat's test, after trial division. The numbers are random and long, so that does not err. */
bool is_prime(const big *n);

/* By Jacobi's symbol. */
bool is_square_modulo(const big *a, const big *prime);

/* If n is 1 modulo 4 and has no small factor: a small number that is no square modulo n. Otherwise 0. */
uint32_t unsquare_for(const big *n);

/* Writes n as the norm of a Gaussian integer, if it divides the norm of `multiple`, and is prime to its
 * parts. */
bool squares_from(gaussian *to, const big *n, const gaussian *multiple);

/* The same for a prime, from unsquare_for's number. One power is both the test and the root of −1. */
bool two_squares(gaussian *to, const big *n, uint32_t unsquare);

/* two_squares for a batch of up to `roots_batch` numbers: put each, run, and then take any. */
enum { MOST_ROOTS = 32 };
extern const unsigned roots_batch;
void roots_put(unsigned place, const big *n, uint32_t unsquare);
void roots_run(unsigned count);
bool roots_take(gaussian *to, unsigned place, const big *n, uint32_t unsquare);

#endif
