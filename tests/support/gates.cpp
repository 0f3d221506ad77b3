// Runs the programs that gates.py compiles from a netlist. `v` has a byte for each net and each stored bit.
#include <cstdint>
#include <cstdlib>

enum Op { END, GATE, WIDE_GATE, COPY, MULTIPLY, READ, WRITE };

static int64_t gather(const uint8_t *v, const int32_t *nets, int count) {
    int64_t value = 0;
    for (int i = 0; i < count; i++)
        value |= int64_t{v[nets[i]]} << i;
    return value;
}

static int64_t gather_signed(const uint8_t *v, const int32_t *nets, int count) {
    return gather(v, nets, count) - (int64_t{v[nets[count - 1]]} << count);
}

// Whether the operations up to END change anything.
static bool run_block(uint8_t *__restrict v, const int32_t *p) {
    int changed = 0;
    const auto put = [&](int64_t place, int value) {
        changed |= v[place] ^ value;
        v[place] = value;
    };
    for (;;) {
        for (; *p == GATE; p += 7) // table, four inputs, output
            put(p[6], p[1] >> (v[p[2]] | v[p[3]] << 1 | v[p[4]] << 2 | v[p[5]] << 3) & 1);
        for (; *p == WIDE_GATE; p += 10) { // the table's two halves, six inputs, output
            const int row = v[p[3]] | v[p[4]] << 1 | v[p[5]] << 2 | v[p[6]] << 3 | v[p[7]] << 4;
            put(p[9], p[1 + v[p[8]]] >> row & 1);
        }
        for (; *p == COPY; p += 3) // from, to
            put(p[2], v[p[1]]);
        if (*p == MULTIPLY) { // the widths of a, b, c and a * b + c; then the nets of each
            const int32_t *a = p + 5, *b = a + p[1], *c = b + p[2], *result = c + p[3];
            const int64_t sum = gather_signed(v, a, p[1]) * gather_signed(v, b, p[2]) + gather(v, c, p[3]);
            for (int i = 0; i < p[4]; i++)
                put(result[i], sum >> i & 1);
            p = result + p[4];
        } else if (*p == READ || *p == WRITE) { // enable, memory, width, address's bits, address, ...
            const int width = p[3], bits = p[4];
            const int32_t *address = p + 5, *rest = address + bits;
            const int64_t place = v[p[1]] ? gather(v, address, bits) : -1;
            if (*p == WRITE) { // ... an enable and a value for each bit
                for (int i = 0; place >= 0 && i < width; i++)
                    if (v[rest[2 * i]])
                        put(p[2] + place * width + i, v[rest[2 * i + 1]]);
                p = rest + 2 * width;
            } else { // ... the other port's write enable and address; the outputs
                const bool collides = v[rest[0]] && gather(v, rest + 1, bits) == place;
                for (int i = 0; place >= 0 && i < width; i++)
                    put(rest[1 + bits + i], collides ? rand() & 1 : v[p[2] + place * width + i]);
                p = rest + 1 + bits + width;
            }
        } else if (*p == END) {
            return changed;
        }
    }
}

// `blocks` ends with a zero. Each is two places: of its flag in `v`, and of its part of `code`, which is a
// count of flags to raise if the block changes anything, those flags, and its operations.
extern "C" void run(uint8_t *v, const int32_t *code, const int32_t *blocks) {
    for (; *blocks; blocks += 2) {
        if (!v[blocks[0]])
            continue;
        v[blocks[0]] = 0;
        const int32_t *p = code + blocks[1];
        if (run_block(v, p + 1 + p[0]))
            for (int i = 1; i <= p[0]; i++)
                v[p[i]] = 1;
    }
}
