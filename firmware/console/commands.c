#include "commands.h"

#include <string.h>

#include "platform.h"
#include "print.h"
#include "random/drbg.h"
#include "random/randombytes.h"
#include "scheme.h"

static bool is(const char *word, const char *expected) {
    return strcmp(word, expected) == 0;
}

static bool help(void);

static bool seed(const request *asked) {
    if (!hex_check(&asked->value, "seed", DRBG_SEED_BYTES))
        return false;
    randombytes_init(asked->value.bytes, NULL, 256);
    return true;
}

static bool seed_random(const request *asked) {
    if (!is(asked->word, "random"))
        return command_usage(asked);
    random_forget_seed();
    return true;
}

static bool echo(const request *asked) {
    if (!is(asked->word, "on") && !is(asked->word, "off"))
        return command_usage(asked);
    line_echo = is(asked->word, "on");
    return true;
}

static bool ping(const request *asked) {
    print("ping = %s\n", asked->word);
    return true;
}

static bool wipe(void) {
    console_scheme_wipe();
    random_forget_seed();
    return true;
}

__attribute__((weak)) uint32_t platform_engine_hz(void) {
    return 0;
}

static bool info(void) {
    const uint32_t engine_hz = platform_engine_hz();
    print("%s", platform_info);
    if (engine_hz)
        print_count("engine_hz", engine_hz);
    print("%s", firmware_info);
    console_scheme_describe();
    print("random = %s\nline_limit = %u\n", random_is_seeded() ? "seeded" : "entropy", line_limit);
    return true;
}

static const command commands[] = {
    {"seed", "= HEX", .obey = seed, "start NIST's generator from 48 bytes"},
    {"seed", "random", .obey = seed_random, "return to the entropy source"},
    {"wipe", "", .run = wipe, "forget the keys and the seed"},
    {"info", "", .run = info, "describe this build"},
    {"echo", "on|off", .obey = echo, "echo and the prompt"},
    {"help", "", .run = help, NULL},
    {"ping", "WORD", .obey = ping, NULL},
};

/* The scheme's lines come first, then these, and then the extension's. */
static const command *first(void) {
    return console_scheme_commands()->name ? console_scheme_commands() : commands;
}

static const command *after(const command *c) {
    if (c + 1 == commands + sizeof commands / sizeof *commands)
        return extension_commands();
    for (const command *its = console_scheme_commands(); its->name; its++) {
        if (its == c && !c[1].name)
            return commands;
    }
    return c + 1;
}

static line_form form_of(const command *c) {
    return c->operand[0] == '\0' ? NOTHING : c->operand[0] == '=' ? ASSIGNMENT : ONE_WORD;
}

static bool help(void) {
    enum { SUMMARY_COLUMN = 15 };
    for (const command *c = first(); c->name; c = after(c)) {
        if (!c->summary)
            continue;
        print("# %s %s", c->name, c->operand);
        size_t column = strlen(c->name) + strlen(c->operand);
        do
            print(" ");
        while (++column < SUMMARY_COLUMN);
        print("%s\n", c->summary);
    }
    return true;
}

bool command_usage(const request *asked) {
    bool known = false;
    for (const command *c = first(); c->name; c = after(c)) {
        if (is(asked->name, c->name)) {
            print(known ? " or" : "error: expected");
            print(" '%s%s%s'", c->name, *c->operand ? " " : "", c->operand);
            known = true;
        }
    }
    return known ? false : fail("unknown command '%s'; try help", asked->name);
}

bool command_ignore(const request *asked) {
    (void)asked;
    return true;
}

static action *deferred;

void command_defer(action *rest) {
    extension_yield();
    deferred = rest;
}

bool command_finish(void) {
    action *const rest = deferred;
    deferred = NULL;
    return !rest || rest();
}

bool command_dispatch(const request *asked) {
    bool ours = true;
    for (const command *c = first(); c->name; c = after(c)) {
        ours &= c != extension_commands();
        if (is(asked->name, c->name) && asked->form == form_of(c)) {
            if (asked->form != NOTHING)
                return c->obey(asked);
            if (ours && c->run != info && c->run != help)
                extension_yield();
            deferred = c->run;
            return true;
        }
    }
    return command_usage(asked);
}
