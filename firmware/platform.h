/* What the console needs of the machine under it: the SoC, or a host when the firmware runs natively. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Prepares the machine and the arithmetic. Called once, first. */
void platform_init(void);

/* Returned by platform_getc, once, at the place in the stream where input was lost. */
#define PLATFORM_OVERRUN (-1)

/* Waits for the next byte of input. */
int platform_getc(void);
void platform_putc(char c);

/* Brackets a timed operation. Starting puts the caches, and the phase of the engine's clock, in a fixed
 * state, so the count repeats exactly. */
void platform_start_timer(void);
uint64_t platform_stop_timer(void);

/* Measures the engine's clock against the system's. Zero where there is no engine. */
uint32_t platform_engine_hz(void);

/* With an engine: value · times / over, to the nearest, for a count of one clock as a count of the other.
 * That must fit 32 bits, and `over` 31. For public values only. */
uint32_t platform_scale(uint32_t value, uint32_t times, uint32_t over);

/* Fills `out` with conditioned entropy. Returns NULL, or why there is none. Uses the sponge. */
const char *platform_entropy(uint8_t *out, size_t length);

/* Zeroes the stack below the caller's frame. */
void platform_wipe_stack(void);

/* Lights or clears the error LED. */
void platform_show_error(bool on);

/* `name = value` lines, each ended by '\n': version and backend, and on the SoC its board, clock_hz and the
 * engine's parameters. */
extern const char *const platform_info;

#endif
