/* What is generated for each parameter set. Integers are arrays of the field's `words` words, lowest first.
 */
#ifndef SIKE_CONSTANTS_H
#define SIKE_CONSTANTS_H

#include "engine.h"
#include "sike.h"

/* One party's half: the torsion of order 2^e2 or of order 3^e3. */
typedef struct {
    const uint32_t *basis;   /* xP, xQ and x(P - Q): six integers */
    const uint8_t *strategy; /* how often to multiply, for each push onto the point stack */
    uint16_t exponent;
    uint16_t scalar_bits;
    uint8_t prime;
} sike_side;

/* Doublings of the 2-side's public Q, done ahead for as many of the ladder's first bits as memory allows. */
typedef struct {
    const uint32_t *ratios;        /* one element of Fp2 a bit, for engine_load_elements */
    const uint32_t *last_multiple; /* the x of [2^bits]Q: two integers */
    uint16_t bits;
} sike_table;

struct sike_constants {
    const engine_field *field;
    sike_side two, three;
    /* The 2-side for decapsulation, which walks it alone. With fewer scalar_bits than `two`, it has the basis
     * of the first multiple that its strategy takes. */
    sike_side again;
    sike_table table;
    const uint32_t *start_curve; /* A + 2 and 4 */
    uint16_t p_bits;
    uint8_t fp_bytes;
    bool quick_start; /* A is 6, as the kernels that end in _on_start need */
    bool customised;  /* hashes with cSHAKE256, as round 1 did */
};

#endif
