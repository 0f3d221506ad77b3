#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for syscall */
#include "system.h"

void system_write(const void *bytes, size_t length) {
    for (const char *next = bytes, *end = next + length; next < end;) {
        const long written = write(STDOUT_FILENO, next, (size_t)(end - next));
        if (written <= 0)
            _exit(1);
        next += written;
    }
}

/* Gives a 64-bit count to each read. */
static int descriptor = -1;

static uint64_t read_descriptor(void) {
    uint64_t count = 0;
    if (read(descriptor, &count, sizeof count) != sizeof count)
        _exit(1);
    return count;
}

#ifdef UNDER_QEMU

const char *counter_open(void) {
    char nothing;
    if (read(PLUGIN_DESCRIPTOR, &nothing, 0) < 0)
        return "unit = instructions\ncounter = zeros, as this QEMU has no plugins to count with\n";
    descriptor = PLUGIN_DESCRIPTOR;
    return "unit = instructions\ncounter = instructions executed under QEMU\n";
}

static uint64_t now(void) {
    return descriptor < 0 ? 0 : read_descriptor();
}

#else

#include <time.h>
#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/syscall.h>
#endif

const char *counter_open(void) {
#ifdef __linux__
    struct perf_event_attr event = {.type = PERF_TYPE_HARDWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_HW_CPU_CYCLES,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    /* A virtual machine may offer a counter that stands still. */
    const uint64_t first = descriptor < 0 ? 0 : read_descriptor();
    if (descriptor >= 0 && read_descriptor() > first)
        return "unit = cycles\ncounter = cycles of the CPU's own counter\n";
    descriptor = -1;
#endif
#ifdef __x86_64__
    return "unit = cycles\ncounter = ticks of the time-stamp counter, as the cycle counter is not "
           "available\n";
#else
    return "unit = cycles\ncounter = nanoseconds, as the cycle counter is not available\n";
#endif
}

static uint64_t now(void) {
    if (descriptor >= 0)
        return read_descriptor();
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
#endif
}

#endif

static uint64_t started;

void counter_start(void) {
    started = now();
}

uint64_t counter_stop(void) {
    return now() - started;
}
