/* Random ideals, and equivalent ones of prime norm. */
#include "powers.h"
#include "primes.h"
#include "searches.h"
#include "stream.h"

enum { MOST_HALVES = 256, MOST_NORMS = 1 << 16 }; /* of tries that succeed once in 2, or in 500 at worst */

static void multiply(big *to, const big *by, const big *modulus) {
    big_multiply(to, to, by);
    big_divide(NULL, to, to, modulus);
}

/* A root of unity of order 2^twos, from the first number of the stream "def" that is no square. */
static bool find_generator(big *to, const big *d, const big *odd_part) {
    const stream_place resume = stream_here();
    big range;
    big_copy(&range, d);
    big_add_small(&range, -1);
    stream_go((stream_place){resume.seed, "def", 0});
    for (unsigned tries = 0; tries < MOST_HALVES; tries++) {
        draw(to, &range, CLASS_BITS + 2);
        big_add_small(to, 1);
        if (!is_square_modulo(to, d)) {
            power(to, to, odd_part, d);
            stream_go(resume);
            return true;
        }
    }
    return false;
}

/* Tonelli and Shanks's method. */
static bool find_root(big *root, const big *square, const big *d) {
    const int twos = __builtin_ctz(CLASS_OFFSET - 1);
    big exponent, error, generator, test;
    big_shift(&exponent, d, -twos - 1);
    power(&error, square, &exponent, d);
    big_copy(root, square);
    multiply(root, &error, d);
    multiply(&error, root, d);
    if (big_is_unit(&error)) {
        return true;
    }
    big_shift(&exponent, d, -twos);
    if (!find_generator(&generator, d, &exponent)) {
        return false;
    }
    for (int order = twos - 1; order > 0; order--) {
        big_copy(&test, &error);
        for (int i = 1; i < order; i++) {
            multiply(&test, &test, d);
        }
        const bool corrects = !big_is_unit(&test);
        if (corrects) {
            multiply(root, &generator, d);
        }
        multiply(&generator, &generator, d);
        if (corrects) {
            multiply(&error, &generator, d);
        }
    }
    return true;
}

__attribute__((noinline)) bool random_ideal(ideal *to) {
    big *const d = &to->norm, *const x = &to->w.z1.re, *const y = &to->w.z1.im, square;
    class_prime(d);
    for (unsigned tries = 0; tries < MOST_HALVES; tries++) {
        draw(x, d, CLASS_BITS + 2);
        big_shift(x, x, 1);
        prime_p(&square);
        big_add_product(&square, x, x, 1);
        big_negate(&square);
        big_divide(NULL, &square, &square, d);
        if (is_square_modulo(&square, d)) {
            const bool found = find_root(y, &square, d);
            big_add_times(y, d, big_low(y) % 2 == 0);
            if (draw_small(2, 2) != 0) {
                big_negate(y);
                big_add_times(y, d, 2);
            }
            ideal_complete(to);
            return found;
        }
    }
    return false;
}

static int32_t common_divisor(int32_t a, int32_t b) {
    while (b != 0 && a != 1 && a != -1) {
        const int32_t rest = a % b;
        a = b, b = rest;
    }
    return a < 0 ? -a : a;
}

/* Of (c0 + c1 · i) v + (c2 + c3 · i) w, over the ideal's. */
static void find_norm(big *to, const hermitian *gram, const int32_t c[4]) {
    big_set(to, 0);
    big_add_times(to, &gram->vv, c[0] * c[0] + c[1] * c[1]);
    big_add_times(to, &gram->ww, c[2] * c[2] + c[3] * c[3]);
    big_add_times(to, &gram->wv.re, 2 * (c[0] * c[2] + c[1] * c[3]));
    big_add_times(to, &gram->wv.im, 2 * (c[1] * c[2] - c[0] * c[3]));
    big_shift(to, to, -2);
}

__attribute__((noinline)) bool make_norm_prime(ideal *of, quaternion *conjugate_beta) {
    hermitian gram;
    big norm;
    ideal_reduce(of, &gram);
    for (unsigned tries = 0; tries < MOST_NORMS && !big_failed; tries++) {
        int32_t c[4], divisor = 0;
        for (unsigned i = 0; i < 4; i++) {
            c[i] = (int32_t)draw_small(2 * BOX + 1, 33) - (int32_t)BOX;
            divisor = common_divisor(divisor, c[i]);
        }
        for (unsigned i = 0; divisor > 1 && i < 4; i++) {
            c[i] /= divisor;
        }
        find_norm(&norm, &gram, c);
        if (is_prime(&norm)) {
            gaussian *const factor = &gram.wv;
            quaternion_clear(conjugate_beta);
            gaussian_set(factor, c[0], c[1]);
            quaternion_add_times(conjugate_beta, factor, &of->v, 1);
            gaussian_set(factor, c[2], c[3]);
            quaternion_add_times(conjugate_beta, factor, &of->w, 1);
            quaternion_conjugate(conjugate_beta);
            ideal_meet(of, NULL, conjugate_beta, &norm);
            return true;
        }
    }
    return false;
}
