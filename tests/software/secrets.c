/* One exchange on a unit, with its secrets marked for Valgrind. Prints the shared secret, and then the dead
 * stack after each operation. argv[1] varies the secrets; a second argument plants a leak. */
#include "sike.h"

#include <stdio.h>
#include <string.h>
#include <valgrind/memcheck.h>

enum { DEPTH = 1 << 16 };

static uint8_t pk[SIKE_MAX_PK_BYTES], sk[SIKE_MAX_SK_BYTES], ct[SIKE_MAX_CT_BYTES], ss[SIKE_MAX_SS_BYTES];
static uint8_t drawn[3][SIKE_MAX_FP_BYTES], left_behind[5][DEPTH];

__attribute__((noinline)) static void take_dead_stack(uint8_t *to) {
    volatile uint8_t below[DEPTH];
    __asm__ volatile("" : : "r"(below) : "memory");
    for (size_t i = 0; i < DEPTH; i++) {
        to[i] = below[i];
        below[i] = 0;
    }
}

int main(int argc, char **argv) {
    const sike_set *set = sike_sets;
    memset(drawn, argv[1][0], sizeof drawn);
    VALGRIND_MAKE_MEM_UNDEFINED(drawn, sizeof drawn);
    take_dead_stack(left_behind[0]);

    sike_keygen(set, pk, sk, drawn[0], drawn[1]);
    take_dead_stack(left_behind[0]);
    VALGRIND_MAKE_MEM_DEFINED(pk, sizeof pk);

    if (!RUNNING_ON_VALGRIND) { /* which would take the check's verdict for a secret */
        sike_check_secret_key(set, sk);
        take_dead_stack(left_behind[4]);
    }

    sike_encaps(set, ct, ss, pk, drawn[2]);
    take_dead_stack(left_behind[1]);
    VALGRIND_MAKE_MEM_DEFINED(ct, sizeof ct);

    for (unsigned i = 2; i < 4; i++) { /* rejected, and then accepted */
        ct[set->ct_bytes - 1] ^= 1;
        sike_decaps(set, ss, ct, sk);
        take_dead_stack(left_behind[i]);
    }
    if (argc > 2 && ss[0] % 2 == 0) {
        puts("even");
    }
    VALGRIND_MAKE_MEM_DEFINED(ss, sizeof ss);
    VALGRIND_MAKE_MEM_DEFINED(left_behind, sizeof left_behind);
    fwrite(ss, 1, set->ss_bytes, stdout);
    fwrite(left_behind, 1, sizeof left_behind, stdout);
    return 0;
}
