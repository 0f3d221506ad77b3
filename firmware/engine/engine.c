/* engine.h on the gateware. */
#include "engine.h"

#include "engine_host.h"

#define TRANSFERS ENGINE_MAX_QUEUES

/* For a debugger, each command can end before the CPU goes on. */
#ifdef ENGINE_IN_STEP
#define IN_STEP true
#else
#define IN_STEP false
#endif

/* A ticket is the WAIT command for it. The bits that a WAIT ignores hold the room known to be in the queue,
 * so one word a queue is all the state that a call touches. */
#define ROOM 24
#define RECORDED (1U << 23) /* in the ticket of a call in a list, which counts from that list's start */
#define ONE_TICKET (1U << ENGINE_WAIT_TICKET)
#define LONGEST_ENTRY 4 /* in a list: a turn, a loop, a call and its slots */
#define TURN (1U << ENGINE_LIST_TURN_WAIT | 1U << ENGINE_LIST_TURN_TURN)
#define END (TURN | 1U << ENGINE_LIST_TURN_END)
_Static_assert(ONE_TICKET << ENGINE_TICKET_BITS < RECORDED, "a ticket must be able to wrap");
static engine_ticket latest[TRANSFERS + 1];

/* Keeps its callers free of a stack frame, which the CPU would write through its cache at every call. */
#define LEAF_INLINE __attribute__((always_inline)) static inline

/* The engine's counts wrap, so a WAIT is right only while its ticket is within half their range of its
 * queue's count. Three bounds keep it there:
 * - A ticket over OLDEST calls old is replaced by one of that age, whose call ends later.
 * - No WAIT stays queued for long, since the engine settles, or runs dry, in each ROUND calls of any queue.
 * - A list is replayed in parts, each of which holds at most ROUND calls. */
#define OLDEST 0xFFFU
#define ROUND 8192U
#define PART_WORDS (2 * ROUND)
_Static_assert(OLDEST + 2 * ROUND < 1U << (ENGINE_TICKET_BITS - 1), "a WAIT must not be lapped");

enum { WAITS_FOR_ALL = 1, WAITS_FOR_TRANSFERS = 2 }; /* for engine_announce */
enum { CLOSED = 0 };                                 /* engine_opened, where it is no field's id */
uint32_t engine_opened;
uint8_t engine_opened_number, engine_integer_words;

static const uint32_t *stored; /* the kernels */
static engine_ticket last_spill;
static const uint32_t *overlay;
static const char *refusal; /* what the standing fault means, if engine_refuse raised it */
static uint32_t marked_tags;

static unsigned channel_of(engine_queue queue) {
    return queue % ENGINE_MAX_QUEUES * ENGINE_QUEUES / ENGINE_MAX_QUEUES;
}

/* While it lasts no queue has room, so the usual path never has to ask. */
static struct {
    uint32_t *at, *end, *words; /* `at` is NULL unless it lasts */
    uint32_t *stop;             /* `end`, or the last word of this part if that comes sooner */
    bool whole;
    unsigned channel;
    engine_queue first_spiller;
    engine_ticket latest[TRANSFERS + 1], last_spill; /* these three are the engine's own, meanwhile */
    uint32_t opened;
} recording;

static unsigned queue_of(engine_ticket ticket) {
    return ticket % ONE_TICKET >> ENGINE_WAIT_QUEUE;
}

static engine_ticket without_room(engine_ticket state) {
    return state % (ONE_TICKET << ENGINE_TICKET_BITS);
}

static uint16_t count_of(engine_ticket ticket) {
    return (uint16_t)(ticket >> ENGINE_WAIT_TICKET);
}

static void start_afresh(uint32_t mark) {
    for (unsigned i = 0; i <= TRANSFERS; i++) {
        latest[i] = mark | 1U << ENGINE_WAIT_WAIT | i << ENGINE_WAIT_QUEUE;
    }
    last_spill = 0;
    engine_opened = CLOSED;
}

/* This wait is the driver's own affair, so it is not announced, and no program may rely on it. */
LEAF_INLINE void settle(void) {
    while (engine_status_busy_extract(engine_status_read())) {
        engine_pause(ENGINE_IS_IDLE);
    }
}

/* Whether a queue must settle before its next `calls`: they would bring it to the last ENGINE_QUEUE_DEPTH of
 * a round. */
LEAF_INLINE bool ends_round(engine_ticket state, unsigned calls) {
    return count_of(state) % ROUND + calls >= ROUND - ENGINE_QUEUE_DEPTH;
}

/* A fault empties every queue, so this always ends. */
LEAF_INLINE engine_ticket with_room(unsigned channel) {
    uint32_t room = latest[channel] >> ROOM;
    while (room == 0) {
        if (__builtin_expect(ends_round(latest[channel], 0), 0)) {
            settle();
        }
        if (channel != TRANSFERS) {
            engine_pause(ENGINE_HAS_LISTED);
        }
        room = channel == TRANSFERS ? engine_transfer_room_read() : engine_room_read() >> 8 * channel & 0xFF;
    }
    return without_room(latest[channel]) | room << ROOM;
}

static inline engine_ticket push(unsigned channel, engine_ticket state, uint32_t command, uint32_t counted) {
    csr_write_simple(command,
                     channel == TRANSFERS ? CSR_ENGINE_TRANSFER_ADDR : CSR_ENGINE_QUEUE0_ADDR + 4 * channel);
    if (IN_STEP) {
        settle();
    }
    return latest[channel] = state + counted - (1U << ROOM);
}

static inline engine_ticket push_call(unsigned channel, engine_ticket state, uint32_t call, uint32_t slots,
                                      uint32_t loop) {
    engine_slots_write(slots);
    if (loop != 0) {
        engine_loop_write(loop);
    }
    return push(channel, state, call, ONE_TICKET);
}

/* The word that sends the next calls to `channel`, after `ticket` if that is another's. */
static inline uint32_t turn(unsigned channel, engine_ticket ticket) {
    recording.channel = channel;
    return TURN | channel << ENGINE_LIST_TURN_QUEUE | queue_of(ticket) << ENGINE_LIST_TURN_OTHER |
           (uint32_t)count_of(ticket) << ENGINE_LIST_TURN_TICKET;
}

LEAF_INLINE void begin_part(uint32_t *at) {
    recording.at = at;
    recording.stop = (size_t)(recording.end - at) < PART_WORDS ? recording.end : at + PART_WORDS - 1;
    recording.channel = 0;
}

/* Whether the list has room for `count` more words, if need be in its next part. */
LEAF_INLINE bool can_record(ptrdiff_t count) {
    while (__builtin_expect(recording.stop - recording.at < count, 0)) {
        if (recording.stop == recording.end) {
            recording.whole = false;
            return false;
        }
        *recording.at = END;
        begin_part(recording.stop + 1);
    }
    return true;
}

/* The rest of a call or a wait, where its queue is not known to have room. */
__attribute__((noinline, hot)) static engine_ticket call_slowly(unsigned channel, uint32_t call,
                                                                uint32_t slots, uint32_t loop) {
    if (recording.at == NULL) {
        return push_call(channel, with_room(channel), call, slots, loop);
    }
    if (!can_record(LONGEST_ENTRY)) {
        return 0;
    }
    uint32_t *at = recording.at;
    if (channel != recording.channel) {
        *at++ = turn(channel, latest[channel]);
    }
    if (loop != 0) {
        *at++ = 1U << ENGINE_LIST_LOOP_WAIT | loop << ENGINE_LIST_LOOP_LOOP;
    }
    *at++ = call;
    *at++ = slots;
    recording.at = at;
    return latest[channel] = without_room(latest[channel] + ONE_TICKET) | RECORDED;
}

__attribute__((noinline, hot)) static void wait_slowly(unsigned channel, engine_ticket ticket) {
    if (recording.at == NULL) {
        push(channel, with_room(channel), ticket, 0);
    } else if (channel == TRANSFERS || queue_of(ticket) == TRANSFERS) {
        recording.whole = false;
    } else if (can_record(1)) {
        *recording.at++ = turn(channel, ticket);
    }
}

static inline void push_wait(unsigned channel, engine_ticket ticket) {
    if (ticket == 0 || queue_of(ticket) == channel) {
        return;
    }
    if (__builtin_expect(latest[channel] >> ROOM == 0, 0)) {
        wait_slowly(channel, ticket);
    } else {
        push(channel, latest[channel], ticket, 0);
    }
}

__attribute__((noinline)) static engine_ticket transfer(uint32_t kind, uint32_t target, const void *address,
                                                        uint32_t words, uint32_t count) {
    if (recording.at != NULL) {
        recording.whole = false;
        overlay = NULL; /* in case this was to load it */
        return 0;
    }
    engine_address_write(kind == ENGINE_STORE ? engine_dma_target(address, words * count)
                                              : engine_dma_source(address, words * count));
    return push(TRANSFERS, with_room(TRANSFERS),
                kind << ENGINE_TRANSFER_KIND | target << ENGINE_TRANSFER_TARGET |
                    words << ENGINE_TRANSFER_WORDS | (count - 1) << ENGINE_TRANSFER_MORE,
                ONE_TICKET);
}

/* A wipe also restarts the gateware's count of each queue's commands. */
static void wipe(void) {
    engine_wipe_write(1);
    recording.at = NULL;
    start_afresh(0);
}

void engine_drain(void) {
    recording.whole = false; /* a list cannot hold a wait of the CPU's */
    engine_announce(WAITS_FOR_ALL);
    settle();
}

__attribute__((noinline)) void engine_load_kernels(const uint32_t *words, size_t count) {
    stored = words;
    refusal = NULL;
    overlay = NULL;
    wipe();
    engine_drain();
    /* The gateware refuses a count of zero. */
    transfer(ENGINE_KERNELS, 0, words, count <= ENGINE_KERNEL_WORDS ? count : 0, 1);
    engine_drain();
    /* Leave the counts as every operation leaves them, unless a fault is waiting to be reported. */
    if (engine_status_faults_extract(engine_status_read()) == 0) {
        wipe();
        engine_drain();
    }
}

void engine_overlay(unsigned first, const uint32_t *words, size_t count) {
    if (__builtin_expect(words != overlay, 0)) {
        overlay = words;
        engine_drain();
        transfer(ENGINE_KERNELS, first, words, count, 1);
        engine_drain();
    }
}

void engine_open(const engine_field *field) {
    if (field->kernels != NULL && field->kernels != stored) {
        engine_load_kernels(field->kernels, field->kernel_words);
    } else if (engine_opened != CLOSED) {
        (void)engine_close();
    }
    engine_drain();
    engine_opened = field->id;
    engine_opened_number = field->number;
    engine_integer_words = field->words;
    engine_steps_write(field->steps);
    engine_after(0, transfer(ENGINE_LOAD, 0, field->constants, field->words, field->constant_count));
    engine_ticket ready =
        engine_push(0, ENGINE_SET_MODULUS, 0, (ENGINE_MODULUS_MULTIPLES - 1) << ENGINE_LOOP_MORE);
    for (engine_queue queue = 1; queue < ENGINE_MAX_QUEUES; queue++) {
        engine_after(queue, ready);
    }
}

void engine_leave(const uint32_t *kernels, size_t count) {
    static const uint32_t zero;
    if (engine_opened == CLOSED) {
        refusal = NULL;
        wipe();
    }
    engine_drain();
    if (kernels != stored) {
        stored = kernels;
        overlay = NULL;
        transfer(ENGINE_KERNELS, 0, kernels, count, 1);
    }
    transfer(ENGINE_LOAD, ENGINE_FIRST_SCRATCH, &zero, 1, 1); /* where the modulus's multiples begin */
    engine_opened = CLOSED;
}

void engine_switch(const engine_field *field) {
    engine_leave(field->kernels, field->kernel_words);
    engine_open(field);
}

static const char not_open[] = "a kernel was called while its field was not open";

bool engine_admit(uint32_t id) {
    if (recording.at != NULL && engine_opened == CLOSED) {
        engine_opened = id;
        return true;
    }
    engine_refuse_closed();
    return false;
}

const char *engine_close(void) {
    static const char *const causes[] = {
        [ENGINE_FAULT_OPCODE] = "the engine met an illegal instruction",
        [ENGINE_FAULT_SLOT] = "the engine was given a slot out of range",
        [ENGINE_FAULT_BUS] = "the engine was given a bad DMA address",
        [ENGINE_FAULT_OVERFLOW] = "a queue of the engine overflowed",
        [ENGINE_FAULT_STEPS] = "the engine was given a bad number of steps",
    };
    uint32_t faults = engine_status_faults_extract(engine_status_read());
    wipe();
    for (unsigned i = 0; faults != 0; i++) {
        if (faults >> i & 1) {
            const char *cause = refusal != NULL ? refusal : causes[i];
            refusal = NULL;
            return cause;
        }
    }
    return NULL;
}

/* `ticket` is old, or from before a wipe, or from the other side of engine_record. */
__attribute__((noinline)) static engine_ticket renewed(engine_ticket ticket) {
    const engine_ticket newest = latest[queue_of(ticket)];
    const unsigned oldest = count_of(newest) < OLDEST ? count_of(newest) : OLDEST;
    unsigned age = count_of(newest - ticket);
    if ((ticket ^ newest) & RECORDED) {
        age = ticket & RECORDED ? 0 : oldest;
    }
    return newest - (age < oldest ? age : oldest) * ONE_TICKET;
}

engine_ticket engine_recent(engine_ticket ticket) {
    const uint32_t beyond_oldest = (1U << ROOM) - (OLDEST + 1) * ONE_TICKET; /* which takes in RECORDED */
    const bool recent = ticket == 0 || ((latest[queue_of(ticket)] - ticket) & beyond_oldest) == 0;
    return __builtin_expect(recent, true) ? ticket : renewed(ticket);
}

void engine_push_wait(engine_queue queue, engine_ticket ticket) {
    push_wait(channel_of(queue), ticket);
}

void engine_hold_transfers(engine_ticket ticket) {
    push_wait(TRANSFERS, engine_recent(ticket));
}

void engine_begin_spill(engine_queue queue) {
    if (last_spill == 0) {
        recording.first_spiller = queue;
    }
    engine_push_wait(queue, engine_recent(last_spill));
}

void engine_end_spill(engine_queue queue) {
    last_spill = latest[channel_of(queue)];
}

engine_ticket engine_push(engine_queue queue, uint32_t call, uint32_t slots, uint32_t loop) {
    loop |= (marked_tags >> (slots >> ENGINE_SLOT_LIST_TAG) & 1) << ENGINE_LOOP_TRIGGER;
    const unsigned channel = channel_of(queue);
    const engine_ticket state = latest[channel];
    return __builtin_expect(state >> ROOM == 0, 0) ? call_slowly(channel, call, slots, loop)
                                                   : push_call(channel, state, call, slots, loop);
}

#if ENGINE_HAS_HIGH
void engine_push_high(engine_queue queue, uint32_t high) {
    const unsigned channel = channel_of(queue);
    if (recording.at == NULL) {
        engine_high_write(high);
    } else if (can_record(1 + LONGEST_ENTRY)) {
        *recording.at++ = turn(channel, channel << ENGINE_WAIT_QUEUE | high << ENGINE_WAIT_TICKET) |
                          1U << ENGINE_LIST_TURN_HIGH;
    }
}
#endif

void engine_record(uint32_t *words, size_t room) {
    static uint32_t nowhere;
    if (recording.at == NULL) {
        for (unsigned i = 0; i <= TRANSFERS; i++) {
            recording.latest[i] = latest[i];
        }
        recording.last_spill = last_spill;
        recording.opened = engine_opened;
    }
    overlay = NULL; /* a replay could find another in the store, so each must show as a transfer */
    recording.words = room != 0 ? words : &nowhere;
    recording.end = recording.words + room;
    recording.whole = true;
    begin_part(recording.words);
    start_afresh(RECORDED);
}

bool engine_end_record(engine_list *list) {
    list->words = recording.words;
    list->size = 0;
    if (recording.at == NULL) {
        return false;
    }
    if (recording.whole && recording.at < recording.end) {
        *recording.at = END;
        list->size = (size_t)(recording.at + 1 - recording.words);
    }
    for (unsigned i = 0; i < ENGINE_QUEUES; i++) {
        list->calls[i] = count_of(latest[i]);
    }
    list->field = engine_opened;
    list->last_spill = last_spill;
    list->first_spiller = recording.first_spiller;
    last_spill = recording.last_spill;
    engine_opened = recording.opened;
    for (unsigned i = 0; i <= TRANSFERS; i++) {
        latest[i] = recording.latest[i];
    }
    recording.at = NULL;
    return list->size != 0;
}

/* The gateware shows no room until it has queued a whole list, so whatever follows waits its turn. */
void engine_replay(const engine_list *list) {
    if (list->size == 0 || recording.at != NULL) {
        engine_refuse("the engine was given no list to replay");
        return;
    }
    if (list->field != CLOSED && list->field != engine_opened) {
        engine_refuse(not_open);
        return;
    }
    if (list->last_spill != 0) {
        engine_push_wait(list->first_spiller, engine_recent(last_spill));
        last_spill =
            without_room(latest[queue_of(list->last_spill)] + count_of(list->last_spill) * ONE_TICKET);
    }
    while (engine_room_read() == 0) {
        engine_pause(ENGINE_HAS_LISTED);
    }
    bool must_settle = list->size > PART_WORDS;
    for (unsigned i = 0; i < ENGINE_QUEUES; i++) {
        must_settle |= ends_round(latest[i], list->calls[i]);
        csr_write_simple(latest[i] >> ENGINE_WAIT_TICKET, CSR_ENGINE_LIST_COUNT0_ADDR + 4 * i);
        latest[i] = without_room(latest[i] + list->calls[i] * ONE_TICKET);
    }
    for (size_t done = 0; done < list->size; done += PART_WORDS) {
        const size_t size = list->size - done < PART_WORDS ? list->size - done : PART_WORDS;
        if (must_settle) {
            settle();
        }
        engine_list_start_write(engine_dma_source(list->words + done, size));
    }
    if (IN_STEP) {
        settle();
    }
}

engine_ticket engine_push_load(void *to, const uint32_t *from, unsigned count, engine_ticket after) {
    push_wait(TRANSFERS, after);
    return transfer(ENGINE_LOAD, engine_slot(to), from, engine_integer_words, count);
}

engine_ticket engine_push_short_load(void *to, const uint32_t *from, unsigned words, unsigned count) {
    return transfer(ENGINE_LOAD, engine_slot(to), from, words, count);
}

void engine_push_store(uint32_t *to, const integer *from, unsigned count, engine_ticket after) {
    push_wait(TRANSFERS, after);
    transfer(ENGINE_STORE, engine_slot(from), to, engine_integer_words, count);
    engine_announce(WAITS_FOR_TRANSFERS);
    while (engine_status_transferring_extract(engine_status_read())) {
        engine_pause(ENGINE_HAS_TRANSFERRED);
    }
    engine_dma_arrived(to, engine_integer_words * count);
}

__attribute__((noinline)) void engine_refuse(const char *cause) {
    if (recording.at != NULL) {
        recording.whole = false;
    } else if (engine_status_faults_extract(engine_status_read()) == 0) {
        refusal = cause;
        if (engine_opened == CLOSED) {
            settle(); /* or the wipe that closed it would drop this transfer */
        }
        transfer(ENGINE_LOAD, 0, NULL, 0, 1); /* of no words, which the gateware refuses */
        engine_drain();
    }
}

engine_ticket engine_latest(engine_queue queue) {
    return latest[channel_of(queue)];
}

void engine_mark(uint32_t tags) {
    marked_tags = tags;
}

void engine_read_profile(engine_profile *profile) {
    profile->busy = engine_profile_busy_read();
    profile->stalls = engine_profile_stalls_read();
    profile->transfers = engine_profile_transfers_read();
    for (unsigned tag = 0; tag < ENGINE_TAGS; tag++) {
        engine_profile_tag_write(tag);
        (void)engine_profile_tag_read(); /* gives the selection time to land */
        profile->tags[tag].cycles = engine_profile_cycles_read();
        profile->tags[tag].products = engine_profile_products_read();
    }
}
