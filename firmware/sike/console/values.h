/* What the console remembers between lines: the parameter set, and a pk, an sk and a ct of that set. */
#ifndef VALUES_H
#define VALUES_H

#include "console/hex.h"
#include "sike.h"

typedef enum { PK, SK, CT, VALUE_COUNT } value_kind;

extern const char value_names[VALUE_COUNT][3];
extern const sike_set *current_set;

size_t value_length(value_kind kind);

/* The stored bytes. Fails, and gives NULL, when there are none. */
const uint8_t *value_get(value_kind kind);

/* Stores value_length(kind) bytes. An sk brings its pk. */
void value_set(value_kind kind, const uint8_t *bytes);

/* Stores what the user gave if its length is right; otherwise fails, naming what it would suit.
 * A new sk is stored only after the line's deferred work has checked it. */
bool value_assign(value_kind kind, const hex_value *given);

/* Prints `name = HEX`, or fails. */
bool value_show(value_kind kind);

void values_wipe(void);

/* Selects the set with this lower-case name, with or without "sike", and wipes the values; or fails. */
bool values_use(const char *name);

#endif
