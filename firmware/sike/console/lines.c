/* SIKE's part of the console. */
#include <string.h>

#include "console/print.h"
#include "console/scheme.h"
#include "operations.h"
#include "profile.h"
#include "selftest.h"
#include "values.h"

/* VALUE_COUNT if it is none of them. */
static value_kind kind_named(const char *name) {
    value_kind kind = PK;
    while (kind < VALUE_COUNT && strcmp(name, value_names[kind]) != 0)
        kind++;
    return kind;
}

static bool use(const request *asked) {
    return values_use(asked->word);
}

static bool assign(const request *asked) {
    return value_assign(kind_named(asked->name), &asked->value);
}

static bool show(const request *asked) {
    value_kind kind = kind_named(asked->word);
    return kind < VALUE_COUNT ? value_show(kind) : command_usage(asked);
}

static bool trigger(const request *asked) {
    if (sike_set_trigger(strcmp(asked->word, "off") == 0 ? NULL : asked->word))
        return true;
    if (!sike_trigger_name(0))
        return fail("only the engine has a trigger");
    fail("no trigger '%s'; choose from off", asked->word);
    for (size_t i = 0; sike_trigger_name(i); i++)
        print(" %s", sike_trigger_name(i));
    return false;
}

static const command commands[] = {
    {"use", "SET", .obey = use, "select a set, and clear the keys"},
    {"keygen", "", .run = run_keygen, "make sk and pk"},
    {"encaps", "", .run = run_encaps, "make ct and ss from pk"},
    {"decaps", "", .run = run_decaps, "recover ss from sk and ct"},
    {"validate", "", .run = run_validate, "is ct well formed?"},
    {"pk", "= HEX", .obey = assign, "set pk"},
    {"sk", "= HEX", .obey = assign, "set sk and pk"},
    {"ct", "= HEX", .obey = assign, "set ct"},
    {"show", "pk|sk|ct", .obey = show, "print it"},
    {"bench", "", .run = run_bench, "count the cycles of this set"},
    {"profile", "", .run = run_profile, "read the counters around a bench"},
    {"selftest", "", .run = run_selftest, "check known answers"},
    {"trigger", "NAME", .obey = trigger, "raise the pin in a phase or kernel"},
    {"count", "= N", .obey = command_ignore, NULL},
    {"ss", "= HEX", .obey = command_ignore, NULL},
    {0},
};

const command *console_scheme_commands(void) {
    return commands;
}

void console_scheme_load(void) {
    sike_init();
}

void console_scheme_wipe(void) {
    values_wipe();
}

void console_scheme_greet(void) {
    print("Using %s. ", current_set->name);
}

void console_scheme_describe(void) {
    print("set = %s\n", current_set->name);
#ifdef SIKE_PROTECT
    print("protect = yes\n");
#endif
}
