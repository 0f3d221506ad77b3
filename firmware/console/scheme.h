/* What a scheme that keeps keys adds to the console. Firmware that defines none of these gets none. */
#ifndef CONSOLE_SCHEME_H
#define CONSOLE_SCHEME_H

#include "commands.h"

const command *console_scheme_commands(void); /* its lines, up to one without a name */
void console_scheme_load(void);               /* gives the arithmetic its kernels */
void console_scheme_wipe(void);               /* forgets its keys */
void console_scheme_greet(void);              /* prints its part of the banner */
void console_scheme_describe(void);           /* prints its lines of `info` */

/* Generated: the lines `firmware` and `sets` of `info`. */
extern const char firmware_info[];

#endif
