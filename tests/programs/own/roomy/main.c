/* Fills the whole workspace, so that each of a call's arguments is in turn a slot of every part of it. */
#include "program.h"
#include "roomy.h"

enum { COUNT = FIELD_WORKSPACE_SIZE };

typedef struct {
    fp x[COUNT];
} workspace;

static void mix_all(fp *x) {
    for (unsigned i = 0; i < COUNT; i++) {
        kernel_mix(ON(0), &x[i], &x[(7 * i + 1) % COUNT], &x[(11 * i + 2) % COUNT], &x[(13 * i + 3) % COUNT]);
    }
}

int main(void) {
    static uint32_t recorded[4 * COUNT];
    fp *const x = FIELD_WORKSPACE(workspace)->x;
    uint32_t words[FIELD_WORDS] = {0};
    engine_list list;
    field_open();
    for (words[0] = 0; words[0] < COUNT; words[0]++) {
        field_write(0, &x[words[0]], words);
    }
    mix_all(x);
    engine_record(recorded, 4 * COUNT);
    mix_all(x);
    engine_end_record(&list);
    engine_replay(&list);
    kernel_mix(EACH(0, COUNT - 1, fp), x + 1, x, x, x);
    field_read(0, words, &x[COUNT - 1]);
    print_count("count", COUNT);
    print_bytes("last", (const uint8_t *)words, 16);

    /* The top 40 bits of an integer, by calls that start there. */
    for (unsigned i = 0; i < FIELD_WORDS; i++) {
        words[i] = i * 0x9E3779B9U;
    }
    engine_after(0, engine_load(&x[COUNT - 1], words, 1, 0));
    field_write(0, x, (const uint32_t[FIELD_WORDS]){0});
    kernel_take_bit((engine_run){.more = 39, .index = 32 * FIELD_WORDS - 72}, x, x, (integer *)&x[COUNT - 1]);
    field_read(0, words, x);
    print_count("words", FIELD_WORDS);
    print_bytes("bits", (const uint8_t *)words, 16);
    print("ok\n");
}
