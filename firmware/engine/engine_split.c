/* Calls and transfers that one command cannot hold: they are cut into several, or refused. */
#include "engine.h"

static const char not_a_slot[] = "the engine was given a pointer that names no slot";

void engine_refuse_closed(void) {
    engine_refuse(engine_opened == 0 ? "no field is open: field_open() must come first"
                                     : "a kernel was called while its field was not open");
}

engine_ticket engine_split_transfer(uint32_t kind, const void *slots, uint32_t *words, unsigned count,
                                    engine_ticket after) {
    if (engine_opened == 0) {
        engine_refuse_closed();
        return 0;
    }
    after = engine_recent(after);
    if (count != 0 && (!engine_is_slot(slots) || count > ENGINE_SLOTS - engine_slot(slots))) {
        engine_refuse(not_a_slot);
        return after;
    }
    for (unsigned done = 0; done < count; done += ENGINE_MOST_SLOTS_MOVED) {
        const unsigned part = count - done < ENGINE_MOST_SLOTS_MOVED ? count - done : ENGINE_MOST_SLOTS_MOVED;
        integer *const first = (integer *)slots + done;
        uint32_t *const memory = words + done * engine_integer_words;
        if (kind == ENGINE_LOAD) {
            after = engine_push_load(first, memory, part, after);
        } else {
            engine_push_store(memory, first, part, after);
        }
    }
    return after;
}

/* Where the arguments move, each repetition is a call. With none to make, the ticket is the queue's last. */
engine_ticket engine_split_call(engine_run run, uint32_t kernel, uint32_t tag, const void *a0, const void *a1,
                                const void *a2, const void *a3) {
    const char *slots[] = {a0, a1, a2, a3};
    const unsigned count = run.more + 1, most = run.strided != 0 ? 1 : ENGINE_REPEATS;
    const char *cause = count > INT32_MAX ? "the engine was given a negative count" : NULL;
    if (run.strided >> ENGINE_ARGUMENTS != 0 || tag >= ENGINE_TAGS) {
        cause = "the engine was given an argument or a tag that no call has";
    }
    for (unsigned done = 0; done < count && cause == NULL; done += most) {
        for (unsigned i = 0; i < ENGINE_ARGUMENTS; i++) {
            if (done != 0 && slots[i] != NULL && run.strided >> i & 1) {
                slots[i] += run.stride;
            }
            cause = engine_is_argument(slots[i]) ? cause : not_a_slot;
        }
        const engine_run part = {.queue = run.queue,
                                 .more = (count - done < most ? count - done : most) - 1,
                                 .index = (run.index + done) % ENGINE_INDICES};
        if (cause == NULL) {
            engine_push_call(part, kernel, tag, slots[0], slots[1], slots[2], slots[3]);
        }
    }
    if (cause != NULL) {
        engine_refuse(cause);
    }
    return engine_latest(run.queue);
}
