/* The CPU's arithmetic on scalars, modulo 2^e2 and 3^e3. No value decides a branch or an address. */
#ifndef SIKE_RESIDUES_H
#define SIKE_RESIDUES_H

#include "compression.h"
#include "words.h"

enum { RESIDUE_WORDS = SIKE_MAX_WORDS / 2 };

typedef struct {
    uint32_t words[RESIDUE_WORDS];
} residue;

void words_copy(uint32_t *to, const uint32_t *from, unsigned count);

/* Whether a < b. */
bool words_below(const uint32_t *a, const uint32_t *b, unsigned count);

/* a = a · factor + term, in `count` words. */
void words_scale(uint32_t *a, unsigned count, uint32_t factor, uint32_t term);

void residue_keep_bits(residue *a, unsigned bits);

/* Only for a public value: the CPU's division may take a varying time. */
unsigned residue_mod_three(const residue *a);

/* These work modulo the words' own power of two, so residue_keep_bits finishes a result. */
void even_negate(residue *a);
void even_add(residue *sum, const residue *a);
void even_accumulate(residue *sum, const residue *a, const residue *b);
void even_divide(residue *a, const residue *odd);

/* Modulo 3^e3. A factor is a residue in Montgomery's form; the product of two factors is another. */
void odd_negate(residue *a);
void odd_factor(residue *factor, const residue *a);
void odd_inverse_factor(residue *factor, const residue *a);
void odd_multiply(residue *product, const residue *factor, const residue *a);
void odd_add(residue *sum, const residue *a);

#endif
