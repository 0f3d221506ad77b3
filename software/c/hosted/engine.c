/* firmware/engine/engine.h without an engine, for a whole program. A call has ended when it returns. */
#include "engine.h"

#include <string.h>

#include "console/counters.h"
#include "hosted.h"

enum { CALL_WORDS = 3, DONE = 1 }; /* every call's ticket */

uint32_t engine_opened;
uint8_t engine_opened_number, engine_integer_words;

static const hosted_field *field; /* NULL while none is open, and after a fault */
static const char *refusal;

static struct {
    bool lasts, whole;
    uint32_t *words, opened;
    size_t size, room;
} recording;

/* Of `count` slots from `first`. NULL if there is no field, or a fault. */
static char *memory_of(uint32_t first, unsigned count) {
    if (first + count > ENGINE_SLOTS) {
        engine_refuse("the engine was given a slot out of range");
    }
    return field != NULL ? (char *)field->slots + first * field->slot_bytes : NULL;
}

static void wipe(void) {
    if (field != NULL) {
        memset(field->slots, 0, HOSTED_SLOTS * field->slot_bytes);
    }
    field = NULL;
}

void engine_refuse(const char *cause) {
    recording.whole = false;
    if (!recording.lasts && refusal == NULL) {
        refusal = cause;
        wipe();
    }
}

const char *engine_close(void) {
    const char *const cause = refusal;
    wipe();
    refusal = NULL;
    recording.lasts = false;
    engine_opened = 0;
    return cause;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

void engine_open(const engine_field *wanted) {
    (void)engine_close();
    engine_switch(wanted);
}

void engine_switch(const engine_field *wanted) {
    const hosted_field *const next = wanted->software;
    recording.whole = false;
    if (field != next) {
        for (size_t i = 0; field != NULL && i < ENGINE_FIRST_SCRATCH; i++) {
            memcpy((char *)next->slots + i * next->slot_bytes, (char *)field->slots + i * field->slot_bytes,
                   least(field->integer_bytes, next->integer_bytes));
        }
        wipe();
    }
    field = refusal == NULL ? next : NULL;
    engine_opened = wanted->id;
    engine_opened_number = wanted->number;
    engine_integer_words = wanted->words;
}

bool engine_admit(uint32_t id) {
    if (recording.lasts && engine_opened == 0) {
        engine_opened = id;
        return true;
    }
    engine_refuse_closed();
    return false;
}

engine_ticket engine_push(engine_queue queue, uint32_t call, uint32_t slots, uint32_t loop) {
    (void)queue;
    if (recording.lasts) {
        recording.whole &= recording.room - recording.size > CALL_WORDS;
        if (recording.whole) {
            memcpy(recording.words + recording.size, (uint32_t[]){call, slots, loop}, sizeof(uint32_t[3]));
            recording.size += CALL_WORDS;
        }
        return DONE;
    }
    uint32_t at[] = {slots >> ENGINE_SLOT_LIST_ARGUMENT0, slots >> ENGINE_SLOT_LIST_ARGUMENT1,
                     slots >> ENGINE_SLOT_LIST_ARGUMENT2, call >> ENGINE_CALL_ARGUMENT3};
    const uint32_t stride = (loop >> ENGINE_LOOP_STRIDE) % ENGINE_STRIDES;
    for (unsigned i = 0; i <= (loop >> ENGINE_LOOP_MORE) % ENGINE_REPEATS; i++) {
        void *a[ENGINE_ARGUMENTS];
        for (unsigned n = 0; n < ENGINE_ARGUMENTS; n++) {
            a[n] = memory_of(at[n] % ENGINE_SLOTS + (loop >> ENGINE_LOOP_STRIDED >> n & 1) * stride * i, 1);
        }
        if (field != NULL) {
            field->kernels[(call >> ENGINE_CALL_FIRST) % ENGINE_KERNEL_WORDS](
                a[0], a[1], a[2], a[3], ((loop >> ENGINE_LOOP_INDEX) + i) % ENGINE_INDICES);
        }
    }
    return DONE;
}

/* The slots of a transfer, which no list can hold. */
static char *moved(const void *slots, unsigned count) {
    recording.whole = false;
    return recording.lasts ? NULL : memory_of(engine_slot(slots), count);
}

void *hosted_slot(const void *name) {
    if (!engine_is_slot(name)) {
        engine_refuse("the engine was given a pointer that names no slot");
    }
    return moved(name, 1);
}

engine_ticket engine_push_load(void *to, const uint32_t *from, unsigned count, engine_ticket after) {
    char *const slots = moved(to, count);
    (void)after;
    for (unsigned i = 0; slots != NULL && i < count; i++, from += engine_integer_words) {
        memset(slots + i * field->slot_bytes, 0, field->integer_bytes);
        memcpy(slots + i * field->slot_bytes, from,
               least(engine_integer_words * sizeof *from, field->integer_bytes));
    }
    return DONE;
}

void engine_push_store(uint32_t *to, const integer *from, unsigned count, engine_ticket after) {
    const char *const slots = moved(from, count);
    (void)after;
    for (unsigned i = 0; slots != NULL && i < count; i++, to += engine_integer_words) {
        memset(to, 0, engine_integer_words * sizeof *to);
        memcpy(to, slots + i * field->slot_bytes,
               least(engine_integer_words * sizeof *to, field->integer_bytes));
    }
}

void engine_record(uint32_t *words, size_t room) {
    recording.opened = recording.lasts ? recording.opened : engine_opened;
    recording.words = words;
    recording.room = room;
    recording.size = 0;
    recording.lasts = true;
    recording.whole = room > 0;
    engine_opened = 0;
}

/* A list ends with a word that nothing reads, so that even an empty one has a size. */
bool engine_end_record(engine_list *list) {
    const bool whole = recording.lasts && recording.whole;
    *list = (engine_list){.words = recording.words, .size = whole ? recording.size + 1 : 0};
    if (recording.lasts) {
        list->field = engine_opened;
        engine_opened = recording.opened;
    }
    recording.lasts = false;
    return whole;
}

void engine_replay(const engine_list *list) {
    if (list->size == 0 || recording.lasts) {
        engine_refuse("the engine was given no list to replay");
    } else if (list->field != 0 && list->field != engine_opened) {
        engine_refuse_closed();
    } else {
        for (const uint32_t *call = list->words; call < list->words + list->size - 1; call += CALL_WORDS) {
            engine_push(0, call[0], call[1], call[2]);
        }
    }
}

void engine_drain(void) {
    recording.whole = false;
}

/* The rest has nothing to do here. */

engine_ticket engine_recent(engine_ticket ticket) {
    return ticket;
}

engine_ticket engine_latest(engine_queue queue) {
    (void)queue;
    return DONE;
}

void engine_push_wait(engine_queue queue, engine_ticket ticket) {
    (void)queue, (void)ticket;
}

void engine_load_kernels(const uint32_t *words, size_t count) {
    (void)words, (void)count;
}

void engine_mark(uint32_t tags) {
    (void)tags;
}

void engine_read_profile(engine_profile *profile) {
    *profile = (engine_profile){0};
}

void print_counters(const char *step, const engine_profile *start) {
    (void)step, (void)start;
}
