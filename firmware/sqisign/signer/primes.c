#include "primes.h"

#include "powers.h"

static const uint8_t small_primes[] = SMALL_PRIMES; /* the odd ones, and then a zero */

/* One pass over n serves as many primes as fit a word. */
__attribute__((noinline)) static bool has_small_factor(const big *n) {
    for (const uint8_t *first = small_primes, *last = first; *first != 0;) {
        uint32_t product = 1;
        while (*last != 0 && (uint64_t)product * *last >> 32 == 0) {
            product *= *last++;
        }
        const uint32_t rest = words_residue(n->words, n->size, product, word_inverse(product));
        while (first != last) {
            if (rest % *first++ == 0) {
                return true;
            }
        }
    }
    return false;
}

bool is_prime(const big *n) {
    if (big_low(n) % 2 == 0 || n->negative || has_small_factor(n)) {
        return false;
    }
    for (int32_t base = 2; base <= 3; base++) {
        big x;
        big_set(&x, base);
        power(&x, &x, n, n);
        if (x.size != 1 || x.words[0] != (uint32_t)base) {
            return false;
        }
    }
    return true;
}

__attribute__((noinline)) bool is_square_modulo(const big *a, const big *prime) {
    big both[2], *above = &both[0], *below = &both[1];
    uint32_t negative = 0; /* in its second bit */
    big_copy(above, a);
    big_copy(below, prime);
    while (above->size != 0) {
        const unsigned twos = above->words[0] != 0 ? (unsigned)__builtin_ctz(above->words[0]) : 32;
        big_shift(above, above, -(int)twos);
        negative ^= twos << 1 & (below->words[0] ^ below->words[0] >> 1);
        if (above->words[0] % 2 != 0) {
            if (big_compare(above, below) < 0) {
                big *const smaller = above;
                above = below, below = smaller;
                negative ^= above->words[0] & below->words[0];
            }
            big_add_times(above, below, -1);
        }
    }
    return (negative & 2) == 0;
}

/* For such an n, reciprocity makes a prime a square modulo n just if n is one modulo the prime. */
__attribute__((noinline)) uint32_t unsquare_for(const big *n) {
    if (big_low(n) % 4 != 1 || n->negative || has_small_factor(n)) {
        return 0;
    }
    if (big_low(n) % 8 == 5) {
        return 2;
    }
    for (const uint8_t *prime = small_primes; *prime != 0; prime++) {
        const uint32_t rest = big_divide_small(NULL, n, *prime);
        uint32_t root = *prime / 2;
        while (root != 0 && root * root % *prime != rest) {
            root--;
        }
        if (root == 0) {
            return *prime;
        }
    }
    return 0;
}

__attribute__((noinline)) bool squares_from(gaussian *to, const big *n, const gaussian *multiple) {
    quaternion a, b;
    gaussian_norm(&a.z1.re, multiple);
    big_divide(NULL, &a.z1.re, &a.z1.re, n);
    if (a.z1.re.size != 0) {
        return false;
    }
    quaternion_clear(&a);
    quaternion_clear(&b);
    big_copy(&a.z2.re, n);
    big_copy(&b.z2.re, &multiple->re);
    big_copy(&b.z2.im, &multiple->im);
    quaternion_euclid(&a, &b);
    big_copy(&to->re, &a.z2.re);
    big_copy(&to->im, &a.z2.im);
    gaussian_norm(&a.z1.re, to);
    return big_compare(&a.z1.re, n) == 0;
}

__attribute__((noinline)) bool two_squares(gaussian *to, const big *n, uint32_t unsquare) {
    gaussian root;
    big_set(&root.re, (int32_t)unsquare);
    big_shift(&root.im, n, -2);
    power(&root.re, &root.re, &root.im, n);
    big_set(&root.im, 1);
    return squares_from(to, n, &root);
}
