/* The console's lines for keys and signing. */
#include "../lines.h"

#include <string.h>

#include "console/scheme.h"
#include "program.h"
#include "signer.h"
#include "sponge.h"

static struct {
    secret_key sk;
    bool present, checked;
} own;

/* The two readings of a long message must agree: one commitment must never answer two messages. */
static struct {
    commitment made;
    bool committed;
    uint64_t digest, first_digest; /* FNV-1a, against accidents */
} signing;

static void abandon(void) {
    held.absorb = NULL;
    held.begun = false;
    held.cycles = 0;
    sign_wipe(&signing, sizeof signing);
    sponge_shake256();
}

void console_scheme_wipe(void) {
    abandon();
    sign_wipe(&own, sizeof own);
}

static bool set_secret_key(const request *asked) {
    console_scheme_wipe();
    own.present = hex_check(&asked->value, asked->name, sizeof own.sk);
    memcpy(&own.sk, asked->value.bytes, own.present ? sizeof own.sk : 0);
    return own.present;
}

static bool keygen(void) {
    uint8_t seed[SEED_BYTES];
    secret_key made;
    abandon();
    if (!succeeded(random_draw(seed, sizeof seed))) {
        return false;
    }
    platform_start_timer();
    const failure failed = sqisign_keygen(&made, seed);
    const uint64_t cycles = platform_stop_timer();
    if (failed == NULL) {
        own.sk = made;
        own.present = own.checked = true;
        print_bytes("pk", (const uint8_t *)&made.pk, sizeof made.pk);
        print_count("cycles", cycles);
    }
    return succeeded(failed);
}

static bool has_key(void) {
    return own.present || fail("no sk yet: run keygen, or enter sk = HEX");
}

static bool show(const request *asked) {
    const bool is_public = strcmp(asked->word, "pk") == 0;
    if (!is_public && strcmp(asked->word, "sk") != 0) {
        return command_usage(asked);
    }
    if (has_key()) {
        print_bytes(asked->word, (const uint8_t *)&own.sk, is_public ? sizeof own.sk.pk : sizeof own.sk);
    }
    return own.present;
}

/* A pasted record's key may never sign, so it is checked only now. */
static bool check_key(void) {
    uint8_t random[SEED_BYTES] = {0};
    abandon();
    if (own.present && !own.checked) {
        (void)platform_entropy(random, sizeof random); /* which leaves a seeded generator where it is */
        return own.checked = succeeded(sqisign_check_key(&own.sk, random));
    }
    return has_key();
}

static void absorb(const uint8_t *more, size_t length) {
    sponge_absorb(more, length);
    for (size_t i = 0; i < length; i++) {
        signing.digest = (signing.digest ^ more[i]) * 0x100000001B3U;
    }
}

static void read_message(void) {
    signing.first_digest = signing.digest;
    signing.digest = 0xCBF29CE484222325U;
    absorb(held_message, held.length);
    held.absorb = absorb;
}

static bool draw_seed(uint8_t seed[SEED_BYTES]) {
    return check_key() && (held.message || fail("no msg = HEX yet")) &&
           succeeded(random_draw(seed, SEED_BYTES));
}

static bool begin(void) {
    uint8_t random[SEED_BYTES];
    if (!draw_seed(random)) {
        return false;
    }
    platform_start_timer();
    sign_begin(&own.sk, random);
    read_message();
    held.cycles = platform_stop_timer();
    return true;
}

static bool commit(const uint8_t *known_seed) {
    platform_start_timer();
    const failure failed = known_seed != NULL
                               ? sign_commit_for_known_answer(&signing.made, &own.sk, known_seed)
                               : sign_commit(&signing.made, &own.sk);
    read_message();
    held.cycles += platform_stop_timer();
    signing.committed = true;
    if (failed != NULL) {
        abandon();
    }
    return succeeded(failed);
}

static bool again(void) {
    return held.absorb != NULL && held.message && !signing.committed
               ? commit(NULL)
               : fail("`sign again` comes once, after `sign begin`");
}

static bool end(void) {
    failure failed = "the message's two readings differ";
    if (held.message && signing.committed && signing.digest == signing.first_digest) {
        platform_start_timer();
        failed = sign_end(&held_signature, &signing.made, &own.sk);
        held.cycles += platform_stop_timer();
    }
    if (failed == NULL) {
        print_bytes("signature", (const uint8_t *)&held_signature, sizeof held_signature);
        print_count("cycles", held.cycles);
        held_key = own.sk.pk;
    }
    held.key = held.signature = failed == NULL;
    abandon();
    return succeeded(failed);
}

static bool sign(void) {
    return (held.absorb != NULL || (begin() && commit(NULL))) && end();
}

static bool sign_known_answer(void) {
    uint8_t seed[SEED_BYTES];
    if (!random_is_seeded()) {
        return fail("a known answer needs its seed = HEX");
    }
    if (!draw_seed(seed) || !commit(seed)) {
        return false;
    }
    signing.first_digest = signing.digest;
    return end();
}

static bool sign_in_parts(const request *asked) {
    const bool begins = strcmp(asked->word, "begin") == 0;
    if (!begins && strcmp(asked->word, "again") != 0) {
        return command_usage(asked);
    }
    command_defer(begins ? begin : again);
    return true;
}

const command *console_scheme_commands(void) {
    static const command commands[] = {
        {"keygen", "", .run = keygen, "make a key pair"},
        {"sk", "= HEX", .obey = set_secret_key, "set the secret key"},
        {"show", "pk|sk", .obey = show, "print a key"},
        {"check", "", .run = check_key, "check sk against its public key, as its first signature would"},
        {"sign", "", .run = sign, "sign msg"},
        {"sign", "begin|again", .obey = sign_in_parts,
         "start the first or the second reading of a long message"},
        {"sign_known_answer", "", .run = sign_known_answer,
         "sign on the raw seed: to do so twice gives sk away"},
        {0},
    };
    return commands;
}
