/* Matrices modulo the order of the 2-power torsion, or a multiple of it. Nothing here depends on their
 * entries. */
#ifndef SCALARS_H
#define SCALARS_H

#include "quaternions.h"

typedef uint32_t scalar[SCALAR_WORDS];

/* By rows. It acts by columns: P goes to [a]P + [c]Q. */
typedef struct {
    scalar a, b, c, d;
} matrix;

/* How it acts on the fixed basis of the curve A = 0. */
void matrix_of(matrix *to, const quaternion *alpha);

/* Any result may be an operand. */
void matrix_multiply(matrix *to, const matrix *left, const matrix *right);
void matrix_invert(matrix *m);
void matrix_divide(matrix *m, const big *odd);
void matrix_truncate(matrix *m, unsigned bits);

/* Four entries of `length` bytes each. It writes the lesser of the matrix and its negative, modulo 2^bits. */
void matrix_read(matrix *to, const uint8_t *bytes, size_t length);
void matrix_write(uint8_t *bytes, size_t length, const matrix *m, unsigned bits);

#endif
