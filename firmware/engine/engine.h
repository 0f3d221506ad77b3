/* The arithmetic, as a scheme sees it: run this kernel on these slots.
 *
 * Calls are queued and return at once. Those on one queue take effect in order. Across queues nothing is
 * ordered but by engine_after and the CPU's own waits, so a slot that two queues touch needs one of those,
 * unless both only read it. The simulator stops a program that lacks one. A ticket of any age is good.
 *
 * A slot is named by a pointer into the workspace. Such a pointer is never dereferenced.
 *
 * What one command of the engine cannot hold is split into several, or is a fault, as is a kernel of a field
 * that is not open. A file whose calls are known to be right can define ENGINE_UNCHECKED to save the checks.
 */
#ifndef ENGINE_H
#define ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine_isa.h" /* generated */
#include "engine_run.h"

typedef struct {
    char slot;
} fp;

typedef struct {
    char slot;
} integer;

/* The low bits are the slot; the rest keep the pointer far from NULL. */
#define ENGINE_WORKSPACE(type) ((type *)(256 * ENGINE_SLOTS + ENGINE_CONSTANT_SLOTS))

/* For code that also runs on software/c/library/engine.h, where calls do not overlap and slots are the
 * caller's memory: the type of that memory, and a group of members that are used one after another. */
#define ENGINE_OVERLAPS 1
#define ENGINE_MEMORY(type) uint32_t
#define ENGINE_IN_TURN struct

/* The slot with that number. */
#define ENGINE_SLOT(type, number) ((type *)(ENGINE_WORKSPACE(char) - ENGINE_CONSTANT_SLOTS + (number)))

/* A prime, and the kernels for it. A header of kernels has these in `field_all`. */
typedef struct {
    const uint32_t *kernels;   /* NULL to keep those that are in the store */
    const uint32_t *constants; /* for the first slots */
    const void *software;      /* in place of both, where there is no engine */
    uint32_t id;               /* of its header, and odd */
    uint16_t kernel_words;
    uint8_t constant_count;
    uint8_t words; /* in an integer */
    uint8_t steps;
    uint8_t number; /* among its header's fields */
} engine_field;

/* Replaces the kernels. The first must be the kernel that sets the modulus. */
void engine_load_kernels(const uint32_t *words, size_t count);

/* Puts `words` in the store from `first` up, once the engine is idle, unless they are what it last put there.
 */
void engine_overlay(unsigned first, const uint32_t *words, size_t count);

/* Starts work in a field, with every slot of the workspace zero. Loads its kernels, unless they are there. */
void engine_open(const engine_field *field);

/* Waits until all that is queued has ended, and goes on in another field. The workspace keeps its integers
 * and bits. */
void engine_switch(const engine_field *field);

/* Abandons what is queued and starts to wipe every slot. Returns NULL, or the fault since engine_open. */
const char *engine_close(void);

/* Waits until all that is queued, or the wipe, has ended. */
void engine_drain(void);

/* Calls and waits in memory, for the DMA to queue, so that the CPU need not keep up with the engine. */
typedef struct {
    const uint32_t *words;
    size_t size; /* zero if there is no list */
    uint16_t calls[ENGINE_QUEUES];
    uint32_t field;             /* the FIELD_ID of its kernels, if they have one */
    engine_ticket last_spill;   /* its last call that spills, if any, */
    engine_queue first_spiller; /* and the queue of its first */
} engine_list;

/* Until engine_end_record, calls and engine_after go to `words`, which has that much `room`, and the engine
 * sees none. A call takes two to four words, a wait one, and the end two. Outside the list, one of its
 * tickets stands for all that its queue has been given. Inside, an earlier ticket stands for all that its
 * queue was given before the replay. */
void engine_record(uint32_t *words, size_t room);

/* Returns false, with no list, if the room ran out; or if there was a transfer,
 * an engine_drain, a kernel of an overlay or of a second field, a refused call, a replay or an engine_close
 * meanwhile. */
bool engine_end_record(engine_list *list);

/* Queues all that `list` holds, and returns once the DMA has begun on its last 64 KB. Its words must stay as
 * they are until they have run. */
void engine_replay(const engine_list *list);

/* Raises the trigger pin during the calls queued from now on whose tags have a bit in `tags`. */
void engine_mark(uint32_t tags);

/* Counters of cycles, which run freely. */
typedef struct {
    uint32_t busy;      /* with a command queued or running */
    uint32_t stalls;    /* with an instruction waiting, though one could issue */
    uint32_t transfers; /* with work for the DMA alone */
    struct {
        uint32_t cycles, products;
    } tags[ENGINE_TAGS];
} engine_profile;

void engine_read_profile(engine_profile *profile);

/* For the functions below and the generated wrappers in kernels.h. The first four take only what fits. */
void engine_push_wait(engine_queue queue, engine_ticket ticket);
engine_ticket engine_push(engine_queue queue, uint32_t call, uint32_t slots, uint32_t loop);
engine_ticket engine_push_load(void *to, const uint32_t *from, unsigned count, engine_ticket after);
void engine_push_store(uint32_t *to, const integer *from, unsigned count, engine_ticket after);
engine_ticket engine_split_call(engine_run run, uint32_t kernel, uint32_t tag, const void *a0, const void *a1,
                                const void *a2, const void *a3);
engine_ticket engine_split_transfer(uint32_t kind, const void *slots, uint32_t *words, unsigned count,
                                    engine_ticket after);

/* On an engine that has one: the HIGH word of the next call, which must go to `queue`. */
void engine_push_high(engine_queue queue, uint32_t high);

/* The first half of engine_switch. It stores these kernels, and engine_open then wipes nothing. */
void engine_leave(const uint32_t *kernels, size_t count);

/* A ticket that the engine can wait for: its call has been given, and ends no sooner than that of `ticket`.
 */
engine_ticket engine_recent(engine_ticket ticket);

/* The transfers that are queued from now on wait for `ticket`. */
void engine_hold_transfers(engine_ticket ticket);

/* The ticket of all that `queue` has been given. */
engine_ticket engine_latest(engine_queue queue);

/* For field_run.h: the open field's id, number and words. engine_admit is for a kernel of any other: it
 * gives true if that is the first kernel of a list, and otherwise refuses. */
extern uint32_t engine_opened;
extern uint8_t engine_opened_number;
extern uint8_t engine_integer_words;
bool engine_admit(uint32_t id);

/* For field_spill.h. All queues spill into the same slots, so the calls between these two take turns. */
void engine_begin_spill(engine_queue queue);
void engine_end_spill(engine_queue queue);

/* engine_push_load, with only `words` words for each slot. The rest of it is zero. */
engine_ticket engine_push_short_load(void *to, const uint32_t *from, unsigned words, unsigned count);

/* Stops the engine with a fault, for which engine_close will give `cause`. */
void engine_refuse(const char *cause);

/* The same for a call or a transfer whose field is not the open one. */
void engine_refuse_closed(void);

#ifdef ENGINE_UNCHECKED
#define ENGINE_FITS(condition) (true || (condition))
#define ENGINE_RECENT(ticket) (ticket)
#else
#define ENGINE_FITS(condition) __builtin_expect(condition, true)
#define ENGINE_RECENT(ticket) engine_recent(ticket)
#endif

ENGINE_INLINE uint32_t engine_slot(const void *name) {
    return (uintptr_t)name % ENGINE_SLOTS;
}

static inline bool engine_is_slot(const void *name) {
    return (uintptr_t)name / ENGINE_SLOTS == (uintptr_t)ENGINE_WORKSPACE(char) / ENGINE_SLOTS;
}

static inline bool engine_is_argument(const void *name) {
    return name == NULL || engine_is_slot(name);
}

/* What `queue` is given from now on waits for `ticket`. */
ENGINE_INLINE void engine_after(engine_queue queue, engine_ticket ticket) {
    engine_push_wait(queue, ENGINE_RECENT(ticket));
}

/* Once `after` is done, fills `count` slots from the field's `words` words each. `from` must stay as it is
 * until a later engine_store or engine_drain has returned. */
static inline engine_ticket engine_load(void *to, const uint32_t *from, unsigned count, engine_ticket after) {
    return ENGINE_FITS(count - 1 < ENGINE_MOST_SLOTS_MOVED && engine_is_slot(to) && engine_opened)
               ? engine_push_load(to, from, count, ENGINE_RECENT(after))
               : engine_split_transfer(ENGINE_LOAD, to, (uint32_t *)from, count, after);
}

/* The same for elements, from the words of x · R mod p. */
static inline engine_ticket engine_load_elements(fp *to, const uint32_t *from, unsigned count,
                                                 engine_ticket after) {
    return engine_load(to, from, count, after);
}

/* The reverse of engine_load, which waits for the words. */
static inline void engine_store(uint32_t *to, const integer *from, unsigned count, engine_ticket after) {
    if (ENGINE_FITS(count - 1 < ENGINE_MOST_SLOTS_MOVED && engine_is_slot(from) && engine_opened)) {
        engine_push_store(to, from, count, ENGINE_RECENT(after));
    } else {
        engine_split_transfer(ENGINE_STORE, from, to, count, after);
    }
}

ENGINE_INLINE engine_ticket engine_push_call(engine_run run, uint32_t kernel, uint32_t tag, const void *a0,
                                             const void *a1, const void *a2, const void *a3) {
#if ENGINE_HAS_HIGH
    const uint32_t high = engine_slot(a0) / ENGINE_LOW_SLOTS << ENGINE_HIGH_ARGUMENT0 |
                          engine_slot(a1) / ENGINE_LOW_SLOTS << ENGINE_HIGH_ARGUMENT1 |
                          engine_slot(a2) / ENGINE_LOW_SLOTS << ENGINE_HIGH_ARGUMENT2 |
                          engine_slot(a3) / ENGINE_LOW_SLOTS << ENGINE_HIGH_ARGUMENT3 |
                          run.index / ENGINE_REPEATS << ENGINE_HIGH_INDEX;
    run.index %= ENGINE_REPEATS;
    if (high != 0) {
        engine_push_high(run.queue, high);
    }
#endif
    return engine_push(run.queue, kernel | engine_slot(a3) % ENGINE_LOW_SLOTS << ENGINE_CALL_ARGUMENT3,
                       engine_slot(a0) % ENGINE_LOW_SLOTS << ENGINE_SLOT_LIST_ARGUMENT0 |
                           engine_slot(a1) % ENGINE_LOW_SLOTS << ENGINE_SLOT_LIST_ARGUMENT1 |
                           engine_slot(a2) % ENGINE_LOW_SLOTS << ENGINE_SLOT_LIST_ARGUMENT2 |
                           tag << ENGINE_SLOT_LIST_TAG,
                       run.more << ENGINE_LOOP_MORE | run.index << ENGINE_LOOP_INDEX |
                           run.stride << ENGINE_LOOP_STRIDE | run.strided << ENGINE_LOOP_STRIDED);
}

ENGINE_INLINE engine_ticket engine_call(engine_run run, uint32_t kernel, uint32_t tag, const void *a0,
                                        const void *a1, const void *a2, const void *a3) {
    return ENGINE_FITS((run.more | run.index / (ENGINE_INDICES / ENGINE_REPEATS)) < ENGINE_REPEATS &&
                       run.stride < ENGINE_STRIDES && run.strided < 1U << ENGINE_ARGUMENTS &&
                       tag < ENGINE_TAGS && engine_is_argument(a0) && engine_is_argument(a1) &&
                       engine_is_argument(a2) && engine_is_argument(a3))
               ? engine_push_call(run, kernel, tag, a0, a1, a2, a3)
               : engine_split_call(run, kernel, tag, a0, a1, a2, a3);
}

#endif
