/* For each two bytes of input, a secret and an operation's input: prints the masks of its first ladder. */
#include "console/print.h"
#include "platform.h"
#include "protect.h"
#include "sidh.h"

int main(void) {
    static sidh state;
    sike_init();
    for (;;) {
        const uint8_t secret = (uint8_t)platform_getc(), input = (uint8_t)platform_getc();
        const sike_side *side = &sike_sets->constants->three;
        walk w = {.slots = ENGINE_WORKSPACE(walk_slots), .side = side};
        sidh_open(&state, sike_sets->constants);
        protect_begin(&secret, 1, &input, 1);
        protect_ladder(&w);
        engine_drain();
        sidh_close(&state);
        print_bytes("mask", (const uint8_t *)w.changes, 8);
    }
}
