#include "phase.h"

#include "kernels.h"
#include "prepared.h"
#include "sike.h"

#include <string.h>

/* The phases, and then the kernels. */
static const struct {
    const char *name;
    uint32_t tag;
} triggers[] = {
    [PHASE_VALIDATION] = {"validation", 0},
    [PHASE_LADDER] = {"ladder", 0},
    [PHASE_WALK] = {"walk", 0},
    [PHASE_INVERSION] = {"inversion", 0},
    {"ladder_step", KERNEL_LADDER_STEP},
    {"table_step", KERNEL_TABLE_STEP},
    {"double", KERNEL_DOUBLE},
    {"triple", KERNEL_TRIPLE},
    {"isogeny3", KERNEL_ISOGENY3},
    {"isogeny4", KERNEL_ISOGENY4},
    {"evaluate3", KERNEL_EVALUATE3},
    {"evaluate4", KERNEL_EVALUATE4},
};

static uint32_t marked_phases, marked_tags;

void phase_enter(sike_phase phase) {
    engine_mark(marked_phases >> phase & 1 ? UINT32_MAX : marked_tags);
}

const char *sike_trigger_name(size_t number) {
    return number < sizeof triggers / sizeof *triggers ? triggers[number].name : NULL;
}

static inline void mark_variant(unsigned original, unsigned variant) {
    marked_tags |= (marked_tags >> original & 1) << variant;
}

bool sike_set_trigger(const char *name) {
    size_t i = 0;
    while (name != NULL && strcmp(name, triggers[i].name) != 0) {
        if (sike_trigger_name(++i) == NULL) {
            return false;
        }
    }
    prepared_forget();
    marked_phases = name != NULL && i < PHASE_OTHER ? 1U << i : 0;
    marked_tags = name != NULL && i >= PHASE_OTHER ? 1U << triggers[i].tag : 0;
#ifdef KERNEL_LADDER_STEP_ON_START
    mark_variant(KERNEL_LADDER_STEP, KERNEL_LADDER_STEP_ON_START);
#endif
#ifdef KERNEL_DOUBLE_ON_START
    mark_variant(KERNEL_DOUBLE, KERNEL_DOUBLE_ON_START);
#endif
#ifdef KERNEL_EVALUATE4_TRIO
    mark_variant(KERNEL_EVALUATE3, KERNEL_EVALUATE3_TRIO);
    mark_variant(KERNEL_EVALUATE4, KERNEL_EVALUATE4_TRIO);
#endif
    return true;
}
