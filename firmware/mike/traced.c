/* What `litesike leak` traces: the two ladders of a shared secret. The simulator keeps the state that follows
 * the validation, and starts each trace from it. */
#include "slots.h"

#include "masked.h" /* generated */
#include "program.h"

static void receive(uint8_t *to, size_t length) {
    while (length-- > 0) {
        *to++ = (uint8_t)platform_getc();
    }
}

int main(void) {
    static uint8_t pk[PK_BYTES], sk[SK_BYTES], noise[NOISE_BYTES];
    receive(pk, sizeof pk);
    field_open();
    if (!succeeded(validate(pk))) {
        return 1;
    }
    kernel_ladder_start(ON(URGENT), &SLOTS->curve.ladders->ladder, &SLOTS->curve.basis.first,
                        &SLOTS->curve.on);
    engine_drain(); /* with their overlay in the store */
    engine_mark(1U << KERNEL_LADDER_STEP);

    receive(sk, sizeof sk);
    receive(noise, MASKED ? sizeof noise : 0); /* every trace starts alike, so the host is its entropy */
    (void)mike_clamp(sk);
    platform_start_timer();
    begin_masks(sk, pk, MASKED ? noise : NULL);
    find_generators(sk);
    engine_drain();
    platform_stop_timer();
    return !succeeded(engine_close());
}
