/* The driver in a Linux process. It supplies the four functions of litesike.h, over one DMA buffer.
 *
 *     litesike_mapping mapping;
 *     const char *fault = litesike_map(&mapping, "litesike_core");
 *     fault = fault ? fault : litesike_attach(&mapping);
 *     fault = fault ? fault : litesike_selftest(NULL);
 */
#ifndef LITESIKE_LINUX_H
#define LITESIKE_LINUX_H

#include "litesike.h"

#define LITESIKE_BUFFER_BYTES 0x40000

typedef struct {
    volatile uint32_t *registers;
    volatile uint32_t *buffer; /* uncached, or coherent with the DMA */
    uint32_t buffer_address;   /* on the DMA's bus */
    uint32_t buffer_bytes;     /* at least LITESIKE_BUFFER_BYTES */
    int interrupt;             /* a UIO device's descriptor, or -1 to poll */
} litesike_mapping;

/* Gives NULL or a fault, as litesike_map does. Whatever the DMA moves then goes by way of the buffer, which
 * is erased whenever the engine is wiped. */
const char *litesike_attach(const litesike_mapping *mapping);

/* Wipes the engine and the buffer, and lets go of both. */
void litesike_detach(void);

/* All that knows of the machine, in litesike_mapping.c. `name` is a UIO device's, as in litesike_core.dtsi:
 * its map 0 is the registers, and its map 1 the buffer. One process has the device at a time. */
const char *litesike_map(litesike_mapping *mapping, const char *name);
void litesike_unmap(const litesike_mapping *mapping);
uint32_t litesike_load(const volatile uint32_t *address);
void litesike_store(volatile uint32_t *address, uint32_t word);
void litesike_await_interrupt(int interrupt);

#endif
