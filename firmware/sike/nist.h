/* NIST's KEM interface, for the set last given to crypto_kem_use (at first, sike_sets[0]).
 * Each returns 0, or -1 for a bad key, or if randombytes or the arithmetic failed. Call sike_init first. */
#ifndef SIKE_NIST_H
#define SIKE_NIST_H

#include "sike.h"

void crypto_kem_use(const sike_set *set);

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);

/* Whether sk matches its public part. Call it once when a key comes in, before crypto_kem_dec. */
int crypto_kem_check_sk(const unsigned char *sk);

/* The caller's source of randomness. Returns 0 on success. */
int randombytes(unsigned char *x, unsigned long long xlen);

#endif
