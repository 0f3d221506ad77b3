#include "engine.h"
#include "engine_host.h"

static void (*sleeper)(void);

void litesike_sleep_with(void (*sleep)(void)) {
    sleeper = sleep;
}

void engine_pause(uint32_t cause) {
    if (sleeper != NULL && (interrupt_causes_read() & cause) == 0) {
        const uint32_t before = interrupt_enable_read();
        interrupt_enable_write(cause);
        sleeper();
        interrupt_enable_write(before);
    }
}

void litesike_interrupt_when_idle(void) {
    interrupt_enable_write(LITESIKE_IDLE | LITESIKE_FAULT);
}

void litesike_interrupt_after(uint32_t ticket) {
    engine_hold_transfers(ticket);
    interrupt_enable_write(LITESIKE_TICKET | LITESIKE_FAULT);
}

uint32_t litesike_acknowledge(void) {
    interrupt_enable_write(0);
    return interrupt_causes_read();
}
