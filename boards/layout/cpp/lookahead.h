// How long the rest of a route will take: from each shape of wire, to a pin so many tiles away.
// The fabric is regular, so a few searches outwards from sample tiles fill the table for the whole chip.
#pragma once

#include <cmath>
#include <queue>

#include "fabric.h"

using Queued = std::pair<float, int>;
using Queue = std::priority_queue<Queued, std::vector<Queued>, std::greater<>>;

class Lookahead {
  public:
    explicit Lookahead(const Fabric &fabric)
        : shapes(fabric.shapes), table((2 * ACROSS + 1) * (2 * UP + 1) * shapes, UNKNOWN) {
        int width = 0, height = 0;
        for (const Tile &tile : fabric.tiles) {
            width = std::max(width, tile.x);
            height = std::max(height, tile.y);
        }
        for (int sample = 0; sample < SAMPLES; sample++)
            measure(fabric,
                    switch_box_near(fabric, width * (sample + 2) / (SAMPLES + 3) + sample % 2, height / 2));
        fill_gaps();
    }

    float operator()(const Node &from, int x, int y) const {
        if (!from.shape)
            return 0;
        const int dx = from.x - x, dy = from.y - y;
        const int near_x = std::clamp(dx, -ACROSS, ACROSS), near_y = std::clamp(dy, -UP, UP);
        return table[entry(near_x, near_y, from.shape)] + FAR_ACROSS * std::abs(dx - near_x) +
               FAR_UP * std::abs(dy - near_y);
    }

  private:
    static constexpr int ACROSS = 14, UP = 24, MARGIN = 3, SAMPLES = 4;
    static constexpr int FAR_ACROSS = 50,
                         FAR_UP = 30; // picoseconds a tile, beyond the table
    static constexpr uint16_t UNKNOWN = 0xFFFF, DETOUR = 600;

    int shapes;
    std::vector<uint16_t> table;

    int entry(int dx, int dy, int shape) const {
        return ((dx + ACROSS) * (2 * UP + 1) + dy + UP) * shapes + shape;
    }

    static int switch_box_near(const Fabric &fabric, int x, int y) {
        std::pair best(INT32_MAX, NONE);
        for (int tile = 0; tile < count(fabric.tiles); tile++)
            if (fabric.type(tile).is_switch_box)
                best = std::min(
                    best, {std::abs(fabric.tiles[tile].x - x) + std::abs(fabric.tiles[tile].y - y), tile});
        return best.second;
    }

    // Dijkstra's search, backwards from the wires that can drive a pin of that tile.
    void measure(const Fabric &fabric, int tile) {
        std::vector<float> delays(fabric.nodes.size(), UNKNOWN);
        Queue queue;
        auto reach = [&](int node, float delay) {
            if (delay < delays[node])
                queue.emplace(delays[node] = delay, node);
        };
        for (int wire = 0; wire < count(fabric.type(tile).wires); wire++)
            if (fabric.wire({tile, wire}).leads_inward)
                reach(fabric.node({tile, wire}), 0);
        while (!queue.empty()) {
            const float delay = queue.top().first;
            const int index = queue.top().second;
            queue.pop();
            const Node &node = fabric.nodes[index];
            const int dx = node.x - fabric.tiles[tile].x, dy = node.y - fabric.tiles[tile].y;
            const int outside = node.shape ? std::max(std::abs(dx) - ACROSS, std::abs(dy) - UP) : 0;
            if (delay > delays[index] || outside > MARGIN)
                continue;
            if (node.shape && outside <= 0) {
                uint16_t &known = table[entry(dx, dy, node.shape)];
                known = std::min<float>(known, delay);
            }
            fabric.before(index, DATA, [&](Tap pip, int from) {
                reach(from, delay + Fabric::delay(fabric.pip(pip), node));
            });
        }
    }

    // Where no sample had such a wire, as in a hole of the chip: one tile more than the next entry inwards.
    void fill_gaps() {
        auto fill = [&](int dx, int dy) {
            for (int shape = 1; shape < shapes; shape++) {
                uint16_t &known = table[entry(dx, dy, shape)];
                if (known != UNKNOWN)
                    continue;
                if (dx != 0)
                    known = table[entry(dx > 0 ? dx - 1 : dx + 1, dy, shape)] + FAR_ACROSS;
                else if (dy != 0)
                    known = table[entry(0, dy > 0 ? dy - 1 : dy + 1, shape)] + FAR_UP;
                else
                    known = DETOUR;
            }
        };
        for (int dx = 0; dx <= ACROSS; dx++)
            for (int dy = 0; dy <= UP; dy++)
                for (const int sign : {1, -1}) {
                    fill(sign * dx, dy);
                    fill(sign * dx, -dy);
                }
    }
};
