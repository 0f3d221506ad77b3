#include "quaternions.h"

#define ONCE __attribute__((noinline))

/* Each step of a reduction takes more than half a bit off something that fits a `big`. */
enum { MOST_STEPS = 64 * BIG_WORDS };

ONCE void prime_p(big *to) {
    big_set(to, PRIME_COFACTOR);
    big_shift(to, to, PRIME_TWOS);
    big_add_small(to, -1);
}

/* to += sign · p · a, which spoils `a`. */
static void add_times_p(big *to, big *a, int sign) {
    big_add_times(to, a, -sign);
    big_shift(a, a, PRIME_TWOS);
    big_add_times(to, a, sign * (int)PRIME_COFACTOR);
}

ONCE void gaussian_set(gaussian *to, int32_t re, int32_t im) {
    big_set(&to->re, re);
    big_set(&to->im, im);
}

ONCE void gaussian_norm(big *to, const gaussian *z) {
    big_multiply(to, &z->re, &z->re);
    big_add_product(to, &z->im, &z->im, 1);
}

/* to += sign · a · b, with b's imaginary part times `turn`. */
__attribute__((noinline, hot)) static void add_product(gaussian *to, const gaussian *a, const gaussian *b,
                                                       int sign, int turn) {
    if (b->re.size != 0) {
        big_add_product(&to->re, &a->re, &b->re, sign);
        big_add_product(&to->im, &a->im, &b->re, sign);
    }
    if (b->im.size != 0) {
        big_add_product(&to->re, &a->im, &b->im, -sign * turn);
        big_add_product(&to->im, &a->re, &b->im, sign * turn);
    }
}

void gaussian_add_product(gaussian *to, const gaussian *a, const gaussian *b, int sign) {
    add_product(to, a, b, sign, 1);
}

ONCE static void swap(big *a, big *b) {
    big kept;
    big_copy(&kept, a);
    big_copy(a, b);
    big_copy(b, &kept);
}

static void quaternion_swap(quaternion *a, quaternion *b) {
    swap(&a->z1.re, &b->z1.re);
    swap(&a->z1.im, &b->z1.im);
    swap(&a->z2.re, &b->z2.re);
    swap(&a->z2.im, &b->z2.im);
}

/* Times i. */
ONCE static void turn(gaussian *z) {
    swap(&z->re, &z->im);
    big_negate(&z->re);
}

static void quaternion_turn(quaternion *a) {
    turn(&a->z1);
    turn(&a->z2);
}

ONCE void quaternion_clear(quaternion *to) {
    gaussian_set(&to->z1, 0, 0);
    gaussian_set(&to->z2, 0, 0);
}

ONCE void quaternion_conjugate(quaternion *a) {
    big_negate(&a->z1.im);
    big_negate(&a->z2.re);
    big_negate(&a->z2.im);
}

ONCE void quaternion_norm(big *to, const quaternion *a) {
    big part;
    gaussian_norm(to, &a->z1);
    gaussian_norm(&part, &a->z2);
    add_times_p(to, &part, 1);
    big_shift(to, to, -2);
}

__attribute__((noinline, hot)) void quaternion_add_times(quaternion *to, const gaussian *z,
                                                         const quaternion *a, int sign) {
    add_product(&to->z1, &a->z1, z, sign, 1);
    add_product(&to->z2, &a->z2, z, sign, 1);
}

/* a1 · b1 + sign · p · a2 · conj(b2), with b1's imaginary part times −sign. */
ONCE static void first_part(gaussian *to, const quaternion *a, const quaternion *b, int sign) {
    gaussian part;
    gaussian_set(to, 0, 0);
    gaussian_set(&part, 0, 0);
    add_product(to, &a->z1, &b->z1, 1, -sign);
    add_product(&part, &a->z2, &b->z2, 1, -1);
    add_times_p(&to->re, &part.re, sign);
    add_times_p(&to->im, &part.im, sign);
}

ONCE void quaternion_multiply(quaternion *to, const quaternion *a, const quaternion *b, const big *divisor) {
    first_part(&to->z1, a, b, -1);
    gaussian_set(&to->z2, 0, 0);
    add_product(&to->z2, &a->z1, &b->z2, 1, 1);
    add_product(&to->z2, &a->z2, &b->z1, 1, -1);
    big *const parts[] = {&to->z1.re, &to->z1.im, &to->z2.re, &to->z2.im};
    for (unsigned i = 0; i < 4; i++) {
        big_shift(parts[i], parts[i], -1);
        if (divisor != NULL) {
            big_divide(parts[i], NULL, parts[i], divisor);
        }
    }
}

static bool is_unit(const gaussian *z) {
    return z->re.size == 0 ? big_is_unit(&z->im) : big_is_unit(&z->re) && z->im.size == 0;
}

ONCE void quaternion_straighten(quaternion *a) {
    while (is_unit(&a->z2) && (a->z2.re.size == 0 || a->z2.re.negative)) {
        quaternion_turn(a);
    }
}

ONCE static void quotient_exactly(gaussian *to, const gaussian *a, const gaussian *b) {
    gaussian above;
    big below;
    gaussian_set(&above, 0, 0);
    add_product(&above, a, b, 1, -1);
    gaussian_norm(&below, b);
    big_nearest(&to->re, &above.re, &below);
    big_nearest(&to->im, &above.im, &below);
}

static inline unsigned bits_of(const gaussian *z) {
    return big_bits(z->re.size > z->im.size || (z->re.size == z->im.size && z->re.size != 0 &&
                                                z->re.words[z->re.size - 1] > z->im.words[z->re.size - 1])
                        ? &z->re
                        : &z->im);
}

static inline int32_t leading(const big *a, unsigned lowest) {
    const int32_t word = (int32_t)big_word_at(a, lowest);
    return a->negative ? -word : word;
}

static inline int32_t rounded(int32_t above, int32_t below) {
    return (above + (above < 0 ? -below : below) / 2) / below;
}

/* Within a few hundredths of the nearest to a / b. */
__attribute__((hot)) static void quotient(gaussian *to, const gaussian *a, const gaussian *b) {
    enum { KNOWN = 11, LONGEST = 18 };
    const unsigned bits = bits_of(b), lowest = bits > KNOWN ? bits - KNOWN : 0;
    if (bits_of(a) > lowest + LONGEST) {
        quotient_exactly(to, a, b);
        return;
    }
    const int32_t x = leading(&a->re, lowest), y = leading(&a->im, lowest);
    const int32_t u = leading(&b->re, lowest), v = leading(&b->im, lowest), norm = u * u + v * v;
    gaussian_set(to, rounded(x * u + y * v, norm), rounded(y * u - x * v, norm));
}

__attribute__((noinline, hot)) void quaternion_euclid(quaternion *a, quaternion *b) {
    quaternion *larger = a, *smaller = b;
    gaussian q;
    for (unsigned steps = 0; smaller->z2.re.size + smaller->z2.im.size != 0 && steps < MOST_STEPS; steps++) {
        quaternion *const rest = larger;
        quotient(&q, &larger->z2, &smaller->z2);
        quaternion_add_times(rest, &q, smaller, -1);
        larger = smaller;
        smaller = rest;
    }
    if (larger != a) {
        quaternion_swap(a, b);
    }
}

ONCE bool big_invert(big *to, const big *a, const big *modulus) {
    big rests[2], factors[2], q;
    unsigned larger = 0;
    big_copy(&rests[0], modulus);
    big_divide(NULL, &rests[1], a, modulus);
    big_set(&factors[0], 0);
    big_set(&factors[1], to != NULL);
    for (; rests[!larger].size != 0 && !big_failed; larger = !larger) {
        big_nearest(&q, &rests[larger], &rests[!larger]);
        big_add_product(&rests[larger], &rests[!larger], &q, -1);
        big_add_product(&factors[larger], &factors[!larger], &q, -1);
        if (rests[larger].negative) {
            big_negate(&rests[larger]);
            big_negate(&factors[larger]);
        }
    }
    if (to != NULL) {
        big_divide(NULL, to, &factors[larger], modulus);
    }
    return big_is_unit(&rests[larger]);
}

ONCE void ideal_complete(ideal *form) {
    quaternion_clear(&form->v);
    big_shift(&form->v.z1.re, &form->norm, 1);
    gaussian_set(&form->w.z2, 1, 0);
}

static void measure(big *to, const quaternion *a, const big *norm) {
    quaternion_norm(to, a);
    big_divide(to, NULL, to, norm);
    big_shift(to, to, 2);
}

/* ⟨w, w⟩ −= the real part of conj(q) · ⟨w, v⟩ */
static inline void shorten(big *ww, const gaussian *wv, const gaussian *q) {
    big_add_product(ww, &wv->re, &q->re, -1);
    big_add_product(ww, &wv->im, &q->im, -1);
}

static inline bool is_in_first_quadrant(const gaussian *z) {
    return !z->re.negative && !z->im.negative;
}

ONCE void ideal_reduce(ideal *of, hermitian *gram) {
    quaternion *v = &of->v, *w = &of->w;
    big *vv = &gram->vv, *ww = &gram->ww;
    gaussian *const wv = &gram->wv, q;
    measure(vv, v, &of->norm);
    measure(ww, w, &of->norm);
    first_part(wv, w, v, 1);
    big_divide(&wv->re, NULL, &wv->re, &of->norm);
    big_divide(&wv->im, NULL, &wv->im, &of->norm);
    for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
        big_nearest(&q.re, &wv->re, vv);
        big_nearest(&q.im, &wv->im, vv);
        shorten(ww, wv, &q);
        big_add_product(&wv->re, vv, &q.re, -1);
        big_add_product(&wv->im, vv, &q.im, -1);
        shorten(ww, wv, &q);
        quaternion_add_times(w, &q, v, -1);
        if (big_compare(ww, vv) >= 0) {
            break;
        }
        quaternion *const shorter = w;
        big *const least = ww;
        w = v, ww = vv, v = shorter, vv = least;
        big_negate(&wv->im);
    }
    if (v != &of->v) {
        quaternion_swap(v, w);
        swap(vv, ww);
    }
    while (!is_in_first_quadrant(&of->v.z1)) { /* turning both leaves ⟨w, v⟩ */
        quaternion_turn(&of->v);
        quaternion_turn(&of->w);
    }
    while (!is_in_first_quadrant(wv)) {
        quaternion_turn(&of->w);
        turn(wv);
    }
}

static void reduce_parts(gaussian *to, const gaussian *z, const big *modulus) {
    big_divide(NULL, &to->re, &z->re, modulus);
    big_divide(NULL, &to->im, &z->im, modulus);
}

/* Its generator w has the least z2, and then v = norm / z2. */
ONCE void ideal_meet(ideal *to, const ideal *form, const quaternion *g, const big *norm) {
    quaternion omega, reduced, *const other = &to->v;
    gaussian factor;
    quaternion_clear(&omega);
    big_set(&omega.z1.im, 1);
    big_set(&omega.z2.re, 1);
    gaussian_set(&factor, 0, 0);
    big_shift(&factor.re, norm, 1);
    reduce_parts(&reduced.z1, &g->z1, &factor.re);
    reduce_parts(&reduced.z2, &g->z2, &factor.re);

    big_copy(&factor.re, norm);
    quaternion_clear(&to->w);
    quaternion_add_times(&to->w, &factor, form != NULL ? &form->w : &omega, 1);
    big_set(&factor.re, 1);
    if (form != NULL) {
        big_copy(&factor.re, &form->norm);
    }
    big_multiply(&to->norm, norm, &factor.re);
    for (unsigned tries = 0; tries < 2 && !is_unit(&to->w.z2); tries++) {
        if (tries != 0) {
            quaternion_multiply(other, &omega, &reduced, NULL);
            quaternion_swap(other, &reduced);
        }
        quaternion_clear(other);
        quaternion_add_times(other, &factor, &reduced, 1);
        quaternion_euclid(&to->w, other);
    }
    quaternion_straighten(&to->w);
    big_shift(&factor.re, &to->norm, 1);
    reduce_parts(&to->w.z1, &to->w.z1, &factor.re);
    quaternion_clear(&to->v);
    quotient_exactly(&to->v.z1, &factor, &to->w.z2);
}
