/* Arithmetic modulo an odd number that is known only at run time, prime or not. docs/moduli.md describes it.
 *
 * Operations take effect in order. No value decides a branch, an address or a cycle count; only lengths do.
 */
#ifndef MODULAR_H
#define MODULAR_H

#include "engine.h"
#include "modular_kernels.h" /* generated, with MODULAR_MOST_BITS */

/* A slot of the workspace, which holds a number modulo the modulus that was set last. */
typedef struct {
    char slot;
} residue;

/* Like a field_switch, to the odd number of `count` words, lowest first. It has at most MODULAR_MOST_BITS
 * bits. Any other number is a fault, and gives false. */
bool modular_set(const uint32_t *modulus, size_t count);

/* Both move as many words as the modulus was given in, and wait. What is written may exceed the modulus. */
void modular_write(residue *to, const uint32_t *words);
void modular_read(uint32_t *words, const residue *from);

/* `to` may be an operand. */
void modular_add(residue *to, const residue *a, const residue *b);
void modular_subtract(residue *to, const residue *a, const residue *b);
void modular_multiply(residue *to, const residue *a, const residue *b);

/* The exponent is the lowest `bits` bits of those words. This one waits. */
void modular_power(residue *to, const residue *base, const uint32_t *exponent, size_t bits);

#endif
