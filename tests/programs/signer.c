/* The signer's work on the engine, once for each matrix and mask that it reads. It expresses a basis of the
 * first curve that it finds: in turn (P, Q) and (Q, P). */
#include "sqisign/signer/curves.h"

#include <string.h>

#include "program.h"

static void receive(void *to, size_t length) {
    for (uint8_t *byte = to; length-- > 0;) {
        *byte++ = (uint8_t)platform_getc();
    }
}

int main(void) {
    static based_curve end, first;
    for (unsigned round = 0; round < 2; round++) {
        matrix kernel, found;
        mask random;
        uint8_t hint, bytes[4 * ENTRY_BYTES];
        receive(&kernel, sizeof kernel);
        receive(random, sizeof random);
        platform_start_timer();
        failure failed = follow(&end, 1, (const based_curve *[]){&starting_curve, &starting_curve},
                                (const matrix *[]){&kernel, NULL}, TWOS, random);
        platform_stop_timer();
        if (round == 0) {
            first = end;
        }
        based_curve given = first;
        memcpy(given.basis[round * sizeof(point)], first.basis[0], sizeof(point) * ELEMENT_BYTES);
        memcpy(given.basis[!round * sizeof(point)], first.basis[sizeof(point)],
               sizeof(point) * ELEMENT_BYTES);
        platform_start_timer();
        failed = failed ? failed : express(&found, &hint, &given, TWOS - ORDER_BITS, ORDER_BITS, random);
        matrix_invert(&found);
        matrix_multiply(&found, &found, &kernel);
        matrix_write(bytes, ENTRY_BYTES, &found, ORDER_BITS);
        platform_stop_timer();
        print("failed = %s\n", failed ? failed : "no");
        print_bytes("curve", end.a[0], sizeof end.a);
        print_bytes("basis", end.basis[0], sizeof end.basis);
    }
    return 0;
}
