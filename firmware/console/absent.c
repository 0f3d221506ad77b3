/* Stands in for whatever part of scheme.h the firmware lacks. */
#include "scheme.h"

static const command none;

__attribute__((weak)) const command *console_scheme_commands(void) {
    return &none;
}

__attribute__((weak)) const command *extension_commands(void) {
    return &none;
}

__attribute__((weak)) void console_scheme_load(void) {}
__attribute__((weak)) void console_scheme_wipe(void) {}
__attribute__((weak)) void console_scheme_greet(void) {}
__attribute__((weak)) void console_scheme_describe(void) {}
__attribute__((weak)) void extension_yield(void) {}
