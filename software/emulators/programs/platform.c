/* firmware/platform.h on stdin and stdout. */
#include "platform.h"

#include <string.h>

#include "build.h" /* generated: BUILD_INFO, BUFFER_BYTES, STACK_WORDS */
#include "console/print.h"
#include "system.h"

static char info[sizeof BUILD_INFO + COUNTER_INFO_BYTES] = BUILD_INFO;
const char *const platform_info = info;

/* Either may hold a secret, so a byte is erased once it has been passed on. */
static struct {
    char bytes[BUFFER_BYTES];
    size_t next, end;
} input, output;

static void flush(void) {
    system_write(output.bytes, output.end);
    memset(output.bytes, 0, output.end);
    output.end = 0;
}

#if BUFFER_BYTES == 1 && (defined(__unix__) || defined(__APPLE__))
#include <stdio.h>

/* A user's program may use stdio beside this file, so neither holds anything back. */
__attribute__((constructor)) static void share_with_stdio(void) {
    (void)setvbuf(stdin, NULL, _IONBF, 0);
    (void)setvbuf(stdout, NULL, _IONBF, 0);
}
#endif

void platform_init(void) {
    const char *counter = counter_open();
    memcpy(info + strlen(info), counter, strlen(counter) + 1);
    print("# No engine here, and `cycles` gives %s", strrchr(counter, '=') + 2);
    platform_wipe_stack();
}

/* The program ends with its input. */
int platform_getc(void) {
    if (input.next == input.end) {
        flush();
        const long got = read(STDIN_FILENO, input.bytes, sizeof input.bytes);
        if (got <= 0)
            _exit(got < 0);
        input.next = 0;
        input.end = (size_t)got;
    }
    const unsigned char c = (unsigned char)input.bytes[input.next];
    input.bytes[input.next++] = 0;
    return c;
}

void platform_putc(char c) {
    output.bytes[output.end++] = c;
    if (c == '\n' || output.end == sizeof output.bytes)
        flush();
}

void platform_start_timer(void) {
    counter_start();
}

uint64_t platform_stop_timer(void) {
    return counter_stop();
}

const char *platform_entropy(uint8_t *out, size_t length) {
    return getentropy(out, length) == 0 ? NULL : "the operating system gave no entropy";
}

__attribute__((noinline)) void platform_wipe_stack(void) {
    volatile uintptr_t below[STACK_WORDS];
    for (size_t i = 0; i < STACK_WORDS; i++)
        below[i] = 0;
    (void)below;
}

void platform_show_error(bool on) {
    (void)on;
}
