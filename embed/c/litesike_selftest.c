#include "litesike_kernel.h" /* generated */
#include "litesike_known.h"  /* generated */
#include "litesike_registers.h"
#include "sponge.h"

#include <string.h>

/* The call goes by way of a list, so that each use of the DMA is tried. */
static const char *check_kernel(litesike_shower *show) {
    fp *const slots = FIELD_WORKSPACE(fp);
    uint8_t result[FIELD_BYTES];
    uint32_t words[8];
    engine_list list;
    engine_record(words, sizeof words / sizeof *words);
    kernel__selftest(ON(0), &slots[0], &slots[0], &slots[1]);
    engine_end_record(&list);
    field_open();
    field_write_bytes(0, &slots[0], known_x, FIELD_BYTES);
    field_write_bytes(0, &slots[1], known_y, FIELD_BYTES);
    engine_replay(&list);
    field_read_bytes(0, result, FIELD_BYTES, &slots[0]);
    const char *const fault = engine_close();
    if (fault != NULL) {
        return fault;
    }
    if (show != NULL) {
        show("kernel", result, sizeof result);
    }
    return memcmp(result, known_result, sizeof result) == 0 ? NULL : "a kernel gave a wrong answer";
}

const char *litesike_selftest(litesike_shower *show) {
    if (engine_identity_read() != LITESIKE_IDENTITY) {
        return "the core is absent, or is not the one that this driver was written for";
    }
    sponge_shake256();
    sponge_absorb(known_message, sizeof known_message);
    uint8_t digest[sizeof known_hash];
    sponge_finish(digest, sizeof digest);
    if (memcmp(digest, known_hash, sizeof digest) != 0) {
        return "Keccak gave a wrong answer";
    }
    const char *fault = check_kernel(show);
#if KNOWN_SCHEME
    fault = fault != NULL ? fault : litesike_check_scheme(show);
#endif
    return fault;
}
