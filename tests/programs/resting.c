/* Gives each peripheral work after pauses of many lengths, and reports all that it can see of them. */
#include "constants.h"
#include "probe.h"
#include "sike.h"
#include "sponge.h"

#include <generated/csr.h>

static uint32_t number[64];

static void pause(unsigned turns) {
    for (volatile unsigned left = turns; left > 0; left--) {
    }
}

static void work(unsigned turns) {
    pause(turns);
    engine_open(sike_sets->constants->field);
    engine_drain();
    pause(turns);
    engine_load(ENGINE_WORKSPACE(integer), number, 1, 0);
    pause(turns);
    engine_store(number + 1, ENGINE_WORKSPACE(integer), 1, 0);
    pause(turns);
    sponge_shake256();
    sponge_absorb((const uint8_t *)number, 136); /* a whole block, which starts a permutation */
    pause(turns);
    sponge_finish((uint8_t *)number, 8);
    entropy_enable_write(1);
    pause(turns);
    send_word(entropy_word_read());
    entropy_enable_write(0);
    pause(turns);
    send_word(engine_profile_busy_read());
    if (turns % 2 != 0) {
        engine_push(0, 0, 0, 0);
        engine_list_start_write(1); /* a fault */
        pause(turns);
    }
    send_word(engine_close() != NULL);
    send(number, 16);
}

int main(void) {
    platform_init();
    for (;;) {
        const unsigned turns = (unsigned)platform_getc();
        platform_start_timer();
        work(turns);
        send_word((uint32_t)platform_stop_timer());
    }
}
