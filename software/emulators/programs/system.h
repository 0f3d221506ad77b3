/* What a program needs of the operating system, natively or under QEMU. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

int getentropy(void *out,
               size_t length); /* NOLINT(readability-redundant-declaration): not in every unistd.h */

/* Ends the program if the output has gone. */
void system_write(const void *bytes, size_t length);

/* Chooses the best counter that there is, and returns the lines `unit = ` and `counter = ` for it. */
enum { COUNTER_INFO_BYTES = 128 };
const char *counter_open(void);

/* The file descriptor from which a program under QEMU reads the plugin's count of instructions. */
enum { PLUGIN_DESCRIPTOR = 200 };

/* Each pair brackets what is measured. Under QEMU, that is also one period of the plugin's report. */
void counter_start(void);
uint64_t counter_stop(void);

#endif
