/* The four functions of litesike.h. The DMA never sees the process's own memory, only copies in the buffer.
 */
#include "engine.h"
#include "engine_host.h"
#include "litesike_linux.h"

static litesike_mapping core;
static size_t used, latest; /* words of the buffer, and where the last copy starts */

static void sleep_for_interrupt(void) {
    litesike_await_interrupt(core.interrupt);
}

/* Once nothing that is queued can still need it. */
static void empty_buffer(void) {
    while (engine_status_busy_extract(engine_status_read())) {
        engine_pause(ENGINE_IS_IDLE);
    }
    for (; used > 0; used--) {
        core.buffer[used - 1] = 0;
    }
}

const char *litesike_attach(const litesike_mapping *mapping) {
    if (core.registers != NULL) {
        return "the driver has a core already";
    }
    if (mapping->buffer_bytes < LITESIKE_BUFFER_BYTES || mapping->buffer_address % 4 != 0) {
        return "the DMA buffer must be aligned, and have at least 256 KB";
    }
    if (litesike_load(mapping->registers + CSR_ENGINE_IDENTITY_ADDR / 4) != LITESIKE_IDENTITY) {
        return "those are not the registers of the core that this driver was written for";
    }
    core = *mapping;
    litesike_sleep_with(core.interrupt >= 0 ? sleep_for_interrupt : NULL);
    (void)litesike_acknowledge();
    used = core.buffer_bytes / 4; /* a process may have died with its secrets there */
    (void)engine_close();
    return NULL;
}

void litesike_detach(void) {
    if (core.registers != NULL) {
        (void)engine_close();
        (void)litesike_acknowledge();
        core.registers = NULL;
    }
}

uint32_t litesike_read(uint32_t offset) {
    return litesike_load(core.registers + offset / 4);
}

void litesike_write(uint32_t offset, uint32_t word) {
    litesike_store(core.registers + offset / 4, word);
    if (offset == CSR_ENGINE_WIPE_ADDR) {
        empty_buffer();
    }
}

/* By single words, since memcpy may use instructions that uncached memory refuses. */
uint32_t litesike_share(const void *data, size_t bytes) {
    if (bytes > core.buffer_bytes - 4 * used) {
        empty_buffer();
    }
    latest = used;
    for (size_t i = 0; i < bytes / 4; i++) {
        core.buffer[used++] = ((const uint32_t *)data)[i];
    }
    return core.buffer_address + 4 * (uint32_t)latest;
}

/* The driver waits for each store before it shares anything else. */
void litesike_invalidate(void *data, size_t bytes) {
    for (size_t i = 0; i < bytes / 4; i++) {
        ((uint32_t *)data)[i] = core.buffer[latest + i];
    }
}
