// Gives parts the free sites that are nearest to their points.
#pragma once

#include <map>
#include <numeric>
#include <utility>

#include "assign.h"
#include "floor.h"

class Legaliser {
  public:
    explicit Legaliser(Floor &floor) : floor(floor) {
        for (int x = -floor.width; x <= floor.width; x++)
            for (int y = -floor.height; y <= floor.height; y++)
                offsets.push_back({float(x), float(y)});
        std::stable_sort(offsets.begin(), offsets.end(),
                         [](Point a, Point b) { return Floor::distance(a) < Floor::distance(b); });
    }

    void blocks() {
        assign_blocks([&](int part, Point site) {
            const Point point = floor.points[part];
            const float moved = Floor::distance({site.x - point.x, site.y - point.y});
            return moved * moved;
        });
    }

    // Gives the blocks the sites that suit their links best, if all else stays where it is.
    void blocks_again() {
        std::vector<std::vector<int>> links_of(floor.parts.size());
        for (int link = 0; link < count(floor.links); link++)
            for (const int part : {floor.links[link].from, floor.links[link].to})
                if (floor.parts[part].kind == BLOCK && floor.links[link].stretches())
                    links_of[part].push_back(link);
        assign_blocks([&](int part, Point site) {
            const Point point = std::exchange(floor.points[part], site);
            float cost = 0;
            for (const int link : links_of[part]) {
                const float length = Floor::distance(floor.span(floor.links[link]));
                cost += floor.weights[link] * length * (1 + length / LONG_LINK);
            }
            floor.points[part] = point;
            return cost;
        });
    }

    // That share of those that have no site yet.
    void macros(float share) {
        std::vector<int> order = hardest_first({MACRO});
        waiting_memories.clear();
        for (const int part : order)
            if (floor.parts[part].needs)
                waiting_memories.push_back(floor.points[part]);
        order.resize(std::ceil(share * order.size()));
        for (const int part : order) {
            const Spot spot =
                nearest(part, [&](int column, int y, int &) { return macro_cost(part, column, y); });
            for (int row = 0; row < floor.parts[part].height(); row++) {
                Slice::Contents &holds = floor.slice(spot.column(), spot.y + row).holds;
                holds.macro = part;
                holds.taken = floor.parts[part].rows[row];
            }
            floor.settle(part, spot);
        }
    }

    void the_rest() {
        for (const int part : hardest_first({LOGIC, FLOP})) {
            const Spot spot = nearest(part, [&](int column, int y, int &place) {
                return place_cost(part, floor.slice(column, y), place);
            });
            places_for(part, floor.slice(spot))[spot.slot] = part;
            floor.settle(part, spot);
        }
    }

  private:
    // In units of distance: what it costs to leave a gap beside a macro, or to claim a slice for a control
    // set.
    static constexpr float GAP = 1.5F, NEW_CONTROL = 2.5F, MEMORY_SLICE = 1;
    static constexpr float LONG_LINK = 80; // counts double, so that no block is left far from its logic

    Floor &floor;
    std::vector<Point> offsets; // nearest first
    std::vector<Point> waiting_memories;

    std::vector<int> hardest_first(std::initializer_list<Kind> kinds) {
        std::vector<float> urgency(floor.parts.size());
        for (int link = 0; link < count(floor.links); link++) {
            for (const int part : {floor.links[link].from, floor.links[link].to})
                urgency[part] += floor.timing_weights[link];
        }
        std::vector<int> order;
        for (int part = 0; part < count(floor.parts); part++)
            if (!floor.is_settled[part] && std::count(kinds.begin(), kinds.end(), floor.parts[part].kind))
                order.push_back(part);
        auto hardness = [&](int index) {
            const Part &part = floor.parts[index];
            const bool paired = part.kind == LOGIC && part.control != NONE;
            const int length =
                (part.height() + 2) / 4; // a short chain fits between long ones, but not the reverse
            return std::tuple(length, part.needs, paired, urgency[index]);
        };
        std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return hardness(a) > hardness(b); });
        return order;
    }

    template <class Cost> void assign_blocks(Cost cost) {
        std::map<int, std::vector<int>> parts, sites; // by the kind of site
        for (int part = 0; part < count(floor.parts); part++)
            if (floor.parts[part].kind == BLOCK)
                parts[floor.parts[part].needs].push_back(part);
        for (int site = 0; site < count(floor.sites); site++)
            sites[floor.sites[site].kind].push_back(site);
        std::fill(floor.blocks.begin(), floor.blocks.end(), NONE);
        for (const auto &[kind, of_kind] : parts) {
            if (of_kind.size() > sites[kind].size())
                throw std::runtime_error("the design has more multipliers or block RAMs than the part");
            std::vector<std::vector<float>> costs;
            for (const int part : of_kind) {
                costs.emplace_back();
                for (const int site : sites[kind])
                    costs.back().push_back(
                        cost(part, {float(floor.sites[site].x), float(floor.sites[site].y)}));
            }
            const std::vector<int> chosen = assign(costs, count(sites[kind]));
            for (int index = 0; index < count(chosen); index++) {
                const int site = sites[kind][chosen[index]];
                floor.blocks[site] = of_kind[index];
                floor.settle(of_kind[index], floor.block_spot(site));
            }
        }
    }

    // `cost` is of a slice, beyond its distance; it may choose a place in the slice too.
    template <class Cost> Spot nearest(int part, Cost cost) {
        const Point point = floor.points[part];
        float least = NEVER;
        Spot best;
        for (const Point offset : offsets) {
            const float distance = Floor::distance(offset);
            if (distance >= least)
                break;
            const int x = std::lround(point.x + offset.x), y = std::lround(point.y + offset.y);
            for (const int column : {2 * x + 1, 2 * x}) {
                int place = 0;
                if (!floor.inside(column, y, y + floor.parts[part].height()))
                    continue;
                if (const float total = distance + cost(column, y, place); total < least) {
                    least = total;
                    best = Floor::spot(column, y, place);
                }
            }
        }
        if (least == NEVER)
            throw std::runtime_error("the design's logic does not fit in the part's slices");
        return best;
    }

    // How many LUT RAMs that have no site yet lie near those rows, over two.
    float memory_wanted(int x, int bottom, int top) const {
        float near = 0;
        for (const Point point : waiting_memories)
            near += std::abs(point.x - x) < 1.5F && point.y >= bottom && point.y < top;
        return near / 2;
    }

    float macro_cost(int index, int column, int bottom) {
        const Part &part = floor.parts[index];
        const int top = bottom + part.height();
        for (int y = bottom; y < top; y++)
            if (const Slice &slice = floor.slice(column, y);
                !slice.exists || slice.holds.macro != NONE || (part.needs && !slice.has_memory))
                return NEVER;
        auto is_open = [&](int y) {
            return floor.inside(column, y, y + 1) && floor.slice(column, y).exists &&
                   floor.slice(column, y).holds.macro == NONE;
        };
        if (part.needs)
            return 0;
        return GAP * (is_open(bottom - 1) && is_open(top)) +
               floor.slice(column, bottom).has_memory *
                   (MEMORY_SLICE + std::min(memory_wanted(column / 2, bottom, top), 12.0F));
    }

    std::array<int, PLACES> &places_for(int part, Slice &slice) const {
        return floor.parts[part].kind == LOGIC ? slice.holds.logic : slice.holds.flop;
    }

    float place_cost(int index, Slice &slice, int &place) const {
        const Part &part = floor.parts[index];
        const int taken = part.kind == LOGIC ? slice.holds.taken.luts : slice.holds.taken.flops;
        auto lacks_flop = [&] {
            return floor.second_flop == NONE &&
                   (part.kind == LOGIC ? floor.has_two_flops(index, slice.holds.flop[place])
                                       : floor.has_two_flops(slice.holds.logic[place], index));
        };
        while (place < PLACES &&
               (taken >> place & 1 || places_for(index, slice)[place] != NONE || lacks_flop()))
            place++;
        if (!slice.exists || place == PLACES)
            return NEVER;
        const int control = floor.control(slice.holds);
        if (part.control == NONE || control == part.control)
            return 0;
        return control == NONE ? NEW_CONTROL : NEVER;
    }
};
