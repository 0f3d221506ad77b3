/* Two fields and a modulus at run time, by turns. */
#include <string.h>

#include "fields.h"
#include "modular.h"
#include "program.h"

enum { MOST = (MODULAR_MOST_BITS + 31) / 32 + 1 };

typedef struct {
    integer x;
    bit odd;
    fp y;
    residue a, b, result;
} workspace;

static bool closed(void) {
    const char *const fault = engine_close();
    return fault == NULL || fail("%s", fault);
}

static void show(const char *name, const residue *from, size_t count) {
    uint32_t words[MOST] = {0};
    modular_read(words, from);
    print_bytes(name, (const uint8_t *)words, 4 * count);
}

/* The modulus, a, b, and an exponent of twice their length. */
static bool operate(const request *asked) {
    workspace *s = FIELD_WORKSPACE(workspace);
    const size_t count = asked->value.digits / 8 / 5;
    const uint32_t *words = asked->value.words;
    uint32_t result[MOST];
    platform_start_timer();
    modular_set(words, count);
    modular_write(&s->a, words + count);
    modular_write(&s->b, words + 2 * count);
    modular_power(&s->result, &s->a, words + 3 * count, 64 * count - 3);
    modular_read(result, &s->result);
    platform_stop_timer();
    show("power", &s->result, count);
    modular_multiply(&s->result, &s->a, &s->b);
    show("product", &s->result, count);
    modular_subtract(&s->result, &s->a, &s->b);
    show("difference", &s->result, count);
    for (unsigned i = 0; i < 100; i++) { /* which would overflow a slot, if sums were left unreduced */
        modular_add(&s->a, &s->a, &s->a);
    }
    modular_add(&s->a, &s->a, &s->b);
    show("sum", &s->a, count);
    return closed();
}

static bool by_turns(const request *asked) {
    workspace *s = FIELD_WORKSPACE(workspace);
    uint32_t words[FIELD_WORDS] = {asked->value.words[0], asked->value.words[1]};
    field_open();
    engine_after(0, engine_load(&s->x, words, 1, 0));
    kernel_triple(ON(0), &s->x, &s->odd, &s->x);
    modular_set((const uint32_t[]){15}, 1);
    modular_write(&s->a, words);
    show("rest", &s->a, 1);
    field_switch(FIELD_LONG);
    kernel_fifth(ON(3), &s->y, &s->x);
    field_read(3, words, &s->y);
    print_bytes("fifth", (const uint8_t *)words, 32);
    print_count("odd", field_read_bit(&s->odd, 0));
    field_switch(FIELD_SHORT);
    print_count("canonical", field_write_bytes(0, &s->y, (const uint8_t *)words, 8));
    return closed();
}

static bool blunder(const request *asked) {
    workspace *s = FIELD_WORKSPACE(workspace);
    uint32_t words[FIELD_WORDS] = {[7] = 1};
    const char *const which = asked->word;
    if (strcmp(which, "load") == 0) {
        engine_load(&s->x, words, 1, 0);
        return closed();
    }
    if (strcmp(which, "call") != 0) {
        field_open();
    }
    if (strcmp(which, "number") == 0) {
        field_switch(2);
    } else if (strcmp(which, "unset") == 0) {
        modular_add(&s->a, &s->a, &s->a);
    } else {
        kernel_fifth(ON(0), &s->y, &s->x);
    }
    return closed();
}

int main(void) {
    static const command commands[] = {{"operate", "= HEX", .obey = operate, ""},
                                       {"turns", "= HEX", .obey = by_turns, ""},
                                       {"blunder", "NAME", .obey = blunder, ""},
                                       {0}};
    program_serve(commands);
}
