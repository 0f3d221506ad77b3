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

extern "C" void run(uint8_t *v, const int32_t *p) {
    for (;;) {
        for (; *p == GATE; p += 7) // table, four inputs, output
            v[p[6]] = p[1] >> (v[p[2]] | v[p[3]] << 1 | v[p[4]] << 2 | v[p[5]] << 3) & 1;
        for (; *p == WIDE_GATE; p += 10) { // the table's two halves, six inputs, output
            const int row = v[p[3]] | v[p[4]] << 1 | v[p[5]] << 2 | v[p[6]] << 3 | v[p[7]] << 4;
            v[p[9]] = p[1 + v[p[8]]] >> row & 1;
        }
        for (; *p == COPY; p += 3) // from, to
            v[p[2]] = v[p[1]];
        if (*p == MULTIPLY) { // the widths of a, b, c and a * b + c; then the nets of each
            const int32_t *a = p + 5, *b = a + p[1], *c = b + p[2], *result = c + p[3];
            const int64_t sum = gather_signed(v, a, p[1]) * gather_signed(v, b, p[2]) + gather(v, c, p[3]);
            for (int i = 0; i < p[4]; i++)
                v[result[i]] = sum >> i & 1;
            p = result + p[4];
        } else if (*p == READ || *p == WRITE) { // enable, memory, width, address's bits, address, ...
            const int width = p[3], bits = p[4];
            const int32_t *address = p + 5, *rest = address + bits;
            const int64_t place = v[p[1]] ? gather(v, address, bits) : -1;
            if (*p == WRITE) { // ... an enable and a value for each bit
                for (int i = 0; place >= 0 && i < width; i++)
                    if (v[rest[2 * i]])
                        v[p[2] + place * width + i] = v[rest[2 * i + 1]];
                p = rest + 2 * width;
            } else { // ... the other port's write enable and address; the outputs
                const bool collides = v[rest[0]] && gather(v, rest + 1, bits) == place;
                for (int i = 0; place >= 0 && i < width; i++)
                    v[rest[1 + bits + i]] = collides ? rand() & 1 : v[p[2] + place * width + i];
                p = rest + 1 + bits + width;
            }
        } else if (*p == END) {
            return;
        }
    }
}
