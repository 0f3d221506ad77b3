/* What engine.c needs of its machine, from the four functions that the host supplies. */
#ifndef ENGINE_HOST_H
#define ENGINE_HOST_H

#include "litesike_registers.h"

static inline void csr_write_simple(uint32_t word, uint32_t offset) {
    litesike_write(offset, word);
}

/* Where the DMA finds those words, as they are now. */
static inline uint32_t engine_dma_source(const void *words, size_t count) {
    return words != NULL ? litesike_share(words, 4 * count) : 0;
}

/* Where the DMA is to write them. They are there once engine_dma_arrived has returned. */
uint32_t engine_dma_target(const void *words, size_t count);
void engine_dma_arrived(void *words, size_t count);

/* The core has no entropy source. A host that has one calls sike_add_entropy. */
static inline void engine_host_entropy(uint8_t *out, size_t length) {
    (void)out, (void)length;
}

enum {
    ENGINE_IS_IDLE = LITESIKE_IDLE,
    ENGINE_HAS_TRANSFERRED = LITESIKE_TICKET,
    ENGINE_HAS_LISTED = LITESIKE_LISTED
};

/* Sleeps until `cause` holds, if the host has said how. It may return sooner. */
void engine_pause(uint32_t cause);

/* Only LiteSIKE's own simulator listens. */
static inline void engine_announce(uint32_t awaited) {
    (void)awaited;
}

#endif
