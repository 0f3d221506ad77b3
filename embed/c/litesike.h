/* The LiteSIKE core's driver: what it needs of a host, and a self-test. Compile every .c file of this folder
 * as C11. The driver uses no heap, and must not be entered twice at once. */
#ifndef LITESIKE_H
#define LITESIKE_H

#include <stddef.h>
#include <stdint.h>

/* The host supplies these four. The first two access one register, uncached and in program order. */
uint32_t litesike_read(uint32_t offset);
void litesike_write(uint32_t offset, uint32_t word);

/* Makes these bytes visible to the core's DMA, cleaning any write-back cache, and gives their address on its
 * bus. They are aligned to 4, and lie among the driver's constants or variables, or on the stack. */
uint32_t litesike_share(const void *data, size_t bytes);

/* The DMA has written bytes that were shared: drops any cached copy. They are aligned to LITESIKE_LINE, and
 * so is their length. */
void litesike_invalidate(void *data, size_t bytes);

#define LITESIKE_LINE 128

/* The causes of an interrupt. registers.md says what each means. */
enum { LITESIKE_IDLE = 1, LITESIKE_TICKET = 2, LITESIKE_LISTED = 4, LITESIKE_FAULT = 8 };

/* In place of polling, the driver's long waits call `sleep`, which should return once `irq` has been high.
 * It may return sooner. NULL, as at the start, has them poll. */
void litesike_sleep_with(void (*sleep)(void));

/* Both return at once. `irq` rises at a fault, or else when all that is queued has ended, with any list; or
 * when the call or the transfer with that ticket has. Later transfers wait for that ticket. */
void litesike_interrupt_when_idle(void);
void litesike_interrupt_after(uint32_t ticket);

/* Lowers `irq`, and gives the causes that hold. It alone may be called from a handler, at any time. */
uint32_t litesike_acknowledge(void);

typedef void litesike_shower(const char *name, const uint8_t *bytes, size_t length);

/* Checks the core's identity, Keccak, a kernel, and the first known answer of the scheme's first set, if the
 * driver has one. Returns NULL, or what failed. `show` is given each result, unless it is NULL.
 * It replaces the engine's kernels, and records that set's walks if the driver has memory for lists. */
const char *litesike_selftest(litesike_shower *show);

/* The scheme's part of that. */
const char *litesike_check_scheme(litesike_shower *show);

#endif
