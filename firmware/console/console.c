/* Every buffer that a line needs is on the stack below console_serve_line, so one wipe clears them all. */
#include "console.h"

#include "commands.h"
#include "platform.h"
#include "print.h"
#include "scheme.h"

typedef enum { NO_ANSWER, ANSWER_OK, ANSWER_ERROR } answer;

static void parse(request *asked, line *input) {
    line_take_word(input, asked->name, sizeof asked->name);
    int next = line_skip_spaces(input);
    if (next == LINE_END) {
        asked->form = NOTHING;
    } else if (next == '=') {
        asked->form = ASSIGNMENT;
        line_take(input);
        hex_read(&asked->value, input);
    } else {
        line_take_word(input, asked->word, sizeof asked->word);
        asked->form = line_skip_spaces(input) == LINE_END ? ONE_WORD : TOO_MUCH;
    }
}

__attribute__((noinline)) static answer read_and_dispatch(void) {
    line input;
    request asked;
    line_open(&input);
    int first = line_skip_spaces(&input);
    bool silent = first == '#' || (first == LINE_END && input.state == LINE_SOUND);
    if (!silent)
        parse(&asked, &input);

    line_state state = line_close(&input);
    if (state == LINE_CANCELLED || (silent && state != LINE_OVERRUN))
        return NO_ANSWER;
    bool obeyed = state == LINE_SOUND ? command_dispatch(&asked) : line_fail(&input);
    return obeyed ? ANSWER_OK : ANSWER_ERROR;
}

void console_greet(void) {
    print("\n# LiteSIKE. SIKE was broken in 2022 and protects nothing.\n# ");
    console_scheme_greet();
    print("Type help.\n");
}

void console_serve_line(void) {
    answer outcome = read_and_dispatch();
    if (!command_finish())
        outcome = ANSWER_ERROR;
    platform_wipe_stack();
    if (outcome != NO_ANSWER) {
        platform_show_error(outcome == ANSWER_ERROR);
        print(outcome == ANSWER_OK ? "ok\n" : "\n");
    }
}
