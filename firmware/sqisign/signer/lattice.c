#include "lattice.h"

/* Takes q times vector j from vector i. */
__attribute__((noinline)) static void subtract(lattice *of, unsigned i, unsigned j, const gaussian *q) {
    big *const length = lattice_gram(of, i, i), *const across = lattice_gram(of, i, j);
    big_add_product(length, across, &q->re, -1);
    for (unsigned k = 0; k < of->rank; k++) {
        if (k != i) {
            big_add_product(lattice_gram(of, i, k), lattice_gram(of, j, k), &q->re, -1);
        }
    }
    big_add_product(length, across, &q->re, -1);
    quaternion_add_times(&of->dual[j], q, &of->dual[i], 1);
}

/* Shortens each pair's longer vector by its shorter. */
static bool by_pairs(lattice *of, gaussian *q) {
    bool shortened = false;
    for (unsigned i = 1; i < of->rank; i++) {
        for (unsigned j = 0; j < i; j++) {
            const bool is_longer = big_compare(lattice_gram(of, i, i), lattice_gram(of, j, j)) >= 0;
            const unsigned shorter = is_longer ? j : i;
            big_nearest(&q->re, lattice_gram(of, i, j), lattice_gram(of, shorter, shorter));
            if (q->re.size != 0) {
                subtract(of, i + j - shorter, shorter, q);
                shortened = true;
            }
        }
    }
    return shortened;
}

/* Puts a sum of three or four vectors, with signs, in place of the longest of them, if it is shorter. */
static bool by_signs(lattice *of, const int signs[4], gaussian *q) {
    unsigned longest = 0, count = 0;
    for (unsigned i = 0; i < of->rank; i++) {
        if (signs[i] != 0 &&
            (count++ == 0 || big_compare(lattice_gram(of, i, i), lattice_gram(of, longest, longest)) > 0)) {
            longest = i;
        }
    }
    big_set(&q->re, 0);
    for (unsigned i = 0; count > 2 && i < of->rank; i++) {
        for (unsigned j = 0; j < i + (i != longest); j++) {
            big_add_times(&q->re, lattice_gram(of, i, j), signs[i] * signs[j] * (1 + (i != j)));
        }
    }
    if (!q->re.negative) {
        return false;
    }
    for (unsigned j = 0; j < of->rank; j++) {
        if (j != longest) {
            big_set(&q->re, -signs[longest] * signs[j]);
            subtract(of, longest, j, q);
        }
    }
    return true;
}

static bool by_sums(lattice *of, gaussian *q) {
    enum { ALL = 3 * 3 * 3 * 3 };
    for (int n = 0; of->rank > 2 && n < ALL / 2; n++) { /* the others are their negatives */
        if (by_signs(of, (const int[]){n % 3 - 1, n / 3 % 3 - 1, n / 9 % 3 - 1, n / 27 - 1}, q)) {
            return true;
        }
    }
    return false;
}

__attribute__((noinline)) void lattice_reduce(lattice *of) {
    gaussian q;
    gaussian_set(&q, 0, 0);
    for (unsigned rounds = 0; by_pairs(of, &q) || by_sums(of, &q); rounds++) {
        if (rounds == 128 * BIG_WORDS) {
            big_failed = true;
            return;
        }
    }
}
