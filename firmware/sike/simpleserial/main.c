/* The KEM as a target for ChipWhisperer: docs/chipwhisperer.md has the commands. The host chooses every
 * random byte of the scheme, and can read every key. */
#include <string.h>

#include "frames.h"
#include "platform.h"
#include "sike.h"

enum { VERSION_2_1 = 3, BLOCK_BYTES = 128, NAME_BYTES = 32 };
enum { STOCK = 0x01, STOCK_TEXT = 1, STOCK_KEY = 2, STOCK_REPLY_BYTES = 16 }; /* what capture_trace sends */

static const sike_set *set = sike_sets;
static char trigger[NAME_BYTES] = "ladder"; /* empty for none */

typedef enum { PK, SK, CT, VALUE_COUNT } value_kind;

static struct {
    _Alignas(4) uint8_t pk[SIKE_MAX_PK_BYTES];
    _Alignas(4) uint8_t sk[SIKE_MAX_SK_BYTES];
    _Alignas(4) uint8_t ct[SIKE_MAX_CT_BYTES];
    _Alignas(4) uint8_t ss[SIKE_MAX_SS_BYTES];
    uint32_t blocks[VALUE_COUNT]; /* a bit for each one that has been set */
    bool scalar_is_new;           /* so pk, and the rest of sk, are still to be made */
    bool sk_is_checked;
} held;

static size_t length_of(value_kind kind) {
    return kind == PK ? set->pk_bytes : kind == SK ? set->sk_bytes : set->ct_bytes;
}

static uint32_t all_blocks(value_kind kind) {
    return (1U << (length_of(kind) + BLOCK_BYTES - 1) / BLOCK_BYTES) - 1;
}

static bool is_set(value_kind kind) {
    return held.blocks[kind] == all_blocks(kind);
}

static frame_status status_of(sike_fault fault) {
    return fault == NULL                             ? FRAME_OK
           : strcmp(fault, SIKE_BAD_PUBLIC_KEY) == 0 ? FRAME_BAD_PUBLIC_KEY
           : strcmp(fault, SIKE_BAD_SECRET_KEY) == 0 ? FRAME_BAD_SECRET_KEY
                                                     : FRAME_ENGINE_FAULT;
}

static bool set_trigger(const char *name) {
    return sike_set_trigger(*name ? name : NULL);
}

/* Starting the timer puts the caches and the clocks in a fixed state, so that traces line up. */
static void arm(void) {
    set_trigger(trigger);
    platform_start_timer();
}

static frame_status disarm(sike_fault fault, const uint8_t *result, size_t length) {
    platform_stop_timer();
    sike_set_trigger(NULL);
    if (fault == NULL && length > 0) {
        frame_send('r', result, length);
    }
    return status_of(fault);
}

/* Fills `to` with the data, and then with zeros. */
static bool padded(uint8_t *to, size_t size, const frame *asked) {
    if (asked->length > size) {
        return false;
    }
    memset(to, 0, size);
    memcpy(to, asked->data, asked->length);
    return true;
}

static frame_status use(const frame *asked) {
    const sike_set *named = asked->length > 0 ? sike_sets : set;
    while (asked->length > 0 && strcmp(named->name, (const char *)asked->data) != 0) {
        if (++named == sike_sets + SIKE_SET_COUNT) {
            return FRAME_UNKNOWN_NAME;
        }
    }
    set = named;
    memset(&held, 0, sizeof held);
    const uint16_t sizes[] = {set->pk_bytes, set->sk_bytes,      set->ct_bytes,
                              set->ss_bytes, set->message_bytes, set->scalar_bytes};
    frame_send('r', sizes, sizeof sizes);
    return FRAME_OK;
}

static frame_status choose_trigger(const frame *asked) {
    const char *name = (const char *)asked->data;
    if (asked->length >= sizeof trigger || !set_trigger(name)) {
        return FRAME_UNKNOWN_NAME;
    }
    sike_set_trigger(NULL);
    memcpy(trigger, name, asked->length + 1U);
    return FRAME_OK;
}

static sike_fault make_keys(const uint8_t *coins) {
    const sike_fault fault = sike_keygen(set, held.pk, held.sk, coins, coins + set->message_bytes);
    held.blocks[PK] = fault == NULL ? all_blocks(PK) : 0;
    held.blocks[SK] = fault == NULL ? all_blocks(SK) : 0;
    held.scalar_is_new = false;
    held.sk_is_checked = true;
    return fault;
}

static sike_fault make_ciphertext(const uint8_t *pk, const uint8_t *message) {
    const sike_fault fault = sike_encaps(set, held.ct, held.ss, pk, message);
    held.blocks[CT] = fault == NULL ? all_blocks(CT) : 0;
    return fault;
}

/* Makes the keys of a new scalar. That waits until they are needed, as a scalar's sender soon gives up. */
static frame_status catch_up(void) {
    return held.scalar_is_new ? status_of(make_keys(held.sk)) : FRAME_OK;
}

/* Whether an operation may use that value. A secret key comes in blocks, so its first use checks it. */
static frame_status require(value_kind kind) {
    frame_status status = catch_up();
    if (status == FRAME_OK && !is_set(kind)) {
        return FRAME_NOT_SET;
    }
    if (status == FRAME_OK && kind == SK && !held.sk_is_checked) {
        status = status_of(sike_check_secret_key(set, held.sk));
        held.sk_is_checked = status == FRAME_OK;
    }
    return status;
}

/* Writes the block that the subcommand numbers, or with no data reads it. */
static frame_status move_block(const frame *asked, value_kind kind, uint8_t *value) {
    const size_t size = length_of(kind), at = (size_t)asked->subcommand * BLOCK_BYTES;
    const size_t length = size - at < BLOCK_BYTES ? size - at : BLOCK_BYTES;
    if (at >= size || (asked->length != 0 && asked->length != length)) {
        return FRAME_BAD_LENGTH;
    }
    const frame_status status = catch_up();
    const uint32_t block = 1U << asked->subcommand;
    if (status != FRAME_OK) {
        return status;
    }
    if (asked->length > 0) {
        memcpy(value + at, asked->data, length);
        held.blocks[kind] |= block;
        held.sk_is_checked &= kind != SK;
    } else if (held.blocks[kind] & block) {
        frame_send('r', value + at, length);
    } else {
        return FRAME_NOT_SET;
    }
    return FRAME_OK;
}

static frame_status keygen(const frame *asked) {
    if (asked->length != set->message_bytes + set->scalar_bytes) {
        return FRAME_BAD_LENGTH;
    }
    arm();
    return disarm(make_keys(asked->data), NULL, 0);
}

static frame_status encaps(const frame *asked) {
    const frame_status status = asked->length == set->message_bytes ? require(PK) : FRAME_BAD_LENGTH;
    if (status != FRAME_OK) {
        return status;
    }
    arm();
    return disarm(make_ciphertext(held.pk, asked->data), held.ss, set->ss_bytes);
}

static frame_status decaps(size_t reply_bytes) {
    const frame_status status = is_set(CT) ? require(SK) : FRAME_NOT_SET;
    if (status != FRAME_OK) {
        return status;
    }
    arm();
    return disarm(sike_decaps(set, held.ss, held.ct, held.sk), held.ss, reply_bytes);
}

/* A key is the secret scalar. A text is the message of a ciphertext, of which only decaps is marked. */
static frame_status stock(const frame *asked) {
    _Alignas(4) uint8_t message[SIKE_MAX_MESSAGE_BYTES];
    uint8_t *const scalar = held.sk + set->message_bytes;
    if (asked->subcommand == STOCK_KEY) {
        const bool fits = padded(scalar, set->scalar_bytes, asked);
        held.scalar_is_new |= fits;
        return fits ? FRAME_OK : FRAME_BAD_LENGTH;
    }
    if (asked->subcommand != STOCK_TEXT) {
        return FRAME_BAD_COMMAND;
    }
    frame_status status = padded(message, set->message_bytes, asked) ? require(SK) : FRAME_BAD_LENGTH;
    if (status == FRAME_OK) {
        status = status_of(make_ciphertext(scalar + set->scalar_bytes, message));
    }
    return status == FRAME_OK ? decaps(STOCK_REPLY_BYTES) : status;
}

static frame_status obey(const frame *asked) {
    static const uint8_t commands[] = {'v', 'w', STOCK, 'u', 't', 'P', 'S', 'C', 'G', 'E', 'D'};
    switch (asked->command) {
    case 'v':
        frame_send('r', (const uint8_t[]){VERSION_2_1}, 1);
        return FRAME_OK;
    case 'w':
        frame_send('r', commands, sizeof commands);
        return FRAME_OK;
    case STOCK:
        return stock(asked);
    case 'u':
        return use(asked);
    case 't':
        return choose_trigger(asked);
    case 'P':
        return move_block(asked, PK, held.pk);
    case 'S':
        return move_block(asked, SK, held.sk);
    case 'C':
        return move_block(asked, CT, held.ct);
    case 'G':
        return keygen(asked);
    case 'E':
        return encaps(asked);
    case 'D':
        return asked->length == 0 ? decaps(set->ss_bytes) : FRAME_BAD_LENGTH;
    default:
        return FRAME_BAD_COMMAND;
    }
}

int main(void) {
    static frame asked;
    sike_init();
    for (;;) {
        frame_status status = frame_receive(&asked);
        status = status == FRAME_OK ? obey(&asked) : status;
        platform_show_error(status != FRAME_OK);
        frame_send('e', (const uint8_t[]){(uint8_t)status}, 1);
    }
}
