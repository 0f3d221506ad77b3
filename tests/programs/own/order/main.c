/* What orders the engine's queues, and what does not. Each line names a case and gives a count. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "order.h"
#include "program.h"
#include "sike.h"

#include "order.h" /* a second time does no harm */

void open_other_field(void);
void call_other_kernel(void);

enum { ROOM = 17000 };

typedef struct {
    fp a, b, row[4];
    integer n;
} workspace;

static workspace *const s = FIELD_WORKSPACE(workspace);
static uint32_t *words, number[FIELD_WORDS];
static engine_list list;

static bool is(const char *line, const char *name) {
    return strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == ' ';
}

static void idle(void) {
    for (volatile int i = 0; i < 300; i++) {
    }
}

static void replay_recorded(void) {
    engine_end_record(&list);
    engine_replay(&list);
}

/* Each races unless `ordered`. The engine is long idle by the second touch, so time cannot tell. */
static void touch_twice(const char *line, bool ordered) {
    const engine_ticket made = kernel_increment(ON(0), &s->b, &s->a), ticket = ordered ? made : 0;
    idle();
    if (is(line, "read")) {
        engine_after(1, ticket);
        kernel_increment(ON(1), s->row, &s->b);
    } else if (is(line, "overwrite")) {
        engine_after(1, ticket);
        kernel_increment(ON(1), &s->a, s->row);
    } else if (is(line, "rewrite")) {
        engine_after(1, ticket);
        kernel_increment(ON(1), &s->b, s->row);
    } else if (is(line, "store")) {
        engine_store(number, (integer *)&s->b, 1, ticket);
    } else if (is(line, "load")) {
        engine_load(&s->a, number, 1, ticket);
    } else if (is(line, "loaded")) {
        const engine_ticket loaded = engine_load(s->row, number, 1, 0);
        engine_after(1, ordered ? loaded : 0);
        kernel_increment(ON(1), s->row, s->row);
    } else if (is(line, "strided")) {
        const engine_ticket last = kernel_increment(ON(2), &s->row[3], &s->row[3]);
        engine_after(3, ordered ? last : 0);
        kernel_increment(EACH(3, 4, fp), s->row, s->row);
    } else if (is(line, "earlier")) { /* a ticket covers no later call */
        const engine_ticket later = kernel_increment(ON(0), s->row, &s->a);
        engine_after(1, ordered ? later : made);
        kernel_increment(ON(1), s->row, s->row);
    } else if (is(line, "relayed")) {
        engine_after(2, ticket);
        engine_after(1, kernel_increment(ON(2), s->row, &s->a));
        kernel_increment(ON(1), &s->row[1], &s->b);
    } else if (is(line, "stored")) { /* a store waits for its ticket alone, though it sees an idle engine */
        engine_store(number, &s->n, 1, ticket);
        kernel_increment(ON(1), s->row, &s->b);
    } else if (is(line, "drained")) {
        if (ordered)
            engine_drain();
        kernel_increment(ON(1), s->row, &s->b);
    } else if (is(line, "listed")) {
        engine_record(words, ROOM);
        engine_after(1, ticket);
        kernel_increment(ON(1), s->row, &s->b);
        replay_recorded();
    } else if (is(line, "overlap")) { /* whichever half it writes first, one of these still needs that */
        fp2 *const z = (fp2 *)s->row;
        kernel_scale(ON(0), z, z, ordered ? &s->a : &z->re);
        kernel_scale(ON(0), z, z, ordered ? &s->a : &z->im);
    } else if (is(line, "source")) {
        engine_load(&s->n, number, 1, 0);
        idle();
        if (ordered)
            engine_drain();
        *(volatile uint32_t *)&number[FIELD_WORDS - 1] = 0;
    } else if (is(line, "words")) {
        engine_record(words, ROOM);
        kernel_increment(ON(1), s->row, s->row);
        replay_recorded();
        idle();
        if (ordered)
            engine_drain();
        *(volatile uint32_t *)words = 0;
    }
    engine_drain();
}

static void count_up(engine_queue queue, fp *x, unsigned calls) {
    for (unsigned i = 0; i < calls; i++)
        kernel_increment(ON(queue), x, x);
}

/* The same on queue 1, by the hundred, which a list makes quicker. */
static void count_up_by_list(fp *x, unsigned calls) {
    engine_record(words + 100, ROOM - 100);
    count_up(1, x, 100);
    engine_end_record(&list);
    for (unsigned i = 0; i < calls / 100; i++)
        engine_replay(&list);
}

static void tickets(const char *line, unsigned count) {
    if (is(line, "old") || is(line, "direct")) {
        const engine_ticket made = kernel_increment(ON(1), &s->b, &s->b);
        if (is(line, "old"))
            count_up_by_list(&s->a, count);
        else
            count_up(1, &s->a, count);
        engine_after(0, made);
        engine_store(number, &s->n, 1, made);
        engine_record(words, ROOM);
        engine_after(2, made);
        kernel_increment(ON(2), s->row, &s->b);
        replay_recorded();
    } else if (is(line, "closed")) { /* a ticket of the operation before */
        count_up(1, &s->a, count);
        const engine_ticket made = kernel_increment(ON(1), &s->b, &s->b);
        engine_close();
        field_open();
        engine_after(0, made);
    } else if (is(line, "lapped")) { /* a wait that is young when it is queued, behind long work */
        kernel_power(TIMES(0, 24 * 1024), s->row, s->row);
        engine_after(0, kernel_increment(ON(1), &s->b, &s->b));
        count_up_by_list(&s->a, count);
    } else if (is(line, "long")) { /* a list of several parts, with a wait from its end to its start */
        engine_record(words, ROOM);
        const engine_ticket made = kernel_slow(ON(1), &s->b, &s->b);
        count_up(1, &s->a, count);
        engine_after(2, made);
        engine_after(0, kernel_increment(ON(2), s->row, &s->b));
        engine_after(0, kernel_increment(ON(1), &s->a, &s->a));
        kernel_increment(ON(0), &s->b, &s->a);
        replay_recorded();
    } else if (is(line, "recorded")) { /* a list's ticket, outside it */
        count_up(1, &s->a, 5);
        engine_record(words, ROOM);
        const engine_ticket made = kernel_slow(ON(1), &s->b, &s->b);
        replay_recorded();
        engine_after(0, made);
    } else if (is(line, "drain")) { /* which a list cannot hold */
        engine_record(words, ROOM);
        kernel_slow(ON(1), &s->b, &s->b);
        engine_drain();
        replay_recorded();
    }
}

/* No slot of the caller's is shared, so no ticket is owed. A bit of `listed` puts that call in a list. */
static void spill(unsigned listed) {
    count_up(0, &s->a, 3);
    count_up(1, &s->b, 5);
    count_up(2, s->row, 7);
    fp *const operands[] = {&s->a, &s->b, s->row};
    for (unsigned i = 0; i < 3; i++) {
        if ((listed >> i & 1) && !(listed << 1 >> i & 1))
            engine_record(words + 100 * i, 100);
        kernel_spilling(ON(i), operands[i], operands[i]);
        if ((listed >> i & 3) == 1)
            replay_recorded();
    }
    engine_drain();
}

static void fields(const char *line) {
    static uint8_t pk[SIKE_MAX_PK_BYTES], sk[SIKE_MAX_SK_BYTES], seed[SIKE_MAX_SK_BYTES];
    if (is(line, "other")) {
        call_other_kernel();
    } else if (is(line, "displaced")) {
        open_other_field();
    } else if (is(line, "shut")) {
        engine_close();
    } else if (is(line, "foreign")) {
        engine_record(words, ROOM);
        call_other_kernel();
        replay_recorded();
    } else if (is(line, "wide")) {
        static const uint32_t too_wide[FIELD_WORDS] = {[FIELD_WORDS - 1] = UINT32_MAX};
        field_write(0, &s->a, too_wide);
    } else if (is(line, "scheme")) {
        sike_init();
        field_open();
        count_up(0, &s->a, 3);
        if (succeeded(sike_keygen(sike_sets, pk, sk, seed, seed)))
            print_bytes("pk", pk, sike_sets->pk_bytes);
    }
}

int main(void) {
    words = sbrk(ROOM * sizeof *words); /* which takes no time to clear */
    for (char line[30]; fgets(line, sizeof line, stdin);) {
        const unsigned count = atoi(strchr(line, ' '));
        uint32_t found[3][FIELD_WORDS];
        field_open();
        if (line[0] == '!')
            touch_twice(line + 1, count);
        else if (is(line, "spill"))
            spill(count);
        tickets(line, count);
        fields(line);
        field_read(0, found[1], &s->b);
        engine_drain();
        field_read(0, found[0], &s->a);
        field_read(0, found[2], s->row);
        if (succeeded(engine_close()))
            print("found = %u %u %u", (unsigned)found[0][0], (unsigned)found[1][0], (unsigned)found[2][0]);
        print("\n");
    }
}
