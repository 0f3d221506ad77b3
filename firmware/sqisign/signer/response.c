/* The response, and the auxiliary ideal that makes its degree up to a power of two. */
#include "lattice.h"
#include "primes.h"
#include "searches.h"
#include "stream.h"

/* Of tries that succeed once in 7 on average, in 1,000, and in 10 at worst. */
enum { MOST_RESPONSES = 1 << 14, MOST_DRAWS = 1 << 17, MOST_GENERATORS = 1 << 10 };

/* What is `first` modulo twice the challenge's norm, and `second` modulo twice the commitment's. */
static void combine(big *to, const big *first, int first_sign, const big *second, int second_sign,
                    const big *lift, const big *modulus) {
    big_set(to, 0);
    big_add_times(to, second, second_sign);
    big_add_times(to, first, -first_sign);
    big_multiply(to, to, lift);
    big_add_times(to, first, first_sign);
    big_divide(NULL, to, to, modulus);
}

/* The lattice's basis is 2N, 2Ni, z + j and z′ + k, as values of 2α. What is reduced is its dual, whose rows
 * are (1, 0, −Re z, −Re z′), (0, 1, −Im z, −Im z′), (0, 0, 2N, 0) and (0, 0, 0, 2N), with the first two
 * places times √p. */
__attribute__((noinline)) static void build(lattice *to, const big *both, const ideal *challenge,
                                            const ideal *commitment) {
    const gaussian *const x = &challenge->w.z1, *const y = &commitment->w.z1;
    gaussian *const z[2] = {&to->dual[2].z1, &to->dual[3].z1};
    const big *const twice = &to->dual[0].z1.re;
    big lift;
    to->rank = 4;
    for (unsigned i = 0; i < 4; i++) {
        quaternion_clear(&to->dual[i]);
    }
    big_shift(&to->dual[0].z1.re, both, 1);
    big_copy(&to->dual[1].z1.im, twice);
    big_set(&to->dual[2].z2.re, 1);
    big_set(&to->dual[3].z2.im, 1);
    big_failed |= !big_invert(&lift, &challenge->norm, &commitment->norm);
    big_multiply(&lift, &lift, &challenge->norm);
    combine(&z[0]->re, &x->re, -1, &y->re, 1, &lift, twice);
    combine(&z[0]->im, &x->im, 1, &y->im, 1, &lift, twice);
    combine(&z[1]->re, &x->im, 1, &y->im, -1, &lift, twice);
    combine(&z[1]->im, &x->re, 1, &y->re, 1, &lift, twice);

    for (unsigned i = 0; i < sizeof to->gram / sizeof *to->gram; i++) {
        big_set(&to->gram[i], 0);
    }
    for (unsigned i = 0; i < 2; i++) {
        prime_p(lattice_gram(to, i, i));
        big_multiply(lattice_gram(to, 2 + i, 2 + i), twice, twice);
    }
    for (unsigned k = 0; k < 2; k++) {
        const big *const parts[] = {&z[k]->re, &z[k]->im};
        for (unsigned i = 0; i < 2; i++) {
            big_add_product(lattice_gram(to, i, 2 + k), parts[i], twice, -1);
            for (unsigned j = 0; j <= i; j++) {
                big_add_product(lattice_gram(to, i, j), parts[i], parts[j], 1);
            }
        }
    }
}

static void sort(unsigned order[4], lattice *of) {
    for (unsigned i = 0; i < 4; i++) {
        unsigned at = i;
        for (; at > 0 &&
               big_compare(lattice_gram(of, order[at - 1], order[at - 1]), lattice_gram(of, i, i)) > 0;
             at--) {
            order[at] = order[at - 1];
        }
        order[at] = i;
    }
}

__attribute__((noinline)) bool find_response(quaternion *alpha, big *q, const ideal *challenge,
                                             const ideal *commitment) {
    lattice reduced;
    gaussian x;
    big both, most;
    unsigned order[4];
    big_multiply(&both, &challenge->norm, &commitment->norm);
    build(&reduced, &both, challenge, commitment);
    lattice_reduce(&reduced);
    sort(order, &reduced);

    big_set(&most, 1);
    big_shift(&most, &most, RESPONSE_BITS - 1);
    big_add_small(&most, -1);
    prime_p(&x.im);
    big_multiply(&x.im, &x.im, &both);
    for (unsigned i = 0; i < 4; i++) { /* each length gives way to the box's side */
        big_multiply(q, lattice_gram(&reduced, i, i), &most);
        big_divide(q, NULL, q, &x.im);
        big_root(lattice_gram(&reduced, i, i), q);
    }
    big_set(&x.im, 0);
    for (unsigned tries = 0; tries < MOST_RESPONSES && !big_failed; tries++) {
        quaternion_clear(alpha);
        for (unsigned place = 4; place-- > 0;) {
            const unsigned i = order[place];
            const big *const side = lattice_gram(&reduced, i, i);
            if (side->size != 0) {
                big_shift(q, side, 1);
                big_add_small(q, 1);
                draw(&x.re, q, big_bits(side) + 2);
                big_add_times(&x.re, side, -1);
                quaternion_add_times(alpha, &x, &reduced.dual[i],
                                     lattice_gram(&reduced, i, order[0])->negative ? -1 : 1);
            }
        }
        quaternion_norm(q, alpha);
        big_divide(q, NULL, q, &both);
        if (big_low(q) % 2 != 0 && big_compare(q, &most) <= 0) {
            return true;
        }
    }
    return false;
}

/* From 1 to the root of a number below 2^20. */
static uint32_t draw_below_root(uint32_t square) {
    uint32_t root = 0, bits = 0;
    for (uint32_t bit = 1U << 9; bit != 0; bit /= 2) {
        root += (root + bit) * (root + bit) <= square ? bit : 0;
        bits += root != 0;
    }
    return 1 + draw_small(root, bits + 1);
}

typedef struct {
    uint16_t z, t;
    uint32_t unsquare, position; /* the stream's, after it */
} candidate;

static void find_rest(big *to, const big *total, const big *p, const candidate *c) {
    big_copy(to, total);
    big_add_times(to, p, -(c->z * c->z + c->t * c->t));
}

/* γ = x + yi + zj + tk of norm `total`. It draws ahead by a batch, and then goes back. */
__attribute__((noinline)) static bool find_gamma(quaternion *gamma, const big *total) {
    candidate batch[MOST_ROOTS];
    big p, rest;
    prime_p(&p);
    big_divide(&rest, NULL, total, &p);
    const uint32_t most = big_low(&rest);
    for (unsigned draws = 0; draws < MOST_DRAWS;) {
        unsigned count = 0;
        for (; count < roots_batch && draws < MOST_DRAWS; draws++) {
            candidate *const c = &batch[count];
            c->z = (uint16_t)draw_below_root(most - 1);
            c->t = (uint16_t)draw_below_root(most - c->z * c->z);
            if ((big_low(total) + c->z * c->z + c->t * c->t) % 4 == 1) { /* since p is −1 modulo 4 */
                find_rest(&rest, total, &p, c);
                c->position = stream_here().position;
                if ((c->unsquare = unsquare_for(&rest)) != 0) {
                    roots_put(count++, &rest, c->unsquare);
                }
            }
        }
        if (count != 0) {
            roots_run(count);
        }
        for (unsigned i = 0; i < count; i++) {
            find_rest(&rest, total, &p, &batch[i]);
            if (roots_take(&gamma->z2, i, &rest, batch[i].unsquare)) {
                const bool rising = big_compare(&gamma->z2.re, &gamma->z2.im) <= 0;
                big_shift(rising ? &gamma->z1.re : &gamma->z1.im, &gamma->z2.re, 1);
                big_shift(rising ? &gamma->z1.im : &gamma->z1.re, &gamma->z2.im, 1);
                gamma->z1.re.negative = gamma->z1.im.negative = false;
                gaussian_set(&gamma->z2, 2 * batch[i].z, 2 * batch[i].t);
                stream_place place = stream_here();
                if (place.position != batch[i].position) {
                    place.position = batch[i].position;
                    stream_go(place);
                }
                return true;
            }
        }
    }
    return false;
}

__attribute__((noinline)) bool find_auxiliary(quaternion *to, const big *norm) {
    quaternion gamma, rho;
    big *const parts[] = {&rho.z1.re, &rho.z1.im, &rho.z2.re, &rho.z2.im}, work;
    big_shift(&work, norm, AUXILIARY_TWOS);
    big_add_times(&work, norm, AUXILIARY_OFFSET);
    if (!find_gamma(&gamma, &work)) {
        return false;
    }
    for (unsigned tries = 0; tries < MOST_GENERATORS; tries++) {
        for (unsigned i = 0; i < 4; i++) {
            draw(parts[i], norm, RESPONSE_BITS + 1);
            big_add_small(parts[i], 1);
            big_shift(parts[i], parts[i], 1);
        }
        quaternion_norm(&work, &rho);
        if (big_invert(NULL, &work, norm)) {
            quaternion_multiply(to, &gamma, &rho, NULL);
            return true;
        }
    }
    return false;
}
