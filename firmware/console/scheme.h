/* What firmware may add to the console. absent.c stands in for each function that it lacks. */
#ifndef CONSOLE_SCHEME_H
#define CONSOLE_SCHEME_H

#include "commands.h"

/* A scheme that keeps keys. */
const command *console_scheme_commands(void); /* its lines, up to one without a name */
void console_scheme_load(void);               /* gives the arithmetic its kernels */
void console_scheme_wipe(void);               /* forgets its keys */
void console_scheme_greet(void);              /* prints its part of the banner */
void console_scheme_describe(void);           /* prints its lines of `info` */

/* More lines, up to one without a name; and how they give the arithmetic back, erasing what they left. */
const command *extension_commands(void);
void extension_yield(void);

/* Generated: the lines `firmware` and `sets` of `info`. */
extern const char firmware_info[];

#endif
