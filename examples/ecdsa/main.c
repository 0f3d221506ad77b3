/* A console with one more line: `verify = HEX`, of the key, the hash and the signature. */
#include "ecdsa.h"
#include "program.h"

static bool verify(const request *asked) {
    const uint8_t *bytes = asked->value.bytes;
    if (!hex_check(&asked->value, "the key, hash and signature", 5 * ECDSA_BYTES)) {
        return false;
    }
    platform_start_timer();
    const char *const cause = ecdsa_verify(bytes, bytes + 2 * ECDSA_BYTES, bytes + 3 * ECDSA_BYTES);
    const uint64_t cycles = platform_stop_timer();
    print(cause == NULL ? "verdict = valid\n" : "verdict = invalid\ncause = %s\n", cause);
    print_count("cycles", cycles);
    return true;
}

int main(void) {
    static const command commands[] = {
        {"verify", "= HEX", .obey = verify, "check x, y, hash, r and s, of 32 bytes each"}, {0}};
    program_serve(commands);
}
