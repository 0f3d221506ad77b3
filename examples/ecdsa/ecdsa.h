/* ECDSA's verification on P-256, as in FIPS 186-5. Its time depends on nothing secret, since nothing here is.
 */
#ifndef ECDSA_H
#define ECDSA_H

#include <stdint.h>

enum { ECDSA_BYTES = 32 };

/* Gives NULL if the signature is valid, or else why not. Every number has its highest byte first: `key` is x
 * and then y, and `signature` is r and then s. `hash` is the message's SHA-256, or the first bytes of a
 * longer one. */
const char *ecdsa_verify(const uint8_t key[2 * ECDSA_BYTES], const uint8_t hash[ECDSA_BYTES],
                         const uint8_t signature[2 * ECDSA_BYTES]);

#endif
