/* Minkowski's reduction in up to four dimensions, on the Gram matrix alone. */
#ifndef LATTICE_H
#define LATTICE_H

#include "quaternions.h"

/* `dual` is the dual of the basis that `gram` is of, and stays so. */
typedef struct {
    unsigned rank;
    big gram[10];
    quaternion dual[4];
} lattice;

static inline big *lattice_gram(lattice *of, unsigned i, unsigned j) {
    return &of->gram[i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i];
}

/* The vectors keep their places, so they are not in order. */
void lattice_reduce(lattice *of);

#endif
