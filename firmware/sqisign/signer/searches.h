/* A signer's searches among quaternions, whose time depends on their secrets. Each draws from the open
 * stream, and gives false if it reaches its bound. schemes/sqisign/signer/searches.py is the model. */
#ifndef SEARCHES_H
#define SEARCHES_H

#include "scalars.h"

/* classes.c */

/* The form of a random ideal of norm D. */
bool random_ideal(ideal *to);

/* Replaces an ideal with the form of its product with conj(β), over its norm. That has a prime norm. */
bool make_norm_prime(ideal *of, quaternion *conjugate_beta);

/* endomorphisms.c */

/* The chain whose kernel is the graph of `kernel` has the ideal's isogeny, times the inverse of `basis`.
 * It spoils the ideal, and draws nothing. */
bool find_endomorphisms(matrix *kernel, matrix *basis, ideal *of);

/* response.c */

/* A short α of conj(`challenge`) · `commitment`, which are forms, and its odd norm q over theirs. */
bool find_response(quaternion *alpha, big *q, const ideal *challenge, const ideal *commitment);

/* γ · ρ, which generates a random ideal of that norm. */
bool find_auxiliary(quaternion *to, const big *norm);

#endif
