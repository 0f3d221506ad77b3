/* Reads lines of three numbers in hex, and raises the first to the second modulo the third. */
#include <ctype.h>
#include <string.h>

#include "modular.h"
#include "program.h"

enum { WORDS = (MODULAR_MOST_BITS + 31) / 32, DIGITS = 8 * WORDS };

/* Gives the count of its digits, or 0 if the next word of the line is no number that fits. */
static size_t take_number(uint32_t words[WORDS], const char **line) {
    const char *text = *line + strspn(*line, " \t");
    text += strncmp(text, "0x", 2) == 0 ? 2 : 0;
    const size_t digits = strspn(text, "0123456789abcdefABCDEF");
    *line = text + digits;
    memset(words, 0, WORDS * sizeof *words);
    for (size_t i = 0; i < digits && digits <= DIGITS; i++) {
        const unsigned c = (unsigned char)text[digits - 1 - i];
        words[i / 8] |= (c % 16 + 9 * (c / 64)) << i % 8 * 4;
    }
    return digits <= DIGITS && isspace((unsigned char)**line) ? digits : 0;
}

int main(void) {
    static char line[3 * (DIGITS + 4)];
    residue *const x = ENGINE_WORKSPACE(residue);
    while (fgets(line, sizeof line, stdin)) {
        uint32_t base[WORDS], exponent[WORDS], modulus[WORDS];
        const char *rest = line;
        const size_t base_digits = take_number(base, &rest), bits = 4 * take_number(exponent, &rest);
        const size_t digits = take_number(modulus, &rest),
                     count = ((digits > base_digits ? digits : base_digits) + 7) / 8;
        if (base_digits == 0 || bits == 0 || digits == 0) {
            printf("error: give BASE EXPONENT MODULUS, in hex of up to %d digits\n", DIGITS);
            return 1;
        }

        platform_start_timer();
        const bool is_set = modular_set(modulus, count);
        const unsigned long long setting = platform_stop_timer();
        if (!is_set) {
            printf("error: %s\n", engine_close());
            continue;
        }
        platform_start_timer();
        modular_write(x, base);
        modular_power(x, x, exponent, bits);
        modular_read(base, x);
        const unsigned long long raising = platform_stop_timer();

        printf("power = 0x");
        for (size_t i = count; i-- > 0;) {
            printf("%08lx", (unsigned long)base[i]);
        }
        printf("\nsetting = %llu\nraising = %llu\nok\n", setting, raising);
    }
}
