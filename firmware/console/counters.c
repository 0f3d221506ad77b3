#include "counters.h"

#include "platform.h"
#include "print.h"

#include <generated/soc.h>

/* The engine counts its own clock, and the console speaks of the system's. */
void print_counters(const char *step, const engine_profile *start) {
    engine_profile end;
    engine_read_profile(&end);
    const uint32_t hz = platform_engine_hz();
    unsigned spent = platform_scale(end.transfers - start->transfers, CONFIG_CLOCK_FREQUENCY, hz);
    print("%s_transfers = %u\n", step, spent);
    for (unsigned tag = 0; tag < ENGINE_TAGS; tag++) {
        const unsigned products = end.tags[tag].products - start->tags[tag].products;
        spent = platform_scale(end.tags[tag].cycles - start->tags[tag].cycles, CONFIG_CLOCK_FREQUENCY, hz);
        if (spent || products)
            print("%s_tag%u = %u %u\n", step, tag, spent, products);
    }
}
