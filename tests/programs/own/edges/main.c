/* Calls and transfers that one command of the engine cannot hold. Each line gives a case and a count. */
#include <stdlib.h>

#include "edges.h"
#include "program.h"

enum { MANY = 130 };

typedef struct {
    fp first, rest[31];
} wide;

typedef struct {
    fp x;
    wide wides[3];
    integer integers[MANY];
} workspace;

static workspace *const s = FIELD_WORKSPACE(workspace);

static uint32_t value_of(const fp *element) {
    uint32_t words[FIELD_WORDS];
    field_read(0, words, element);
    return words[0];
}

/* How many slots come back as they were sent, and how many of the others have changed. */
static uint32_t moved(unsigned count) {
    static uint32_t sent[MANY][FIELD_WORDS], received[MANY][FIELD_WORDS];
    for (unsigned i = 0; i < MANY; i++)
        sent[i][0] = i + 1, received[i][0] = UINT32_MAX;
    engine_store(received[0], s->integers, MANY, engine_load(s->integers, sent[0], count, 0));
    uint32_t found = 0;
    for (unsigned i = 0; i < MANY; i++)
        found += received[i][0] == i + 1 ? 1 : received[i][0] != 0 ? 1000 : 0;
    return found;
}

static uint32_t products_under(unsigned tag) {
    static engine_profile profile;
    engine_drain();
    engine_read_profile(&profile);
    return profile.tags[tag].products;
}

static uint32_t outcome(int which, int count) {
    static const uint32_t ones[FIELD_WORDS] = {0xFF};
    static uint32_t past[2 * FIELD_WORDS];
    static fp in_memory;
    switch (which) {
    case 't':
        kernel_increment(TIMES(0, count), &s->x, &s->x);
        break;
    case 'l':
        kernel_looped(TIMES(0, count), &s->x, &s->x);
        break;
    case 'b':
        engine_after(0, engine_load(s->integers, ones, 1, 0));
        kernel_count_bits(TIMES(0, count), &s->x, &s->x, s->integers);
        break;
    case 'e':
        kernel_increment(EACH(0, count, wide), &s->wides->first, &s->wides->first);
        return 100 * value_of(&s->wides[0].first) + 10 * value_of(&s->wides[1].first) +
               value_of(&s->wides[2].first);
    case 'm':
        return moved(count);
    case 'o': /* a transfer from the last slot on */
        engine_load(FIELD_SLOT(integer, ENGINE_SLOTS - 1), past, count, 0);
        engine_drain();
        break;
    case 'p':
        kernel_increment(ON(0), count ? &s->x + count : &in_memory, &s->x);
        break;
    default:
        kernel_square33(TIMES(0, count), &s->x, &s->x);
        return 1000 * products_under(KERNEL_INCREMENT) + products_under(KERNEL_SQUARE33);
    }
    return value_of(&s->x);
}

int main(void) {
    for (char line[20]; fgets(line, sizeof line, stdin);) {
        field_open();
        const uint32_t found = outcome(line[0], atoi(line + 1));
        if (succeeded(engine_close()))
            print("found = %u\nok", (unsigned)found);
        print("\n");
    }
}
