// Improves a legal placement by simulated annealing, starting cool enough to keep its overall shape.
#pragma once

#include <utility>

#include "floor.h"

class Annealer {
  public:
    explicit Annealer(Floor &floor)
        : floor(floor), random(floor.random), neighbours(floor.parts.size()), drive(floor.parts.size()),
          proposed(floor.spots) {
        for (int index = 0; index < count(floor.links); index++)
            if (const Link &link = floor.links[index]; link.stretches()) {
                neighbours[link.from].push_back({link.to, link.from_row - link.to_row, index, 0});
                neighbours[link.to].push_back({link.from, link.to_row - link.from_row, index, 0});
            }
    }

    // Leaves the best placement of the last steps in the floor's spots and points.
    void run() {
        std::vector<Spot> best = floor.spots;
        float best_score = NEVER;
        for (int step = 0; step <= STEPS; step++) {
            const float progress = float(step) / STEPS;
            temperature = HOTTEST * std::pow(COLDEST / HOTTEST, progress);
            reweigh(400 - 200 * progress);
            if (step % 50 == 0)
                floor.report("anneal", step);
            if (progress > 0.7F && floor.slacks.score() <= best_score) {
                best_score = floor.slacks.score();
                best = floor.spots;
            }
            for (int sweep = 0; sweep < floor.sweeps; sweep++)
                for (int part = 0; part < count(floor.parts); part++)
                    for (int left = tries(part); left > 0; left--)
                        try_moving(part);
        }
        for (int part = 0; part < count(floor.parts); part++)
            floor.settle(part, best[part]);
    }

  private:
    static constexpr int STEPS = 300, FARTHEST_BLOCK = 20;
    static constexpr float HOTTEST = 60, COLDEST = 5; // picoseconds, on a link of weight 1

    struct Neighbour {
        int part, rows_above, link;
        float weight;
    };

    struct Hop { // of all that a slice holds
        int column, y, to_column, to_y;
    };

    Floor &floor;
    Random &random;
    std::vector<std::vector<Neighbour>> neighbours;
    std::vector<float> drive; // the timing weight of the links that each part drives
    std::vector<Spot> proposed;
    std::vector<int> moved;
    std::vector<Hop> hops;
    float temperature = HOTTEST;

    void reweigh(float softness) {
        for (int part = 0; part < count(floor.parts); part++)
            floor.settle(part, floor.spots[part]);
        floor.reweigh(0.98F, softness);
        for (auto &of_part : neighbours)
            for (Neighbour &neighbour : of_part)
                neighbour.weight = floor.weights[neighbour.link];
        std::fill(drive.begin(), drive.end(), 0);
        for (int link = 0; link < count(floor.links); link++)
            drive[floor.links[link].from] += floor.timing_weights[link];
    }

    // Few moves of a macro succeed, so one with urgent links gets more.
    int tries(int part) const {
        return floor.parts[part].kind == MACRO && drive[part] > PLACES * floor.parts[part].height() ? 4 : 1;
    }

    void try_moving(int part) {
        const int reach = random.below(8) ? 1 + random.below(2) : 3 + random.below(6);
        if (floor.parts[part].kind == BLOCK)
            exchange_blocks(part);
        else if (floor.parts[part].height() > 1 && random.below(4) == 0)
            slide(part);
        else if (floor.parts[part].kind == MACRO)
            exchange_slices(part, reach);
        else if (random.below(40) == 0)
            exchange_slices(part, 1);
        else
            exchange_places(part, reach);
    }

    void propose(int part, Spot spot) {
        if (part != NONE) {
            proposed[part] = spot;
            moved.push_back(part);
        }
    }

    // Makes the proposed moves, or forgets them.
    bool decide(float change = 0) {
        for (const int part : moved) {
            const Spot from = floor.spots[part], to = proposed[part];
            for (const Neighbour &other : neighbours[part]) {
                const Spot was = floor.spots[other.part], will = proposed[other.part];
                const int longer = delay(to, will, other.rows_above) - delay(from, was, other.rows_above);
                const bool counted_twice = was.column() != will.column() || was.y != will.y;
                change += other.weight * longer * (counted_twice ? 0.5F : 1);
            }
        }
        const bool accepted =
            change <= 0 || (change < 12 * temperature && random.fraction() < std::exp(-change / temperature));
        for (const int part : moved)
            floor.spots[part] = proposed[part] = accepted ? proposed[part] : floor.spots[part];
        moved.clear();
        return accepted;
    }

    int delay(Spot a, Spot b, int rows_above) const {
        return floor.across[std::abs(a.x - b.x)] + floor.up[std::abs(a.y + rows_above - b.y)];
    }

    float crowding(const Slice::Contents &holds, int place) const {
        const int flop = holds.flop[place];
        if (!floor.has_two_flops(holds.logic[place], flop))
            return 0;
        return floor.second_flop == NONE ? NEVER : floor.second_flop * drive[flop];
    }

    // Exchanges a LUT or a flip-flop with whatever has another slice's place.
    void exchange_places(int part, int reach) {
        const Spot from = floor.spots[part];
        const int column = 2 * (from.x + random.within(reach)) + random.below(2);
        const int y = from.y + random.within((3 * reach + 1) / 2);
        if (!floor.inside(column, y, y + 1) || !floor.slice(column, y).exists)
            return;
        const Spot to = Floor::spot(column, y, random.below(PLACES));
        Slice::Contents &here = floor.slice(from).holds, &there = floor.slice(to).holds;
        const bool is_logic = floor.parts[part].kind == LOGIC;
        if ((is_logic ? there.taken.luts : there.taken.flops) >> to.slot & 1)
            return;
        int &mine = (is_logic ? here.logic : here.flop)[from.slot];
        int &theirs = (is_logic ? there.logic : there.flop)[to.slot];
        const int other = theirs;
        const bool keeps_controls = other != NONE && floor.parts[other].control == floor.parts[part].control;
        const float crowded = crowding(here, from.slot) + crowding(there, to.slot);
        std::swap(mine, theirs);
        if (keeps_controls || (floor.control(there) != Floor::CLASH && floor.control(here) != Floor::CLASH)) {
            propose(part, to);
            propose(other, from);
            if (decide(crowding(here, from.slot) + crowding(there, to.slot) - crowded))
                return;
        }
        std::swap(mine, theirs);
    }

    // Whether a macro lies on both sides of the line below that row.
    bool cuts(int column, int y) {
        if (y <= 0 || y >= floor.height)
            return false;
        const int macro = floor.slice(column, y).holds.macro;
        return macro != NONE && macro == floor.slice(column, y - 1).holds.macro;
    }

    // Exchanges two runs of slices, which grow until neither cuts a macro.
    void exchange_slices(int part, int reach) {
        const int column = floor.spots[part].column(), height = floor.parts[part].height();
        const int other = column + random.within(2 * reach + 1), rise = random.within(2 * reach);
        int bottom = floor.spots[part].y, top = bottom + height;
        if (!floor.inside(other, bottom + rise, top + rise))
            return;
        while (cuts(column, bottom) || cuts(other, bottom + rise))
            bottom--;
        while (cuts(column, top) || cuts(other, top + rise))
            top++;
        if (top - bottom > height + 8 || (other == column && std::abs(rise) < top - bottom))
            return;
        hops.clear();
        for (int y = bottom; y < top; y++) {
            hops.push_back({column, y, other, y + rise});
            hops.push_back({other, y + rise, column, y});
        }
        try_hops();
    }

    // Moves a macro along its column, and the slices in its way to its other end.
    void slide(int part) {
        const int column = floor.spots[part].column(), height = floor.parts[part].height();
        const int bottom = floor.spots[part].y, direction = random.below(2) ? 1 : -1;
        int rise = direction * (1 + random.below(2));
        while (cuts(column, bottom + rise + (direction > 0 ? height : 0)))
            rise += direction;
        const int lowest = bottom + std::min(rise, 0), length = height + std::abs(rise);
        hops.clear();
        for (int row = 0; row < length; row++)
            hops.push_back({column, lowest + row, column, lowest + (row + rise + length) % length});
        try_hops();
    }

    void try_hops() {
        for (const Hop &hop : hops) {
            if (!floor.inside(hop.column, hop.y, hop.y + 1) ||
                !floor.inside(hop.to_column, hop.to_y, hop.to_y + 1))
                return;
            const int macro = floor.slice(hop.column, hop.y).holds.macro;
            const Slice &to = floor.slice(hop.to_column, hop.to_y);
            if (!to.exists || (macro != NONE && floor.parts[macro].needs && !to.has_memory))
                return;
        }
        for (const Hop &hop : hops) {
            const Slice::Contents &holds = floor.slice(hop.column, hop.y).holds;
            if (!cuts(hop.column, hop.y))
                propose(holds.macro, Floor::spot(hop.to_column, hop.to_y, 0));
            for (int place = 0; place < PLACES; place++) {
                propose(holds.logic[place], Floor::spot(hop.to_column, hop.to_y, place));
                propose(holds.flop[place], Floor::spot(hop.to_column, hop.to_y, place));
            }
        }
        if (!decide())
            return;
        std::vector<Slice::Contents> lifted;
        for (const Hop &hop : hops)
            lifted.push_back(floor.slice(hop.column, hop.y).holds);
        for (int hop = 0; hop < count(hops); hop++)
            floor.slice(hops[hop].to_column, hops[hop].to_y).holds = lifted[hop];
    }

    void exchange_blocks(int part) {
        const int from = floor.spots[part].slot, to = random.below(count(floor.blocks));
        const BlockSite &here = floor.sites[from], &there = floor.sites[to];
        if (from == to || here.kind != there.kind || std::abs(here.y - there.y) > FARTHEST_BLOCK)
            return;
        propose(part, floor.block_spot(to));
        propose(floor.blocks[to], floor.block_spot(from));
        if (decide())
            std::swap(floor.blocks[from], floor.blocks[to]);
    }
};
