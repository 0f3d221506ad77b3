/* Two elements μ± of an ideal of norm N, whose norms sum to N · E, for E = 2^(f − 2).
 *
 * They are N · (σ ± u) / 2 + ℓ · α, for an α of the ideal whose z1 is a + bi and whose norm is N · r. For
 * each odd ℓ, σ = s + ti must solve ℓ · (as + bt) = E − 2ℓ²r − δN modulo 4N, and be so short that what is
 * left for the norm of u is positive. That fails for most ℓ, which a few words of σ's coordinates show. */
#include "lattice.h"
#include "primes.h"
#include "searches.h"

enum { MOST_ODD = 4000, MOST_TURN = 32, MOST_SHEAR = 256, GRAM_BITS = 12, FRACTION_BITS = 16 };

/* σ's coordinate in the reduced basis is (constant / ℓ − slope · ℓ) / 4N, modulo 1. */
typedef struct {
    big constant, slope;
    uint32_t constant_fraction, slope_fraction; /* over 4N: of FRACTION_BITS, and of 32 bits */
} coordinate;

typedef struct {
    big n, modulus, r, total; /* N, 4N, r and E */
    quaternion alpha;
    lattice plane; /* `dual` has the basis of the σ with as + bt = 0, as z1 */
    coordinate along[2];
    int32_t gram[3]; /* of that basis, over the most that σ's norm can be */
} equation;

static uint32_t fraction(const big *above, const big *below, int bits) {
    big scaled;
    big_shift(&scaled, above, bits);
    scaled.negative = false;
    big_divide(&scaled, NULL, &scaled, below);
    return bits < 32 && big_bits(&scaled) > 28 ? 1U << 28 : big_low(&scaled);
}

/* Gives a k for which a + kb has an inverse, or −1. */
static int find_shear(big *inverse, const equation *e) {
    big sum;
    big_copy(&sum, &e->alpha.z1.re);
    for (int k = 0; k < MOST_SHEAR; k++) {
        if (big_low(&sum) % 2 != 0 && big_invert(inverse, &sum, &e->modulus)) {
            return k;
        }
        big_add_times(&sum, &e->alpha.z1.im, 1);
    }
    return -1;
}

/* The plane's basis is 4N · (1, k) and (0, 1) − b · inverse · (1, k). Turned by a right angle, it is its own
 * dual. */
static void reduce_plane(equation *e, int k, const big *inverse) {
    lattice *const plane = &e->plane;
    gaussian *const first = &plane->dual[0].z1, *const second = &plane->dual[1].z1;
    plane->rank = 2;
    quaternion_clear(&plane->dual[0]);
    quaternion_clear(&plane->dual[1]);
    big_add_product(&first->re, &e->alpha.z1.im, inverse, -1);
    big_divide(NULL, &first->re, &first->re, &e->modulus);
    big_set(&first->im, 1);
    big_add_times(&first->im, &first->re, k);
    big_add_times(&second->re, &e->modulus, -1);
    big_add_times(&second->im, &e->modulus, -k);
    gaussian_norm(lattice_gram(plane, 0, 0), second);
    gaussian_norm(lattice_gram(plane, 1, 1), first);
    big_multiply(lattice_gram(plane, 0, 1), &first->re, &second->re);
    big_add_product(lattice_gram(plane, 0, 1), &first->im, &second->im, 1);
    big_negate(lattice_gram(plane, 0, 1));
    lattice_reduce(plane);
}

static void multiply(big *to, const big *a, const big *b, const equation *e) {
    big_multiply(to, a, b);
    big_divide(NULL, to, to, &e->modulus);
}

__attribute__((noinline)) static bool prepare(equation *e) {
    big inverse, unit, work;
    quaternion_norm(&e->r, &e->alpha);
    big_divide(&e->r, NULL, &e->r, &e->n);
    const int k = find_shear(&inverse, e);
    if (k < 0) {
        return false;
    }
    reduce_plane(e, k, &inverse);
    for (unsigned i = 0; i < 2; i++) {
        coordinate *const c = &e->along[i];
        const gaussian *const other = &e->plane.dual[!i].z1;
        big_set(&unit, 0); /* that coordinate of the σ with as + bt = 1 */
        big_add_times(&unit, &other->im, i == 0 ? 1 : -1);
        big_add_times(&unit, &other->re, i == 0 ? -k : k);
        multiply(&unit, &unit, &inverse, e);
        big_copy(&work, &e->total);
        big_add_times(&work, &e->n, big_low(&e->r) % 2 != 0 ? -1 : -3);
        multiply(&c->constant, &work, &unit, e);
        big_shift(&work, &e->r, 1);
        multiply(&c->slope, &work, &unit, e);
        c->constant_fraction = fraction(&c->constant, &e->modulus, FRACTION_BITS);
        c->slope_fraction = fraction(&c->slope, &e->modulus, 32);
        words_clear(c->constant.words + c->constant.size, e->modulus.size - c->constant.size);
    }
    big_shift(&work, &e->total, 1);
    big_divide(&work, NULL, &work, &e->n);
    for (unsigned i = 0; i < 3; i++) {
        const big *const product = &e->plane.gram[2 - i];
        const int32_t size = (int32_t)fraction(product, &work, GRAM_BITS);
        e->gram[i] = i == 1 && !product->negative ? -size : size;
    }
    return true;
}

/* From 0 to the modulus, or −1 if there is none. */
static int32_t small_inverse(uint32_t a, uint32_t modulus) {
    uint32_t b = modulus;
    int32_t x = 1, y = 0;
    while (a > 1) {
        const uint32_t q = b / a, rest = b - q * a;
        const int32_t next = y - (int32_t)q * x;
        b = a, a = rest, y = x, x = next;
    }
    return a == 0 ? -1 : x < 0 ? x + (int32_t)modulus : x;
}

/* Whether σ seems short enough. Each `lift` is the multiple of 4N that makes a constant divisible by ℓ. */
static bool is_promising(const equation *e, uint32_t odd, uint32_t lifts[2]) {
    const size_t count = e->modulus.size;
    const uint32_t over = word_inverse(odd);
    const int32_t inverse = small_inverse(words_residue(e->modulus.words, count, odd, over), odd);
    int32_t at[2];
    if (inverse < 0) {
        return false;
    }
    for (unsigned i = 0; i < 2; i++) {
        const coordinate *const c = &e->along[i];
        lifts[i] = (odd - words_residue(c->constant.words, count, odd, over)) * (uint32_t)inverse % odd;
        const uint32_t part = (lifts[i] << FRACTION_BITS | c->constant_fraction) / odd;
        at[i] = (int16_t)(part - (odd * c->slope_fraction >> (32 - FRACTION_BITS)));
    }
    const int64_t norm = (int64_t)e->gram[0] * (at[0] * at[0]) + 2 * (int64_t)e->gram[1] * (at[0] * at[1]) +
                         (int64_t)e->gram[2] * (at[1] * at[1]);
    return norm < (int64_t)1 << (GRAM_BITS + 2 * FRACTION_BITS);
}

/* Finds σ exactly, and then u. */
__attribute__((noinline)) static bool solve(gaussian *sigma, gaussian *u, const equation *e, int32_t odd,
                                            const uint32_t lifts[2]) {
    big left, work;
    gaussian_set(sigma, 0, 0);
    for (unsigned i = 0; i < 2; i++) {
        big_copy(&left, &e->along[i].constant);
        big_add_times(&left, &e->modulus, (int32_t)lifts[i]);
        big_divide_small(&left, &left, (uint32_t)odd);
        big_add_times(&left, &e->along[i].slope, -odd);
        big_nearest(&work, &left, &e->modulus);
        big_add_product(&left, &e->modulus, &work, -1);
        big_add_product(&sigma->re, &left, &e->plane.dual[i].z1.re, 1);
        big_add_product(&sigma->im, &left, &e->plane.dual[i].z1.im, 1);
    }
    big_divide(&sigma->re, NULL, &sigma->re, &e->modulus);
    big_divide(&sigma->im, NULL, &sigma->im, &e->modulus);
    if ((big_low(&sigma->re) + big_low(&sigma->im)) % 2 == 0) {
        return false;
    }
    big_multiply(&work, &e->alpha.z1.re, &sigma->re);
    big_add_product(&work, &e->alpha.z1.im, &sigma->im, 1);
    big_add_times(&work, &e->r, 2 * odd);
    big_shift(&left, &e->total, 1);
    big_add_times(&left, &work, -2 * odd);
    big_divide(&left, NULL, &left, &e->n);
    gaussian_norm(&work, sigma);
    big_add_times(&left, &work, -1);
    const uint32_t unsquare = unsquare_for(&left);
    return unsquare != 0 && two_squares(u, &left, unsquare);
}

/* θ = μ+ · conj(μ−) / N and β = μ+ · v / N, each over d, which is the norm of μ+ over N. */
__attribute__((noinline)) static void conclude(matrix *kernel, matrix *basis, equation *e,
                                               const quaternion *v, int32_t odd, const gaussian *sigma,
                                               const gaussian *u) {
    quaternion *const mu = e->plane.dual, *const product = &e->plane.dual[2];
    const bool crossed = (big_low(&u->re) + big_low(&sigma->re)) % 2 != 0;
    gaussian factor;
    gaussian_set(&factor, odd, 0);
    for (int i = 0; i < 2; i++) {
        quaternion_clear(&mu[i]);
        quaternion_add_times(&mu[i], &factor, &e->alpha, 1);
        big_add_product(&mu[i].z1.re, &sigma->re, &e->n, 1);
        big_add_product(&mu[i].z1.im, &sigma->im, &e->n, 1);
        big_add_product(&mu[i].z1.re, crossed ? &u->im : &u->re, &e->n, 1 - 2 * i);
        big_add_product(&mu[i].z1.im, crossed ? &u->re : &u->im, &e->n, 1 - 2 * i);
    }
    big *const d = &factor.re;
    quaternion_norm(d, &mu[0]);
    big_divide(d, NULL, d, &e->n);
    quaternion_conjugate(&mu[1]);
    for (unsigned i = 0; i < 2; i++) {
        quaternion_multiply(product, &mu[0], i == 0 ? &mu[1] : v, &e->n);
        matrix_of(i == 0 ? kernel : basis, product);
        matrix_divide(i == 0 ? kernel : basis, d);
    }
}

static bool search(matrix *kernel, matrix *basis, equation *e, const quaternion *v) {
    const unsigned spare_bits =
        big_bits(&e->total) > big_bits(&e->r) ? big_bits(&e->total) - big_bits(&e->r) : 0;
    const int32_t most = spare_bits < 28 ? 1 << spare_bits / 2 : MOST_ODD; /* beyond that, 2ℓ²r exceeds E */
    for (int32_t odd = 1; odd < most && odd < MOST_ODD && !big_failed; odd += 2) {
        uint32_t lifts[2];
        gaussian sigma, u;
        if (is_promising(e, (uint32_t)odd, lifts) && solve(&sigma, &u, e, odd, lifts)) {
            conclude(kernel, basis, e, v, odd, &sigma, &u);
            return true;
        }
    }
    return false;
}

/* The equivalent ideal of least norm: its N, and the w of its form. */
__attribute__((noinline)) static void find_least(big *n, ideal *of, quaternion *work) {
    hermitian gram;
    ideal_reduce(of, &gram);
    big_shift(n, &gram.vv, -2);
    quaternion_conjugate(&of->v);
    quaternion_multiply(work, &of->w, &of->v, &of->norm);
    quaternion_conjugate(&of->v);
    quaternion_straighten(work);
    gaussian_set(&gram.wv, 1, 0);
    quaternion_clear(&of->w);
    quaternion_add_times(&of->w, &gram.wv, work, 1);
}

__attribute__((noinline)) bool find_endomorphisms(matrix *kernel, matrix *basis, ideal *of) {
    equation e;
    find_least(&e.n, of, &e.alpha);
    big_shift(&e.modulus, &e.n, 2);
    big_set(&e.total, 1);
    big_shift(&e.total, &e.total, PRIME_TWOS - 2);
    for (int32_t a = 1; a < MOST_TURN && !big_failed; a++) {
        for (int32_t b = (a + 1) % 2; b < a; b += 2) { /* α is w times a + bi */
            if (a > 1 && small_inverse((uint32_t)b, (uint32_t)a) < 0) {
                continue;
            }
            gaussian *const turn = &e.plane.dual[0].z1;
            gaussian_set(turn, a, b);
            quaternion_clear(&e.alpha);
            quaternion_add_times(&e.alpha, turn, &of->w, 1);
            if (prepare(&e) && search(kernel, basis, &e, &of->v)) {
                return true;
            }
        }
    }
    return false;
}
