/* Between the little-endian bytes of keys and the words that slots hold. The bytes may lie at any address,
 * and none beside them is touched. Time depends on lengths and alignment alone. */
#ifndef SIKE_WORDS_H
#define SIKE_WORDS_H

#include <stdint.h>

#include "sike_sizes.h" /* generated. In software, it gives the functions their set's prefix */

/* Fills `count` words with `size` bytes, and then with zeros. */
void words_from_bytes(uint32_t *to, unsigned count, const uint8_t *from, unsigned size);

void bytes_from_words(uint8_t *to, unsigned size, const uint32_t *from);

#endif
