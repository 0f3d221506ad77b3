// What the placer's three phases share: the sites, the parts to put on them, and the links' weights.
// placer.py describes each record. A column of tiles is one unit of x, and has two columns of slices.
#pragma once

#include <array>

#include "slacks.h"

// PLACES comes from the compiler's command line. A slice has that many, each for a LUT and its flip-flop.

enum Kind { LOGIC, FLOP, MACRO, BLOCK };

struct Row {
    int luts, flops, control; // the places that a macro's row takes, as masks, and its control set
};

struct Part {
    int kind, control, needs;
    std::vector<Row> rows;

    explicit Part(Reader &in)
        : kind(in.number()), control(in.number()), needs(in.number()), rows(in.records<Row>()) {}

    int height() const {
        return std::max(count(rows), 1);
    }
};

struct Link {
    int from, from_row, to, to_row, fixed, loads;

    bool stretches() const {
        return from != to;
    }
};

inline std::array<int, PLACES> vacant() {
    std::array<int, PLACES> places;
    places.fill(NONE);
    return places;
}

struct Slice {
    bool exists = false, has_memory = false;

    struct Contents {
        int macro = NONE;
        Row taken = {0, 0, NONE};
        std::array<int, PLACES> logic = vacant(), flop = vacant();
    } holds;
};

struct BlockSite {
    int kind, x, y;
};

// Where a part lies. In a slice, `slot` is its place; for a block, it is the site's index.
struct Spot {
    int16_t x = 0, y = 0, half = 0, slot = 0;

    int column() const {
        return 2 * x + half;
    }
};

struct Point {
    float x = 0, y = 0;
};

// Xorshift, so that every C++ library gives the same placement.
class Random {
  public:
    explicit Random(int seed) : state(0x9E3779B97F4A7C15U * (seed + 1U)) {}

    int below(int limit) {
        return static_cast<int>(next() * static_cast<uint64_t>(limit) >> 32);
    }

    int within(int reach) {
        return below(2 * reach + 1) - reach;
    }

    float fraction() {
        return static_cast<float>(next() >> 8) / (1 << 24);
    }

  private:
    uint64_t state;

    uint32_t next() {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        return state >> 32;
    }
};

struct Floor {
    static constexpr float ASPECT = 1.25F; // a step across costs this many steps up

    int seed, outlines, sweeps;
    float density, urgency;
    int second_flop;             // the further delay of a place's second flip-flop, or NONE if it has none
    std::vector<int> across, up; // a link's delay, by distance
    int width = count(across), height = count(up);
    std::vector<Slice> slices;
    std::vector<BlockSite> sites;
    std::vector<Part> parts;
    std::vector<Link> links;
    Slacks slacks;

    Random random{seed};
    std::vector<Point> points{parts.size()}; // before a part has a spot, and after
    std::vector<Spot> spots{parts.size()};
    std::vector<char> is_settled = std::vector<char>(parts.size());
    std::vector<int> blocks = std::vector<int>(sites.size(), NONE); // the part in each site
    std::vector<float> weights, timing_weights = std::vector<float>(links.size());

    explicit Floor(Reader &in)
        : seed(in.number()), outlines(in.number()), sweeps(in.number()), density(in.thousandths()),
          urgency(in.thousandths()), second_flop(in.number()), across(in.records()), up(in.records()),
          slices(read_slices(in)), sites(in.records<BlockSite>()), parts(in.list<Part>()),
          links(in.records<Link>()), slacks(in) {
        // A net's loads share their wires, so each link of a large net adds less.
        for (const Link &link : links)
            weights.push_back(link.stretches() ? std::pow(link.loads, -0.55F) : 0);
        length_weights = weights;
    }

    Slice &slice(int column, int y) {
        return slices[column * height + y];
    }

    Slice &slice(Spot spot) {
        return slice(spot.column(), spot.y);
    }

    bool inside(int column, int bottom, int top) const {
        return column >= 0 && column < 2 * width && bottom >= 0 && top <= height;
    }

    // The control set of a slice's flip-flops, NONE if it has none, or CLASH.
    static constexpr int CLASH = -2;

    int control(const Slice::Contents &holds) const {
        int found = holds.taken.control;
        for (const auto &places : {holds.logic, holds.flop})
            for (const int part : places)
                if (part != NONE && parts[part].control != NONE && parts[part].control != found) {
                    if (found != NONE)
                        return CLASH;
                    found = parts[part].control;
                }
        return found;
    }

    bool has_two_flops(int logic, int flop) const {
        return flop != NONE && logic != NONE && parts[logic].control != NONE;
    }

    Spot block_spot(int site) const {
        return spot(2 * sites[site].x, sites[site].y, site);
    }

    static Spot spot(int column, int y, int slot) {
        return {int16_t(column / 2), int16_t(y), int16_t(column % 2), int16_t(slot)};
    }

    void settle(int part, Spot at) {
        spots[part] = at;
        is_settled[part] = true;
        points[part] = {float(at.x), float(at.y)};
    }

    Point span(const Link &link) const {
        const Point from = points[link.from], to = points[link.to];
        return {from.x - to.x, from.y + link.from_row - to.y - link.to_row};
    }

    void time() {
        for (int index = 0; index < count(links); index++) {
            const Link &link = links[index];
            const Point apart = span(link);
            const bool free = link.loads == 0;
            slacks.late[index] = link.fixed + (free ? 0 : between(across, apart.x) + between(up, apart.y));
        }
        slacks.propagate();
    }

    // Moves the weights towards the links that are now slow. They keep `memory` of what they were, since a
    // link that is quick only thanks to its weight would otherwise lose it.
    void reweigh(float memory, float softness) {
        time();
        std::vector<float> blame = slacks.blame(softness);
        double for_length = 0, for_time = 1e-9;
        for (int link = 0; link < count(links); link++) {
            const float root = std::sqrt(blame[link]);
            blame[link] = links[link].stretches() ? root * std::sqrt(root) : 0;
            for_length += length_weights[link];
            for_time += blame[link];
        }
        const float gain = (1 - memory) * urgency * for_length / for_time;
        for (int link = 0; link < count(links); link++) {
            timing_weights[link] = memory * timing_weights[link] + gain * blame[link];
            weights[link] = length_weights[link] + timing_weights[link];
        }
    }

    double length() const {
        double total = 0;
        for (int link = 0; link < count(links); link++)
            total += length_weights[link] * distance(span(links[link]));
        return total;
    }

    void report(const char *phase, int step) const {
        printf("%s, step %d; length %.0f, periods%s\n", phase, step, length(), slacks.summary().c_str());
    }

    static float distance(Point apart) {
        return ASPECT * std::abs(apart.x) + std::abs(apart.y);
    }

  private:
    std::vector<float> length_weights;

    static float between(const std::vector<int> &table, float signed_index) {
        const float index = std::min(std::abs(signed_index), count(table) - 1.001F);
        const int low = static_cast<int>(index);
        return table[low] + (index - low) * (table[low + 1] - table[low]);
    }

    std::vector<Slice> read_slices(Reader &in) const {
        struct Record {
            int column, y, has_memory;
        };
        std::vector<Slice> all(2 * width * height);
        for (const Record &record : in.records<Record>())
            all[record.column * height + record.y] = {true, record.has_memory != 0, {}};
        return all;
    }
};
