/* The LiteSIKE core's driver: what it needs of a host, and a self-test. Compile every .c file of this folder
 * as C11. The driver polls, uses no heap, and must not be entered twice at once. */
#ifndef LITESIKE_H
#define LITESIKE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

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

typedef void litesike_shower(const char *name, const uint8_t *bytes, size_t length);

/* Checks the core's identity, Keccak, a kernel, and the first known answer of the scheme's first set, if the
 * driver has one. Returns NULL, or what failed. `show` is given each result, unless it is NULL.
 * It replaces the engine's kernels, and records that set's walks if the driver has memory for lists. */
const char *litesike_selftest(litesike_shower *show);

/* The scheme's part of that. */
const char *litesike_check_scheme(litesike_shower *show);

#ifdef __cplusplus
}
#endif

#endif
