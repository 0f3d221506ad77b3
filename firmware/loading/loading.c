/* The lines that put a user's modulus, kernels and operands into the engine.
 *
 * No key is within their reach. Keys lie in main memory, and the engine is wiped before it changes hands. A
 * kernel can name only slots, and every DMA address here is that of the line itself or of a blank buffer. */
#include <generated/csr.h>
#include <string.h>

#include "console/print.h"
#include "console/scheme.h"
#include "engine.h"
#include "engine_shape.h"
#include "platform.h"

#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)

enum { CALL_WORDS = 3 + ENGINE_HAS_HIGH };

/* Each stage needs the one before. */
static enum { SCHEME, KERNELS, FIELD } stage;
static unsigned kernel_words;

void extension_yield(void) {
    if (stage != SCHEME) {
        engine_close();
        console_scheme_load();
    }
    stage = SCHEME;
}

/* Waits for the engine. A fault wipes the slots, and with them the field. */
static bool settled(void) {
    engine_drain();
    if (engine_status_faults_extract(engine_status_read()) == 0)
        return true;
    stage = KERNELS;
    return succeeded(engine_close());
}

static void start_afresh(void) {
    engine_close();
    engine_drain();
    stage = KERNELS;
}

/* How many groups of `size` words follow the line's first `head` words. Fails, and gives 0, if the line is
 * anything else, or comes before the stage that it needs. */
static unsigned groups(const request *asked, unsigned needs, unsigned head, unsigned size) {
    unsigned words = asked->value.digits / 8, count = words > head + size ? (words - head) / size : 1;
    if (stage < needs)
        return fail(stage == SCHEME ? "nothing is loaded: start with load ID" : "no modulus yet");
    return hex_check(&asked->value, asked->name, 4 * (head + count * size)) ? count : 0;
}

static bool are_slots(uint32_t first, uint32_t count) {
    return (first < ENGINE_SLOTS && count - 1 < ENGINE_SLOTS - first) ||
           fail("the slots are 0 to %u", ENGINE_SLOTS - 1);
}

static integer *slot_named(uint32_t number) {
    return ENGINE_SLOT(integer, number);
}

static bool load(const request *asked) {
    if (strcmp(asked->word, TEXT_OF(ENGINE_ID)) != 0)
        return fail("compiled for another engine: this one is " TEXT_OF(ENGINE_ID));
    start_afresh();
    kernel_words = 0;
    return true;
}

static bool kernels(const request *asked) {
    unsigned count = groups(asked, KERNELS, 0, 1);
    if (!count)
        return false;
    if (count > ENGINE_KERNEL_WORDS - kernel_words)
        return fail("only %u instructions fit", ENGINE_KERNEL_WORDS);
    /* The driver does not count this transfer, so a wipe must restart the counts. */
    engine_drain();
    engine_address_write((uintptr_t)asked->value.words);
    engine_transfer_write(ENGINE_KERNELS << ENGINE_TRANSFER_KIND | kernel_words << ENGINE_TRANSFER_TARGET |
                          count << ENGINE_TRANSFER_WORDS);
    kernel_words += count;
    engine_drain();
    start_afresh();
    return true;
}

static bool is_loaded(uint32_t call) {
    unsigned first = (call >> ENGINE_CALL_FIRST) % ENGINE_KERNEL_WORDS;
    unsigned last = (call >> ENGINE_CALL_LAST) % ENGINE_KERNEL_WORDS;
    return (!(call >> ENGINE_CALL_WAIT & 1) && first <= last && last < kernel_words) ||
           fail("a call is outside the %u instructions loaded", kernel_words);
}

static bool modulus(const request *asked) {
    enum { WORDS = 1 + ENGINE_CONSTANT_SLOTS * ENGINE_WORDS };
    const uint32_t *words = asked->value.words;
    if (!groups(asked, KERNELS, 0, WORDS) || !hex_check(&asked->value, asked->name, 4 * WORDS) ||
        !is_loaded(ENGINE_SET_MODULUS))
        return false;
    if (words[0] < ENGINE_MIN_STEPS || words[0] > ENGINE_MAX_STEPS)
        return fail("the steps are %u to %u", ENGINE_MIN_STEPS, ENGINE_MAX_STEPS);
    start_afresh();
    engine_open(&(engine_field){.constants = words + 1,
                                .id = 1,
                                .constant_count = ENGINE_CONSTANT_SLOTS,
                                .words = ENGINE_WORDS,
                                .steps = (uint8_t)words[0]});
    /* Setting the modulus leaves its sum in the first scratch slot. */
    const uint32_t blank[ENGINE_WORDS] = {0};
    engine_drain();
    engine_load(slot_named(ENGINE_FIRST_SCRATCH), blank, 1, 0);
    stage = FIELD;
    return settled();
}

static bool write_slots(const request *asked) {
    const uint32_t *words = asked->value.words;
    unsigned count = groups(asked, FIELD, 1, ENGINE_WORDS);
    if (!count || !are_slots(words[0], count))
        return false;
    for (unsigned i = 0; i < count; i++)
        engine_load(slot_named(words[0] + i), words + 1 + i * ENGINE_WORDS, 1, 0);
    return settled();
}

static bool read_slots(const request *asked) {
    const uint32_t *words = asked->value.words;
    if (!groups(asked, FIELD, 0, 2) || !hex_check(&asked->value, asked->name, 8) ||
        !are_slots(words[0], words[1]))
        return false;
    for (unsigned slot = words[0]; slot < words[0] + words[1]; slot++) {
        uint32_t value[ENGINE_WORDS] = {0};
        engine_store(value, slot_named(slot), 1, 0);
        print("slot%u", slot);
        print_bytes("", (const uint8_t *)value, sizeof value);
    }
    return settled();
}

/* The gateware checks each instruction and its slots. */
static bool run(const request *asked) {
    const uint32_t *calls = asked->value.words;
    const uint32_t *end = calls + CALL_WORDS * groups(asked, FIELD, 0, CALL_WORDS);
    if (end == calls)
        return false;
    for (const uint32_t *call = calls; call < end; call += CALL_WORDS) {
        if (!is_loaded(call[0]))
            return false;
    }
    uint32_t busy = engine_profile_busy_read();
    platform_start_timer();
    for (const uint32_t *call = calls; call < end; call += CALL_WORDS) {
#if ENGINE_HAS_HIGH
        engine_push_high(0, call[3]);
#endif
        engine_push(0, call[0], call[1], call[2]);
    }
    engine_drain();
    uint64_t cycles = platform_stop_timer();
    if (!settled())
        return false;
    print_count("cycles", cycles);
    print_count("busy", engine_profile_busy_read() - busy);
    return true;
}

const command *extension_commands(void) {
    static const command commands[] = {
        {"load", "ID", .obey = load, "start on kernels of your own"},
        {"kernels", "= HEX", .obey = kernels, "add instructions"},
        {"modulus", "= HEX", .obey = modulus, "set the field"},
        {"write", "= HEX", .obey = write_slots, "fill slots"},
        {"run", "= HEX", .obey = run, "time calls"},
        {"read", "= HEX", .obey = read_slots, "print slots"},
        {0},
    };
    return commands;
}
