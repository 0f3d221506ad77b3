#include "values.h"

#include <string.h>

#include "catalogue.h"
#include "console/commands.h"
#include "console/print.h"
#include "prepared.h"
#include "secret.h"

const char value_names[VALUE_COUNT][3] = {"pk", "sk", "ct"};
const sike_set *current_set = sike_sets;

static struct {
    _Alignas(4) uint8_t pk[SIKE_MAX_PK_BYTES];
    _Alignas(4) uint8_t sk[SIKE_MAX_SK_BYTES];
    _Alignas(4) uint8_t ct[SIKE_MAX_CT_BYTES];
    _Alignas(4) uint8_t unchecked_sk[SIKE_MAX_SK_BYTES];
    bool present[VALUE_COUNT];
} stored;

static uint8_t *const storage[VALUE_COUNT] = {stored.pk, stored.sk, stored.ct};

size_t value_length(value_kind kind) {
    return kind == PK ? current_set->pk_bytes : kind == SK ? current_set->sk_bytes : current_set->ct_bytes;
}

const uint8_t *value_get(value_kind kind) {
    if (stored.present[kind])
        return storage[kind];
    fail("no %s yet: run %s, or enter %s = HEX", value_names[kind], kind == CT ? "encaps" : "keygen",
         value_names[kind]);
    return NULL;
}

void value_set(value_kind kind, const uint8_t *bytes) {
    memcpy(storage[kind], bytes, value_length(kind));
    stored.present[kind] = true;
    if (kind == SK) {
        memcpy(stored.pk, bytes + current_set->message_bytes + current_set->scalar_bytes,
               current_set->pk_bytes);
        stored.present[PK] = true;
    }
}

/* A compressed set's files of 2019 had no twin bits in pk, no x(K) in sk, and three scalars in ct. */
static unsigned length_in_2019(value_kind kind) {
    const sike_set *set = current_set;
    const unsigned pk = set->pk_bytes - 1U, sk = set->message_bytes + set->scalar_bytes + pk;
    return kind == PK ? pk : kind == SK ? sk : (unsigned)set->ct_bytes - set->scalar_bytes;
}

static void suggest(value_kind wanted, unsigned digits) {
    const unsigned scalar = 2U * current_set->scalar_bytes;
    if (wanted == SK && (digits == scalar || digits == scalar + 2U * current_set->message_bytes)) {
        print("; it lacks its public key");
        return;
    }
    if (CATALOGUE_COMPRESSED && digits == 2 * length_in_2019(wanted)) {
        print("; that suits the format of 2019, which round 3 replaced");
        return;
    }
    for (const catalogue_entry *set = catalogue; set < catalogue + CATALOGUE_COUNT; set++) {
        for (unsigned kind = 0; kind < VALUE_COUNT; kind++) {
            if (2U * set->lengths[kind] == digits) {
                print("; that suits the %s of %s", value_names[kind], set->name);
                return;
            }
        }
    }
}

static bool admit_secret_key(void) {
    prepared_make(current_set, WALK_KEYGEN, WALK_KEYGEN);
    const bool matches = succeeded(sike_check_secret_key(current_set, stored.unchecked_sk));
    if (matches)
        value_set(SK, stored.unchecked_sk);
    memset(stored.unchecked_sk, 0, sizeof stored.unchecked_sk);
    return matches;
}

bool value_assign(value_kind kind, const hex_value *given) {
    unsigned length = (unsigned)value_length(kind);
    if (!hex_check(given, value_names[kind], length)) {
        if (!given->bad_column) {
            print(" for %s", current_set->name);
            suggest(kind, given->digits);
        }
        return false;
    }
    if (kind == SK && !(stored.present[SK] && same_bytes(stored.sk, given->bytes, length))) {
        memcpy(stored.unchecked_sk, given->bytes, length);
        command_defer(admit_secret_key);
    } else {
        value_set(kind, given->bytes);
    }
    return true;
}

bool value_show(value_kind kind) {
    const uint8_t *bytes = value_get(kind);
    if (bytes)
        print_bytes(value_names[kind], bytes, value_length(kind));
    return bytes != NULL;
}

void values_wipe(void) {
    memset(&stored, 0, sizeof stored);
}

static const char *past_separator(const char *text) {
    return text + (*text == '-' || *text == '_');
}

/* As SIKE-p434-compressed is SIKEp434_compressed. */
static bool same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a = past_separator(a);
        b = past_separator(b);
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

bool values_use(const char *name) {
    enum { PREFIX = sizeof "sike" - 1 };
    const char *bare = strncmp(name, "sike", PREFIX) == 0 ? name + PREFIX : name;
    for (unsigned i = 0; i < SIKE_SET_COUNT; i++) {
        const char *known = sike_sets[i].name + PREFIX;
        if (CATALOGUE_COMPRESSED ? same_name(bare, known) : strcmp(bare, known) == 0) {
            current_set = &sike_sets[i];
            values_wipe();
            return true;
        }
    }
    fail("no set '%s' in this build, which has", name);
    for (unsigned i = 0; i < SIKE_SET_COUNT; i++)
        print(" %s", sike_sets[i].name);
    for (; *name != '\0'; name++) {
        if (strcmp(name, "compressed") == 0)
            print("; give `sim` the --set");
    }
    return false;
}
