#include "program.h"

#include "console/console.h"
#include "console/scheme.h"

static const command *added;

const command *extension_commands(void) {
    return added;
}

void extension_yield(void) {
    console_scheme_load();
}

void program_serve(const command *commands) {
    platform_init();
    added = commands;
    line_echo = false;
    console_greet();
    for (;;)
        console_serve_line();
}
