/* The core as a device of Linux's UIO. */
#define _DEFAULT_SOURCE
#include "litesike_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef LITESIKE_ROOT
#define LITESIKE_ROOT ""
#endif
#define DEVICES LITESIKE_ROOT "/sys/class/uio/"

enum { REGISTER_BYTES = 4096, LONGEST = 512 };

static int device = -1;

static const char *failed(const char *what, const char *name, const char *why) {
    static char message[3 * LONGEST];
    snprintf(message, sizeof message, "%s %s: %s", what, name, why);
    if (device >= 0) {
        close(device);
    }
    device = -1;
    return message;
}

/* The first word of a file in the device's folder, or nothing. */
static const char *attribute(const char *folder, const char *name) {
    static char word[LONGEST];
    char path[2 * LONGEST];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *const file = fopen(path, "re");
    if (file == NULL || fscanf(file, "%511s", word) != 1) {
        word[0] = 0;
    }
    if (file != NULL) {
        fclose(file);
    }
    return word;
}

/* Some kernels put the node's address after its name. */
static int is_named(const char *folder, const char *name) {
    const char *const its = attribute(folder, "name");
    return strcmp(its, name) == 0 ||
           (strcspn(its, "@") == strlen(name) && strncmp(its, name, strlen(name)) == 0);
}

static void *mapped(int number, size_t bytes) {
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, device, number * sysconf(_SC_PAGESIZE));
}

const char *litesike_map(litesike_mapping *mapping, const char *name) {
    char folder[LONGEST] = "", path[2 * LONGEST];
    if (device >= 0) {
        return "the driver has a core already";
    }
    glob_t found = {0};
    glob(DEVICES "uio*", 0, NULL, &found);
    for (size_t i = found.gl_pathc; i-- > 0;) {
        if (is_named(found.gl_pathv[i], name)) {
            snprintf(folder, sizeof folder, "%s", found.gl_pathv[i]);
        }
    }
    globfree(&found);
    if (folder[0] == 0) {
        return failed("no UIO device is named", name, "load uio_pdrv_genirq with of_id=generic-uio");
    }
    const unsigned long long address = strtoull(attribute(folder, "maps/map1/addr"), NULL, 0);
    const unsigned long long bytes = strtoull(attribute(folder, "maps/map1/size"), NULL, 0);
    if (bytes == 0 || address + bytes > 1ULL << 32) {
        return failed("cannot use", name, "its second `reg` must be a buffer in the lowest 4 GB");
    }
    snprintf(path, sizeof path, LITESIKE_ROOT "/dev/%s", folder + strlen(DEVICES));
    if ((device = open(path, O_RDWR | O_SYNC | O_CLOEXEC)) < 0) {
        return failed("cannot open", path, strerror(errno));
    }
    if (flock(device, LOCK_EX | LOCK_NB) != 0) {
        return failed("cannot use", path, "another process has it");
    }
    void *const registers = mapped(0, REGISTER_BYTES);
    void *const buffer = registers == MAP_FAILED ? MAP_FAILED : mapped(1, bytes);
    if (buffer == MAP_FAILED) {
        const char *const message = failed("cannot map", path, strerror(errno));
        if (registers != MAP_FAILED) {
            munmap(registers, REGISTER_BYTES);
        }
        return message;
    }
    const uint32_t enable = 1;
    const int interrupt = write(device, &enable, sizeof enable) > 0 ? device : -1; /* it may have none */
    *mapping = (litesike_mapping){registers, buffer, (uint32_t)address, (uint32_t)bytes, interrupt};
    return NULL;
}

void litesike_unmap(const litesike_mapping *mapping) {
    munmap((void *)mapping->registers, REGISTER_BYTES);
    munmap((void *)mapping->buffer, mapping->buffer_bytes);
    close(device);
    device = -1;
}

/* Orders the buffer's accesses with the registers'. On Arm, C's own fence orders only what the CPUs see. */
static void fence(void) {
#if defined(__arm__) || defined(__aarch64__)
    __asm__ volatile("dsb sy" ::: "memory");
#else
    __sync_synchronize();
#endif
}

uint32_t litesike_load(const volatile uint32_t *address) {
    const uint32_t word = *address;
    fence();
    return word;
}

void litesike_store(volatile uint32_t *address, uint32_t word) {
    fence();
    *address = word;
}

/* The kernel masks the line at each interrupt, until this unmasks it. A signal only makes the driver ask
 * again. */
void litesike_await_interrupt(int interrupt) {
    uint32_t word = 1;
    if (write(interrupt, &word, sizeof word) > 0 && read(interrupt, &word, sizeof word) < 0) {
        return;
    }
}
