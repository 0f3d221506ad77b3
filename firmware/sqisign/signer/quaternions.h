/* The order O0 = Z[i] + Z[i] · (i + j) / 2, where j² = −p, and its left ideals as modules over Z[i].
 * schemes/sqisign/signer/quaternions.py is the model. A result must not be an operand. */
#ifndef QUATERNIONS_H
#define QUATERNIONS_H

#include "big.h"

typedef struct {
    big re, im;
} gaussian;

/* (z1 + z2 · j) / 2 */
typedef struct {
    gaussian z1, z2;
} quaternion;

/* Its generators over Z[i]. In a *form*, v is the norm, and w is (X + Yi + j) / 2. */
typedef struct {
    big norm;
    quaternion v, w;
} ideal;

/* ⟨v, v⟩, ⟨w, w⟩ and ⟨w, v⟩, over an ideal's norm. ⟨v, v⟩ is four times the norm of v. */
typedef struct {
    big vv, ww;
    gaussian wv;
} hermitian;

void prime_p(big *to);

void gaussian_set(gaussian *to, int32_t re, int32_t im);
void gaussian_norm(big *to, const gaussian *z);

/* to += sign · a · b. It is quickest where b is small. */
void gaussian_add_product(gaussian *to, const gaussian *a, const gaussian *b, int sign);

void quaternion_clear(quaternion *to);
void quaternion_conjugate(quaternion *a);
void quaternion_norm(big *to, const quaternion *a);

/* to += sign · z · a */
void quaternion_add_times(quaternion *to, const gaussian *z, const quaternion *a, int sign);

/* a · b / divisor, which must be exact. The divisor may be NULL. */
void quaternion_multiply(quaternion *to, const quaternion *a, const quaternion *b, const big *divisor);

/* Multiplies by a unit, so that a z2 of norm 1 becomes 1. */
void quaternion_straighten(quaternion *a);

/* Euclid's algorithm on the z2, which leaves their divisor in `a`, and zero in `b`. The z1 follow. */
void quaternion_euclid(quaternion *a, quaternion *b);

/* Gives false if `a` has no inverse. `to` may be NULL. */
bool big_invert(big *to, const big *a, const big *modulus);

/* The form of the norm, X and Y that it has already. */
void ideal_complete(ideal *form);

/* Leaves the two shortest generators, each turned by a unit as the specification has them. */
void ideal_reduce(ideal *of, hermitian *gram);

/* The meet of `form` with the ideal of an odd `norm` that `g` generates. It is a form if it has one.
 * NULL stands for the whole order. */
void ideal_meet(ideal *to, const ideal *form, const quaternion *g, const big *norm);

#endif
