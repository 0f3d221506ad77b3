/* Which of a curve's coefficients names it. A header of kernels comes before this one. */
#ifndef GREATEST_H
#define GREATEST_H

/* An element of Fp2, as engine_store gives its Integer2. */
typedef struct {
    uint32_t parts[2][FIELD_WORDS];
} encoding;

/* Moves the greatest to the front, and gives where it was. Imaginary parts are compared first. The time
 * depends on `count` alone. */
static inline unsigned keep_greatest(encoding *among, unsigned count) {
    uint32_t *const best = (uint32_t *)among;
    unsigned place = 0;
    for (unsigned i = 1; i < count; i++) {
        const uint32_t *const other = (const uint32_t *)&among[i];
        uint32_t is_less = 0;
        for (unsigned at = 0; at < 2 * FIELD_WORDS; at++) {
            is_less = (best[at] < other[at]) | (best[at] - other[at] < is_less);
        }
        for (unsigned at = 0; at < 2 * FIELD_WORDS; at++) {
            best[at] ^= (best[at] ^ other[at]) & -is_less;
        }
        place ^= (place ^ i) & -is_less;
    }
    return place;
}

/* For public values, and several times as quick. */
static inline int compare_parts(const uint32_t *a, const uint32_t *b) {
    unsigned at = FIELD_WORDS - 1;
    while (at > 0 && a[at] == b[at]) {
        at--;
    }
    return (a[at] > b[at]) - (a[at] < b[at]);
}

static inline unsigned find_greatest(const encoding *among, unsigned count) {
    unsigned place = 0;
    for (unsigned i = 1; i < count; i++) {
        const int order = compare_parts(among[i].parts[1], among[place].parts[1]);
        place =
            (order != 0 ? order : compare_parts(among[i].parts[0], among[place].parts[0])) > 0 ? i : place;
    }
    return place;
}

#endif
