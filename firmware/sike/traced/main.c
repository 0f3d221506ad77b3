/* What `litesike leak` traces: one of decapsulation's two walks, by the KEM's own code.
 *
 * The host sends a `plan`. The simulator then keeps this state, and starts each trace from it. */
#include "console/print.h"
#include "platform.h"
#include "protect.h"
#include "sidh.h"

#include <generated/csr.h>
#include <string.h>

enum { SHORT_STEPS = 8 };

typedef struct {
    uint32_t set;
    uint32_t prime;       /* 3 for the secret key's walk, or 2 for the one that encrypts again */
    uint32_t peer_varies; /* each trace has its own c0 */
    char trigger[16];
    /* Unless `exponent` is zero, these stand for the side's own, and make its walk a short one. */
    uint32_t exponent, scalar_bits, table_bits;
    uint8_t strategy[SHORT_STEPS];
    uint32_t integers[(8 + 2 * SHORT_STEPS) * SIKE_MAX_WORDS]; /* the basis, and the table from its end */
} plan;

/* Quicker than platform_getc, and a trace's time goes on such things. */
static void receive(void *to, size_t bytes) {
    for (uint8_t *at = to, *end = at + bytes; at < end;) {
        const uint32_t received = uart_rx_read();
        *at = (uint8_t)uart_rx_data_extract(received);
        at += uart_rx_valid_extract(received);
    }
}

static void shorten(struct sike_constants *set, const plan *given) {
    sike_side *side = given->prime == 2 ? &set->two : &set->three;
    const unsigned words = set->field->words;
    side->basis = given->integers;
    side->strategy = given->strategy;
    side->exponent = (uint16_t)given->exponent;
    side->scalar_bits = (uint16_t)given->scalar_bits;
    set->table.last_multiple = &given->integers[6 * words];
    set->table.ratios = &given->integers[8 * words];
    set->table.bits = (uint16_t)given->table_bits;
}

static void receive_peer(sidh *state, const sike_set *set) {
    uint8_t c0[SIKE_MAX_PK_BYTES];
    receive(c0, set->pk_bytes);
    sidh_receive(state, c0);
}

int main(void) {
    static plan given;
    static struct sike_constants constants;
    static sidh state;
    static uint8_t scalar[SIKE_MAX_FP_BYTES], out[SIKE_MAX_PK_BYTES + 2 * SIKE_MAX_FP_BYTES];
    uint32_t size = 0;
    receive(&size, sizeof size);
    receive(&given, size);
    const sike_set *set = &sike_sets[given.set];
    constants = *set->constants;
    if (given.exponent != 0)
        shorten(&constants, &given);
    const unsigned bits = given.prime == 2 ? constants.two.scalar_bits : constants.three.scalar_bits;

    const bool timed = strcmp(given.trigger, "timer") == 0,
               validating = strcmp(given.trigger, "validation") == 0;

    sike_init();
#ifdef SIKE_PROTECT
    memset(protect_pool, 0, sizeof protect_pool); /* so that a run repeats */
    platform_wipe_stack();
#endif
    sike_set_trigger(given.trigger);
    sidh_open(&state, &constants);
    if (!given.peer_varies)
        receive_peer(&state, set);
    engine_drain();

    if (given.peer_varies)
        receive_peer(&state, set);
    receive(scalar, (bits + 7) / 8);
#ifdef SIKE_PROTECT
    /* Every trace starts from one state, so the host must be the source of its entropy. */
    receive(protect_pool, 16);
#endif
    protect_begin(scalar, (bits + 7) / 8, scalar, 0);
    if (timed)
        platform_start_timer();
    if (validating)
        sidh_validate(&state);
    else if (given.prime == 3)
        sidh_shared_invariant(&state, out, scalar);
    else
        sidh_exchange(&state, out, out + SIKE_MAX_PK_BYTES, scalar);
    platform_stop_timer();
    return !succeeded(sidh_close(&state));
}
