/* Lists of calls, well and badly used. Each line gives a case and a count. */
#include <stdlib.h>

#include "lists.h"
#include "program.h"

enum { ROOM = 600, GUARD = 0x5AFE };

typedef struct {
    fp x[2];
} workspace;

static fp *const x = FIELD_WORKSPACE(workspace)->x;
static uint32_t words[ROOM + 1];
static engine_list list;

/* Call i makes 1 + i % 3 steps, each call on another queue than the one before. It begins and ends on 0. */
static void chain(unsigned count) {
    engine_ticket ticket = 0;
    for (unsigned i = 0; i < count; i++) {
        const engine_queue queue = 3 * i % ENGINE_MAX_QUEUES;
        engine_after(queue, ticket);
        ticket = kernel_step(TIMES(queue, 1 + i % 3), x, x);
    }
    engine_after(0, ticket);
}

static void replay_or_call(unsigned count, uint32_t *place, size_t room) {
    engine_record(place, room);
    chain(count);
    if (engine_end_record(&list))
        engine_replay(&list);
    else
        chain(count);
}

static void run(int which, unsigned count) {
    static const uint32_t zero[FIELD_WORDS];
    static fp in_memory;
    switch (which) {
    case 'd': /* direct */
        chain(count);
        break;
    case 'r': /* between direct calls, and again while the first is being queued */
        chain(4);
        replay_or_call(count, words, ROOM);
        engine_replay(&list);
        chain(4);
        break;
    case 'a': /* again, in a later operation */
        for (unsigned i = 0; i < count; i++)
            engine_replay(&list);
        break;
    case 's': /* with little room */
        words[count] = GUARD;
        replay_or_call(3, count != 0 ? words : NULL, count);
        if (words[count] != GUARD)
            engine_refuse("it wrote past the room");
        break;
    case 'c': /* closed in mid-replay */
        replay_or_call(count, words, ROOM);
        engine_close();
        field_open();
        chain(3);
        break;
    case 'f': /* a fault in mid-replay */
        replay_or_call(count, words, ROOM);
        kernel_step(ON(0), &in_memory, x);
        engine_replay(&list);
        chain(50);
        break;
    case 'p': /* a kernel that runs past the last slot, in a list */
        engine_record(words, ROOM);
        kernel_step(EACH(0, 600, fp), x, x);
        chain(count);
        engine_end_record(&list);
        engine_replay(&list);
        chain(50);
        break;
    case 'o': /* an overlay, which is in the store already if `count` */
        kernel_increment(ON(0), x, x);
        if (count != 0)
            kernel_double(ON(0), x, x);
        engine_record(words, ROOM);
        kernel_double(ON(0), x, x);
        engine_end_record(&list);
        kernel_double(ON(0), x, x);
        break;
    default: /* a recording that goes wrong, between direct calls */
        chain(4);
        engine_record(words, ROOM);
        chain(2);
        if (which == 't')
            engine_load_elements(x, zero, 1, 0);
        if (which == 'b')
            kernel_step(ON(0), &in_memory, x);
        if (which == 'n')
            engine_replay(&list);
        if (which == 'w')
            engine_record(words, 0);
        if (which == 'x') {
            engine_close();
            field_open();
            chain(4);
        }
        engine_end_record(&list);
        chain(4);
        if (count == 1)
            engine_replay(&list);
        if (count == 2) {
            engine_drain();
            engine_load_elements(x, (const uint32_t *)0x70000002, 1, 0);
            engine_drain();
        }
    }
}

int main(void) {
    for (char line[20]; fgets(line, sizeof line, stdin);) {
        uint32_t found[FIELD_WORDS];
        field_open();
        run(line[0], atoi(line + 1));
        field_read(0, found, x);
        if (succeeded(engine_close()))
            print("found = %u\nsize = %u\nok", (unsigned)found[0], (unsigned)list.size);
        print("\n");
    }
}
