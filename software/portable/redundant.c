/* A redundant radix: limbs leave so many bits free that a whole column, with its reduction, fits a double
 * limb. Every routine gives limbs below 2^BITS. */
#include "limbs.h"

#define MASK (((limb)1 << BITS) - 1)

typedef double_limb columns[2 * N];

void fp_add(fp *c, const fp *a, const fp *b) {
    limb carry = 0;
    UNROLL for (int i = 0; i < N; i++, carry >>= BITS) {
        carry += a->limbs[i] + b->limbs[i];
        c->limbs[i] = carry & MASK;
    }
}

void fp_sub(fp *c, const fp *a, const fp *b, const fp *bias) {
    limb carry = 1;
    UNROLL for (int i = 0; i < N; i++, carry >>= BITS) {
        carry += a->limbs[i] + (b->limbs[i] ^ MASK) + bias->limbs[i];
        c->limbs[i] = carry & MASK;
    }
}

/* No carry passes between the columns. */
__attribute__((noinline)) static void multiply(columns c, const fp *a, const fp *b) {
    UNROLL for (int k = 0; k < 2 * N; k++) {
        double_limb sum = 0;
        UNROLL for (int i = first_in(k, N); i <= last_in(k, N); i++) {
            sum += (double_limb)a->limbs[i] * b->limbs[k - i];
        }
        c[k] = sum;
    }
}

/* The columns are signed, but their sum is not negative. */
__attribute__((noinline)) static void reduce(fp *c, const columns a) {
    limb quotient[N];
    double_limb sum = 0;
    UNROLL for (int k = 0; k < 2 * N; k++) {
        sum += a[k];
        UNROLL for (int i = first_in(k, N); i <= last_in(k - (ZEROS > 0 ? ZEROS : 1), N); i++) {
            sum += (double_limb)quotient[i] * p_plus_one[k - i];
        }
        *(k < N ? &quotient[k] : &c->limbs[k - N]) = (limb)sum & MASK;
        if (ZEROS == 0 && k < N) { /* any other prime */
            quotient[k] = quotient[k] * FIELD_NEGATED_INVERSE & MASK;
            sum += (double_limb)quotient[k] * p_plus_one[0] - quotient[k];
        }
        sum = (double_limb)((signed_double_limb)sum >> BITS);
    }
}

void fp_mul(fp *c, const fp *a, const fp *b) {
    columns product;
    multiply(product, a, b);
    reduce(c, product);
}

/* Karatsuba, column by column. Adding p · R keeps the real part from being negative. */
void fp2_mul(fp2 *c, const fp2 *a, const fp2 *b, const fp *bias) {
    static const fp p = {FIELD_P};
    columns real, imaginary, cross;
    fp left, right;
    (void)bias;
    UNROLL for (int i = 0; i < N; i++) {
        left.limbs[i] = a->re.limbs[i] + a->im.limbs[i];
        right.limbs[i] = b->re.limbs[i] + b->im.limbs[i];
    }
    multiply(cross, &left, &right);
    multiply(real, &a->re, &b->re);
    multiply(imaginary, &a->im, &b->im);
    UNROLL for (int k = 0; k < 2 * N; k++) {
        cross[k] -= real[k] + imaginary[k];
        real[k] += (k < N ? 0 : p.limbs[k - N]) - imaginary[k];
    }
    reduce(&c->re, real);
    reduce(&c->im, cross);
}
