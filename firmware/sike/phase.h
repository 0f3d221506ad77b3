/* The parts of an operation that the trigger pin can be tied to. */
#ifndef SIKE_PHASE_H
#define SIKE_PHASE_H

#include "engine.h"

typedef enum { PHASE_VALIDATION, PHASE_LADDER, PHASE_WALK, PHASE_INVERSION, PHASE_OTHER } sike_phase;

/* The calls queued from now on belong to `phase`. */
#if ENGINE_OVERLAPS
void phase_enter(sike_phase phase);
#else
static inline void phase_enter(sike_phase phase) {
    (void)phase;
}
#endif

#endif
