/* The console, after one command of the test's choosing has gone to the engine. */
#include "console/console.h"
#include "constants.h"
#include "probe.h"
#include "sike.h"

int main(void) {
    platform_init();
    sike_init();
    engine_open(sike_sets->constants->field); /* which tells the driver how wide a slot is */
    engine_close();
    engine_drain();
    const int kind = platform_getc();
    const uint32_t word = receive_word();
    if (kind == 'l') {
        engine_load(ENGINE_WORKSPACE(integer), (const uint32_t *)word, 1, 0);
    } else if (kind == 's') {
        engine_store((uint32_t *)word, ENGINE_WORKSPACE(integer), 1, 0);
    } else {
        engine_push(0, word, 0, 0);
    }
    engine_drain();
    for (;;) {
        console_serve_line();
    }
}
