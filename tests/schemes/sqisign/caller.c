/* Uses an exported library as a project would. It prints the first check that fails, or a signature. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define LITESIKE_RANDOM(x, length) (memset(x, 7, length) == NULL)
#include "api.h"

#define CHECK(condition)                                                                                     \
    if (!(condition)) {                                                                                      \
        return #condition;                                                                                   \
    }

static unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], sm[2][CRYPTO_BYTES + 3];

static void *sign_in_place(void *buffer) {
    unsigned char *const to = (unsigned char *)memcpy(buffer, "abc", 3);
    unsigned long long length;
    return crypto_sign(to, &length, to, 3, sk) == 0 && length == sizeof *sm ? NULL : to;
}

static const char *check(void) {
    unsigned char m[sizeof *sm], damaged[sizeof sk];
    unsigned long long length;
    size_t size;
    pthread_t other;
    void *failed;
    CHECK(crypto_sign_keypair(pk, sk) == 0);
    CHECK(pthread_create(&other, NULL, sign_in_place, sm[1]) == 0);
    const void *const own = sign_in_place(sm[0]);
    CHECK(pthread_join(other, &failed) == 0 && own == NULL && failed == NULL);
    CHECK(memcmp(sm[0], sm[1], sizeof *sm) == 0);
    CHECK(crypto_sign_open(m, &length, sm[0], sizeof *sm, pk) == 0 && length == 3 &&
          memcmp(m, "abc", 3) == 0);
    CHECK(crypto_sign_open(m, &length, sm[0], sizeof *sm - 1, pk) == -1 && length == 0);
    CHECK(crypto_sign_open(m, &length, sm[0], 5, pk) == -1);
    while (fread(damaged, sizeof damaged, 1, stdin) == 1) {
        CHECK(crypto_sign_signature(m, &size, sk, 0, damaged) == -1 && size == 0);
    }
    return NULL;
}

int main(void) {
    const char *const failed = check();
    for (size_t i = 0; failed == NULL && i < CRYPTO_BYTES; i++) {
        printf("%02x", sm[0][i]);
    }
    puts(failed == NULL ? "" : failed);
}
