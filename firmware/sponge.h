/* What a scheme needs of Keccak: one sponge of rate 136 bytes. Each back end implements it.
 * Time depends on lengths and alignment alone. */
#ifndef SPONGE_H
#define SPONGE_H

#include <stddef.h>
#include <stdint.h>

#define SPONGE_RATE 136
#define SPONGE_SHAKE_SUFFIX 0x1F
#define SPONGE_CSHAKE_SUFFIX 0x04
#define SPONGE_SHA3_SUFFIX 0x06

/* The first lane of SP 800-185's first block, whose others are zero: the rate (01 88), an empty name (01 00),
 * and 16 bits (01 10) of customisation. */
#define SPONGE_CSHAKE_START(domain) ((uint64_t)(domain) << 48 | 0x100100018801U)

/* Opens a function that starts and finishes a sponge. A back end may keep the state in that frame. */
#define SPONGE_IN_THIS_FRAME (void)0

/* Starts SHAKE256. */
void sponge_shake256(void);

/* Starts SHA3-256, whose digest is the first 32 bytes. */
void sponge_sha3_256(void);

/* Starts cSHAKE256 with an empty function name, customised with `domain` as two little-endian bytes. */
void sponge_cshake256(uint16_t domain);

/* Any number of calls, of any length and alignment. */
void sponge_absorb(const uint8_t *in, size_t length);

/* Pads, squeezes `length` bytes, and wipes the state. */
void sponge_finish(uint8_t *out, size_t length);

/* In its place, for output whose length is not known: pads, and then gives four bytes at a time, the first
 * lowest. sponge_shake256 wipes what is left. */
void sponge_pad(void);
uint32_t sponge_squeeze(void);

#endif
