/* The values that the console holds, which its lines for verifying share with those for signing. */
#ifndef LINES_H
#define LINES_H

#include "sqisign.h"

typedef struct {
    bool key, signature, message; /* which of those it has */
    bool begun; /* the message so far is in a verification's sponge, unless a check has `failed` */
    failure failed;
    void (*absorb)(const uint8_t *more, size_t length); /* while a signature is reading the message */
    uint64_t cycles;
    engine_profile counters; /* as they stood when it had `begun` */
    size_t length;           /* of held_message */
} held_values;

extern held_values held;
extern public_key held_key;
extern signature held_signature;
extern uint8_t held_message[];

#endif
