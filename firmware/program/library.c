/* What the C library needs of the SoC, and the start and end of a user's program. */
#include <generated/csr.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot.h"
#include "program.h"
#ifdef CSR_ENGINE_BASE
#include "engine.h"
#endif

int main(void);
void run_program(void);                 /* called from start.S */
_Noreturn void program_end(int status); /* by which a debugger or a profile knows the end */

extern char tls_image[], tls_image_bytes[], tls_block[]; /* from link.ld */

static int put(char c, FILE *file) {
    (void)file;
    if (c == '\n')
        platform_putc('\r');
    platform_putc(c);
    return (unsigned char)c;
}

static int get(FILE *file) {
    (void)file;
    static bool after_cr;
    int c = platform_getc();
    if (after_cr && c == '\n')
        c = platform_getc();
    after_cr = c == '\r';
    return c == PLATFORM_OVERRUN ? _FDEV_ERR : after_cr ? '\n' : c;
}

static FILE uart = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);
FILE *const stdin = &uart;
FILE *const stdout = &uart;
FILE *const stderr = &uart;

void _exit(int status) {
#ifdef CSR_ENGINE_BASE
    if (engine_status_faults_extract(engine_status_read()) != 0) { /* which the program has not asked about */
        print("error: %s\n", engine_close());
        status = status ? status : EXIT_FAILURE;
    }
#endif
    program_end(status);
}

/* Goes on reading, so that new firmware can still be loaded. */
__attribute__((noinline)) void program_end(int status) {
    if (status) {
        platform_show_error(true);
        print("error: the program ended with status %u\n", (uint8_t)status);
    }
    for (;;)
        platform_getc();
}

void abort(void) {
    _exit(EXIT_FAILURE);
}

void run_program(void) {
    boot_state = BOOT_LISTEN;
    memcpy(tls_block, tls_image, (size_t)tls_image_bytes);
    __asm__ volatile("mv tp, %0" ::"r"(tls_block) : "memory");
    exit(main());
}
