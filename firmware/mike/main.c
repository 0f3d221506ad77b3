/* The console's lines. */
#include "mike.h"

#include <string.h>

#include "console/counters.h"
#include "console/scheme.h"
#include "masked.h" /* generated */
#include "program.h"

static struct {
    uint8_t sk[SK_BYTES], pk[PK_BYTES], peer[PK_BYTES];
    bool has_sk, has_pk, has_peer;
} held;

void console_scheme_wipe(void) {
    memset(&held, 0, sizeof held);
}

/* Without entropy, a count still gives each operation other masks. */
static const uint8_t *draw_noise(uint8_t noise[NOISE_BYTES]) {
    static uint32_t count;
    memset(noise, 0, NOISE_BYTES);
    (void)platform_entropy(noise + sizeof count, NOISE_BYTES - sizeof count);
    count++;
    memcpy(noise, &count, sizeof count);
    return MASKED ? noise : NULL;
}

static bool take_key(const uint8_t sk[SK_BYTES], uint64_t *cycles) {
    uint8_t pk[PK_BYTES], noise[NOISE_BYTES];
    const uint8_t *const drawn = draw_noise(noise);
    platform_start_timer();
    const failure failed = mike_public_key(pk, sk, drawn);
    *cycles = platform_stop_timer();
    if (failed == NULL) {
        memmove(held.sk, sk, SK_BYTES);
        memcpy(held.pk, pk, PK_BYTES);
        held.has_sk = held.has_pk = true;
    }
    return succeeded(failed);
}

static bool keygen(void) {
    uint8_t sk[SK_BYTES];
    uint64_t cycles;
    if (!succeeded(random_draw(sk, sizeof sk))) {
        return false;
    }
    (void)mike_clamp(sk);
    if (!take_key(sk, &cycles)) {
        return false;
    }
    print_bytes("pk", held.pk, PK_BYTES);
    print_count("cycles", cycles);
    return true;
}

/* A line that is refused leaves no older value in force. */
static bool set_secret_key(const request *asked) {
    memcpy(held.sk, asked->value.bytes, SK_BYTES);
    held.has_pk = false;
    held.has_sk = hex_check(&asked->value, asked->name, SK_BYTES) &&
                  (mike_clamp(held.sk) || fail("sk must be 3 modulo 8, and below 2^%u", STEPS));
    memset(held.sk, 0, held.has_sk ? 0 : SK_BYTES);
    return held.has_sk;
}

static bool set_peer(const request *asked) {
    memcpy(held.peer, asked->value.bytes, PK_BYTES);
    return held.has_peer = hex_check(&asked->value, asked->name, PK_BYTES);
}

static bool has_key(void) {
    return held.has_sk || fail("no sk yet: run keygen, or enter sk = HEX");
}

static bool show_public_key(void) {
    uint64_t cycles;
    if (has_key() && (held.has_pk || take_key(held.sk, &cycles))) {
        print_bytes("pk", held.pk, PK_BYTES);
    }
    return held.has_pk;
}

static bool show(const request *asked) {
    if (strcmp(asked->word, "pk") == 0) {
        command_defer(show_public_key);
        return true;
    }
    if (strcmp(asked->word, "sk") != 0) {
        return command_usage(asked);
    }
    if (has_key()) {
        print_bytes("sk", held.sk, SK_BYTES);
    }
    return held.has_sk;
}

static bool shared(void) {
    uint8_t ss[SS_BYTES], noise[NOISE_BYTES];
    if (!has_key() || !(held.has_peer || fail("no pk yet: enter the other party's, as pk = HEX"))) {
        return false;
    }
    const uint8_t *const drawn = draw_noise(noise);
    platform_start_timer();
    const failure failed = mike_shared(ss, held.peer, held.sk, drawn);
    const uint64_t cycles = platform_stop_timer();
    if (failed == NULL) {
        print_bytes("ss", ss, sizeof ss);
        print_count("cycles", cycles);
    }
    return succeeded(failed);
}

static bool profile(void) {
    engine_profile start;
    engine_read_profile(&start);
    if (!shared()) {
        return false;
    }
    print_counters("shared", &start);
    return true;
}

void console_scheme_describe(void) {
    print(MASKED ? "protect = yes\n" : "");
}

int main(void) {
    static const command commands[] = {
        {"keygen", "", .run = keygen, "make a key pair"},
        {"sk", "= HEX", .obey = set_secret_key, "set your secret key"},
        {"pk", "= HEX", .obey = set_peer, "set the other party's public key"},
        {"show", "pk|sk", .obey = show, "print one of your own keys"},
        {"shared", "", .run = shared, "validate the other party's key, and print the shared secret"},
        {"profile", "", .run = profile, "the same, and read the engine's counters"},
        {0},
    };
    print("# MIKE-p%u is new and unaudited. No security is claimed for it.", TWOS);
    program_serve(commands);
}
