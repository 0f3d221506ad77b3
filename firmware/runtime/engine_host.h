/* All that engine.c knows of the machine under it, for our own SoC: the registers, under LiteX's names, and
 * the DMA's view of memory. Whatever the DMA is to read or write must go through these functions. */
#ifndef ENGINE_HOST_H
#define ENGINE_HOST_H

#include "cpu.h"
#include "platform.h"

#include <generated/csr.h>
#include <stddef.h>

/* Where the DMA finds those words, as they are now. */
static inline uint32_t engine_dma_source(const void *words, size_t count) {
    (void)count;
    __asm__ volatile("" ::: "memory");
    return (uintptr_t)words;
}

/* Where the DMA is to write them. They are there once engine_dma_arrived has returned. */
static inline uint32_t engine_dma_target(const void *words, size_t count) {
    return engine_dma_source(words, count);
}

static inline void engine_dma_arrived(void *words, size_t count) {
    (void)words, (void)count;
    cpu_flush_data_cache();
}

/* For masks: random bytes, or zeros if there is no source that works. */
static inline void engine_host_entropy(uint8_t *out, size_t length) {
    (void)platform_entropy(out, length);
}

/* Where a host with an interrupt would sleep. This one polls. */
#define engine_pause(cause) (void)0

/* Says what the CPU is about to wait for. The engine ignores it; the simulator judges races by it. */
static inline void engine_announce(uint32_t awaited) {
    csr_write_simple(awaited, CSR_ENGINE_STATUS_ADDR);
}

#endif
