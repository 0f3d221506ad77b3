/* sponge.h with its state on the caller's stack, so that calls from threads and interrupts never meet. */
#ifndef SPONGE_STATE_H
#define SPONGE_STATE_H

#include "sponge.h"

typedef struct {
    uint64_t lanes[25];
    unsigned used; /* bytes of the rate */
    uint8_t suffix;
} sponge_state;

void sponge_shake256_in(sponge_state *sponge);
void sponge_cshake256_in(sponge_state *sponge, uint16_t domain);
void sponge_absorb_in(sponge_state *sponge, const uint8_t *in, size_t length);
void sponge_pad_in(sponge_state *sponge);
uint8_t sponge_byte_in(sponge_state *sponge);
void sponge_finish_in(sponge_state *sponge, uint8_t *out, size_t length);

#undef SPONGE_IN_THIS_FRAME
#define SPONGE_IN_THIS_FRAME sponge_state frames_sponge
#define sponge_shake256() sponge_shake256_in(&frames_sponge)
#define sponge_cshake256(domain) sponge_cshake256_in(&frames_sponge, domain)
#define sponge_absorb(in, length) sponge_absorb_in(&frames_sponge, in, length)
#define sponge_finish(out, length) sponge_finish_in(&frames_sponge, out, length)

#endif
