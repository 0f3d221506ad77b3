/* platform.h on stdin and stdout. INFO has the first lines of `info`, and input is lost just before the byte
 * that OVERRUN_AT numbers. */
#include "platform.h"

#include <stdio.h>
#include <stdlib.h>

#include "oracle.h"

static char info[1024];
const char *const platform_info = info;

static long until_overrun = -1;

void platform_init(void) {
    const char *lines = getenv("INFO"), *at = getenv("OVERRUN_AT");
    snprintf(info, sizeof info, "%s", lines ? lines : "");
    if (at)
        until_overrun = strtol(at, NULL, 10);
}

int platform_getc(void) {
    if (until_overrun-- == 0)
        return PLATFORM_OVERRUN;
    fflush(stdout);
    int c = getchar();
    if (c == EOF)
        exit(0);
    return c;
}

void platform_putc(char c) {
    putchar(c);
}

void platform_start_timer(void) {}

uint64_t platform_stop_timer(void) {
    uint64_t cycles = 0;
    oracle_begin("cycles", "");
    oracle_call();
    oracle_receive(&cycles, sizeof cycles);
    return cycles;
}

const char *platform_entropy(uint8_t *out, size_t length) {
    oracle_begin("entropy", "");
    oracle_send(&length, sizeof length);
    const char *fault = oracle_call();
    if (!fault)
        oracle_receive(out, length);
    return fault;
}

void platform_wipe_stack(void) {}

void platform_show_error(bool on) {
    (void)on;
}
