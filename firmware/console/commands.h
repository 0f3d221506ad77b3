/* The console's vocabulary. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "hex.h"

enum { WORD_SIZE = 24 };

/* What follows a line's first word. */
typedef enum { NOTHING, ONE_WORD, ASSIGNMENT, TOO_MUCH } line_form;

typedef struct {
    char name[WORD_SIZE];
    line_form form;
    char word[WORD_SIZE]; /* of ONE_WORD */
    hex_value value;      /* of ASSIGNMENT */
} request;

/* Work that is left until the request's buffers are off the stack, because it needs the room. */
typedef bool action(void);

typedef struct {
    const char *name;
    const char *operand; /* as `help` shows it. Empty for NOTHING; starts with '=' for an ASSIGNMENT. */
    union {
        action *run; /* when there is no operand */
        bool (*obey)(const request *asked);
    };
    const char *summary; /* NULL keeps it out of `help` */
} command;

/* Obeys the request, or leaves that to command_finish, or fails. */
bool command_dispatch(const request *asked);

/* For a scheme's `obey`: leaves the rest of its work, which may use the engine, to command_finish. */
void command_defer(action *rest);

/* Runs what the last request left, if anything. */
bool command_finish(void);

/* An `obey` for the lines of a known-answer file that need nothing done. */
bool command_ignore(const request *asked);

/* Fails with the forms that the request's line can take. */
bool command_usage(const request *asked);

#endif
