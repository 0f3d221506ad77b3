/* The console's lines. `verify` uses up its values, so a line that was lost never leaves an older one in
 * force. */
#include "lines.h"

#include <string.h>

#include "console/counters.h"
#include "program.h"
#include "sponge.h"

held_values held;
public_key held_key;
signature held_signature;

/* A line may be twice as long as usual, to hold any record of NIST's. */
enum { USUAL_BYTES = LINE_LIMIT / 2 };
static _Alignas(4) uint8_t beyond[USUAL_BYTES];
_Alignas(4) uint8_t held_message[2 * USUAL_BYTES];

/* A value that comes after `more` starts afresh. */
static void expect_value(bool *present) {
    if (held.begun || held.absorb != NULL) {
        memset(&held, 0, sizeof held);
    }
    *present = false;
}

static bool take(void *to, size_t length, bool *present, const request *asked) {
    expect_value(present);
    *present = hex_check(&asked->value, asked->name, length);
    memcpy(to, asked->value.bytes, length);
    return *present;
}

static bool set_key(const request *asked) {
    return take(&held_key, sizeof held_key, &held.key, asked);
}

static bool set_signature(const request *asked) {
    return take(&held_signature, sizeof held_signature, &held.signature, asked);
}

static bool is_whole_bytes(const request *asked) {
    return hex_check(&asked->value, asked->name, (asked->value.digits + 1) / 2);
}

static bool take_message(const request *asked, size_t skipped) {
    expect_value(&held.message);
    if (!is_whole_bytes(asked)) {
        return false;
    }
    if (asked->value.digits / 2 < skipped) {
        return fail("sm has %u bytes, and its signature alone needs %u", asked->value.digits / 2,
                    (unsigned)skipped);
    }
    held.length = asked->value.digits / 2 - skipped;
    memcpy(held_message, asked->value.bytes + skipped, USUAL_BYTES - skipped);
    memcpy(held_message + USUAL_BYTES - skipped, beyond, sizeof beyond);
    return held.message = true;
}

static bool set_message(const request *asked) {
    return take_message(asked, 0);
}

static bool set_signed_message(const request *asked) {
    held.signature = take_message(asked, sizeof held_signature);
    memcpy(&held_signature, asked->value.bytes, sizeof held_signature);
    return held.signature;
}

/* Hashes `more` of the message, once all that precedes it is done. */
static bool advance(const uint8_t *more, size_t length, bool to_the_end) {
    if (!held.key || !held.signature || !held.message) {
        return fail("no %s = HEX yet", !held.key ? "pk" : !held.signature ? "sm = HEX or signature" : "msg");
    }
    const char *fault = NULL;
    if (!held.begun) {
        engine_read_profile(&held.counters);
    }
    platform_start_timer();
    if (!held.begun) {
        _Alignas(4) curve_bytes commitment;
        held.absorb = NULL;
        field_open();
        held.failed = verify_begin(&held_key, &held_signature, commitment);
        fault = engine_close();
        sponge_absorb(held_message, held.failed ? 0 : held.length);
        held.begun = true;
    }
    if (!held.failed) {
        sponge_absorb(more, length);
        held.failed = to_the_end ? verify_end(&held_signature) : NULL;
    }
    held.cycles += platform_stop_timer();
    held.message = fault == NULL;
    return succeeded(fault);
}

static bool append(const uint8_t *more, size_t length) {
    if (held.absorb == NULL) {
        return advance(more, length, false);
    }
    platform_start_timer();
    held.absorb(more, length);
    held.cycles += platform_stop_timer();
    return true;
}

static bool extend_message(const request *asked) {
    if (!is_whole_bytes(asked)) {
        return held.message = false;
    }
    const size_t length = asked->value.digits / 2, first = length < USUAL_BYTES ? length : USUAL_BYTES;
    return append(asked->value.bytes, first) && append(beyond, length - first);
}

/* Reads one line of base64 into `beyond`, straight from the UART. Returns its bytes, or -1 if it is bad. */
static int read_base64(void) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { DIGITS = sizeof alphabet - 1, DIGIT_BITS = 6 };
    uint8_t value_of[UINT8_MAX + 1];
    memset(value_of, DIGITS, sizeof value_of);
    for (unsigned value = 0; value < DIGITS; value++) {
        value_of[(uint8_t)alphabet[value]] = (uint8_t)value;
    }

    int c = platform_getc();
    if (c == '\n') { /* of the command's CR LF */
        c = platform_getc();
    }
    size_t length = 0;
    uint32_t bits = 0, count = 0;
    for (; value_of[(uint8_t)c] < DIGITS && length < sizeof beyond; c = platform_getc()) {
        bits = bits << DIGIT_BITS | value_of[(uint8_t)c];
        count += DIGIT_BITS;
        if (count >= 8) {
            count -= 8;
            beyond[length++] = (uint8_t)(bits >> count);
        }
    }
    bool sound = count < DIGIT_BITS;
    for (; c != '\n' && c != '\r' && c != PLATFORM_OVERRUN; c = platform_getc()) {
        sound &= c == '=';
    }
    return sound && c != PLATFORM_OVERRUN ? (int)length : -1;
}

/* As `more`, for programs: the console's line editor takes seven times as long over a byte. */
static bool extend_by_block(void) {
    const int length = read_base64();
    if (length < 0) {
        held.message = false;
        return fail("the line after `block` must be base64 of fewer than %u bytes", (unsigned)sizeof beyond);
    }
    return append(beyond, (size_t)length);
}

static bool give_verdict(bool with_counters) {
    if (!advance(held_message, 0, true)) {
        return false;
    }
    print(held.failed ? "verdict = invalid\ncheck = %s\n" : "verdict = valid\n", held.failed);
    print_count("cycles", held.cycles);
    if (with_counters) {
        print_counters("verify", &held.counters);
    }
    memset(&held, 0, sizeof held);
    return true;
}

static bool verify(void) {
    return give_verdict(false);
}

static bool profile(void) {
    return give_verdict(true);
}

/* signer/lines.c comes first, where there is room for it. */
static bool cannot_sign(void) {
    return fail("this build has too little RAM for the signer, and only verifies");
}

static const command commands[] = {
    {"pk", "= HEX", .obey = set_key, "set the public key"},
    {"signature", "= HEX", .obey = set_signature, "set the signature"},
    {"msg", "= HEX", .obey = set_message, "set the message"},
    {"sm", "= HEX", .obey = set_signed_message, "set the signature, and the message that follows it"},
    {"more", "= HEX", .obey = extend_message, "go on with a long message"},
    {"block", "", .run = extend_by_block, "the same, with the next line in base64"},
    {"verify", "", .run = verify, "give the verdict, and forget all three"},
    {"profile", "", .run = profile, "verify, and read the engine's counters"},
    {"count", "= N", .obey = command_ignore, NULL},
    {"mlen", "= N", .obey = command_ignore, NULL},
    {"smlen", "= N", .obey = command_ignore, NULL},
    {"sk", "= HEX", .obey = command_ignore, NULL},
    {"keygen", "", .run = cannot_sign, NULL},
    {"check", "", .run = cannot_sign, NULL},
    {"sign", "", .run = cannot_sign, NULL},
    {0},
};

int main(void) {
    print("# SQIsign-p%u_%u: unaudited, and not constant-time.", TWOS, COFACTOR);
    line_limit = 2 * LINE_LIMIT;
    hex_beyond = beyond;
    program_serve(commands);
}
