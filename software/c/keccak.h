#ifndef KECCAK_H
#define KECCAK_H

#include <stdint.h>

#include "names.h" /* generated */

/* Keccak-f[1600]. keccak.c has one for back ends without their own. */
void keccak_f1600(uint64_t state[25]);

#endif
