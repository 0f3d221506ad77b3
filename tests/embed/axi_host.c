/* Hands the driver's four functions on to axi_host.py. */
#include "engine_host.h"
#include "litesike_kernel.h"

static uint32_t (*reader)(uint32_t);
static void (*writer)(uint32_t, uint32_t);
static uint32_t (*sharer)(const void *, size_t);
static void (*invalidator)(void *, size_t);

void attach(uint32_t (*read)(uint32_t), void (*write)(uint32_t, uint32_t),
            uint32_t (*share)(const void *, size_t), void (*invalidate)(void *, size_t)) {
    reader = read, writer = write, sharer = share, invalidator = invalidate;
}

uint32_t litesike_read(uint32_t offset) {
    return reader(offset);
}

void litesike_write(uint32_t offset, uint32_t word) {
    writer(offset, word);
}

uint32_t litesike_share(const void *data, size_t bytes) {
    return sharer(data, bytes);
}

void litesike_invalidate(void *data, size_t bytes) {
    invalidator(data, bytes);
}

void open_field(void) {
    field_open();
}

/* Stores the constants, and does not wait. */
void start_store(void) {
    engine_address_write(engine_dma_target(NULL, FIELD_CONSTANTS * FIELD_WORDS));
    engine_transfer_write(ENGINE_STORE << ENGINE_TRANSFER_KIND | FIELD_WORDS << ENGINE_TRANSFER_WORDS |
                          (FIELD_CONSTANTS - 1) << ENGINE_TRANSFER_MORE);
}

/* Gives the ticket of the first of two. */
engine_ticket start_long_call(void) {
    fp *const x = FIELD_WORKSPACE(fp);
    const engine_ticket first = kernel__selftest(TIMES(0, 3), x, x, x);
    kernel__selftest(TIMES(0, 4), x, x, x);
    return first;
}
