/* platform.h on the SoC. The stack's wipe is in start.S, and the entropy source in entropy.c. */
#include "platform.h"

#include "boot.h"
#include "cpu.h"

#include <generated/csr.h>
#include <generated/mem.h>

__attribute__((weak)) const char *const platform_info = PLATFORM_INFO;

/* A reset has already wiped the gateware, and start.S the memory. */
void platform_init(void) {}

int platform_getc(void) {
    static uint8_t knocks;
    for (;;) {
        uint32_t received = uart_rx_read();
        if (uart_rx_valid_extract(received)) {
            int byte = (int)uart_rx_data_extract(received);
            knocks = byte == BOOT_KNOCK ? knocks + 1 : 0;
            if (knocks < BOOT_KNOCKS) {
                return byte;
            }
            knocks = 0;
            boot_offer();
            return PLATFORM_OVERRUN; /* no image followed, and the boot block has taken some of the input */
        }
        if (uart_rx_overrun_extract(received)) {
            return PLATFORM_OVERRUN;
        }
    }
}

void platform_putc(char c) {
    while (uart_tx_busy_read()) {
    }
    uart_tx_write((uint8_t)c);
}

#ifdef BEAT_BASE
/* Long division, which keeps the C library's 64-bit division out of the image. */
uint32_t platform_scale(uint32_t value, uint32_t times, uint32_t over) {
    uint64_t both = (uint64_t)value * times + over / 2; /* the remainder, above the quotient so far */
    for (unsigned i = 0; i < 32; i++) {
        both <<= 1;
        if (both >> 32 >= over) {
            both -= ((uint64_t)over << 32) - 1;
        }
    }
    return (uint32_t)both;
}

/* Waits until the two clocks are in phase. The low half counts the system's cycles, and the high half the
 * engine's. */
__attribute__((always_inline)) static inline uint32_t await_beat(void) {
    return csr_read_simple(BEAT_BASE);
}

uint32_t platform_engine_hz(void) {
    enum { WINDOW = 2048 }; /* system cycles, of which a synchroniser may mistake one */
    uint32_t system = 0;
    uint32_t engine = 0;
    for (uint32_t before = await_beat(); system < WINDOW;) {
        uint32_t now = await_beat();
        system += (uint16_t)(now - before);
        engine += (uint16_t)((now >> 16) - (before >> 16));
        before = now;
    }
    return platform_scale(CONFIG_CLOCK_FREQUENCY, engine, system);
}
#else
static inline void await_beat(void) {}
#endif

void platform_start_timer(void) {
    cpu_flush_data_cache();
    cpu_flush_instruction_cache();
    /* The first wait may be short. By the end of the second, the CPU has fetched all that it can. */
    await_beat();
    await_beat();
    timer_run_write(1);
}

uint64_t platform_stop_timer(void) {
    timer_run_write(0);
    return timer_cycles_read();
}

void platform_show_error(bool on) {
    system_error_write(on);
}
