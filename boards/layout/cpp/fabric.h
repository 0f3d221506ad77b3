// A chip's wires and switches. router.py describes each record.
//
// Tiles of one type share a list of wires and of pips, the switches between them. A node is one piece of
// metal: the wires of several tiles that are joined without a switch.
#pragma once

#include <algorithm>

#include "numbers.h"

enum Traffic { DATA = 1, CLOCK = 2 };

struct Pip {
    int16_t from, to, index = 0;
    int8_t traffic;
    bool buffered;
    float late, early, load, resistance; // in ps, ps, fF and kilohms

    explicit Pip(Reader &in)
        : from(in.number()), to(in.number()), traffic(in.number()), buffered(in.number()), late(in.number()),
          early(in.number()), load(in.thousandths()), resistance(in.thousandths()) {}
};

struct TileType {
    struct Wire {
        std::vector<int> in, out;  // pips; `out` has only those for data
        std::vector<Pip> onward;   // those of `out` that may lead on to other tiles
        bool leads_inward = false; // whether there are others
        int shape = 0;             // in a switch box: its number in the lookahead's table
    };

    bool is_switch_box;
    std::vector<Wire> wires;
    std::vector<Pip> pips;
    std::vector<int> zeros, ones; // the wires that give a constant

    explicit TileType(Reader &in)
        : is_switch_box(in.number()), wires(in.number()), pips(in.list<Pip>()), zeros(in.records()),
          ones(in.records()) {
        for (int pip = 0; pip < count(pips); pip++) {
            pips[pip].index = pip;
            wires[pips[pip].to].in.push_back(pip);
            if (pips[pip].traffic & DATA)
                wires[pips[pip].from].out.push_back(pip);
        }
    }
};

struct Tile {
    int type, x, y, first_wire;
};

struct Tap { // a tile's wire, or one of its pips
    int tile, index;
};

struct Node {
    float capacitance = 0, resistance = 0;
    float history = 0; // what it costs for having been fought over
    float cost = 0;    // of the best way to it, in the search numbered `search`
    int search = 0;
    int16_t x = 0, y = 0, shape = 0; // of its wire in the switch box where it ends; shape 0 if it has none
    int16_t users = 0;
    int16_t ending = NONE; // in that search, its way to the pin
    int8_t constant = NONE;
    bool is_inward = false; // it leads only to cells' pins
};

class Fabric {
  public:
    std::vector<TileType> types;
    std::vector<Tile> tiles;
    std::vector<Node> nodes;
    int shapes = 1;

    explicit Fabric(Reader &in)
        : types(in.list<TileType>()), tiles(in.records<Tile>()), node_of(in.records()) {
        number_nodes();
        struct Metal {
            int wire, attofarads, ohms;
        };
        for (const Metal &metal : in.records<Metal>()) {
            nodes[node_of[metal.wire]].capacitance = metal.attofarads / 1000.0F;
            nodes[node_of[metal.wire]].resistance = metal.ohms / 1000.0F;
        }
        for (int tile = 0; tile < count(tiles); tile++) {
            for (const int wire : type(tile).zeros)
                nodes[node({tile, wire})].constant = 0;
            for (const int wire : type(tile).ones)
                nodes[node({tile, wire})].constant = 1;
        }
        list_taps();
        find_inward_nodes();
        locate_nodes();
    }

    const TileType &type(int tile) const {
        return types[tiles[tile].type];
    }

    const TileType::Wire &wire(Tap tap) const {
        return type(tap.tile).wires[tap.index];
    }

    const Pip &pip(Tap tap) const {
        return type(tap.tile).pips[tap.index];
    }

    int node(Tap wire) const {
        return node_of[tiles[wire.tile].first_wire + wire.index];
    }

    struct Taps {
        const Tap *first, *last;

        const Tap *begin() const {
            return first;
        }

        const Tap *end() const {
            return last;
        }
    };

    Taps taps(int node) const {
        return {all_taps.data() + first_tap[node], all_taps.data() + first_tap[node + 1]};
    }

    // Visits each pip into a node, with the node that the pip comes from.
    template <class Visit> void before(int to, int traffic, Visit visit) const {
        for (const Tap tap : taps(to))
            for (const int index : wire(tap).in)
                if (const Pip &into = pip({tap.tile, index}); into.traffic & traffic)
                    visit(Tap{tap.tile, index}, node({tap.tile, into.from}));
    }

    // Through a pip and along the node that it drives, if one more pip loads that node.
    static float delay(const Pip &pip, const Node &to) {
        constexpr float LOAD = 8;
        return pip.late + pip.resistance * (to.capacitance + LOAD) +
               to.resistance * (to.capacitance / 2 + LOAD);
    }

  private:
    std::vector<int> node_of; // by wire of the whole chip
    std::vector<int> first_tap;
    std::vector<Tap> all_taps;

    // The file names each node by one of its wires. Those that one tile drives are to lie together in memory.
    void number_nodes() {
        std::vector<int> numbers(node_of.size(), NONE);
        int total = 0;
        auto number = [&](int &known) { return known = known == NONE ? total++ : known; };
        each_tap([&](Tap tap) {
            if (!wire(tap).in.empty())
                number(numbers[node(tap)]);
        });
        for (int &node : node_of)
            node = number(numbers[node]);
        nodes.resize(total);
    }

    template <class Visit> void each_tap(Visit visit) const {
        for (int tile = 0; tile < count(tiles); tile++)
            for (int index = 0; index < count(type(tile).wires); index++)
                if (const auto &one = wire({tile, index}); !one.in.empty() || !one.out.empty())
                    visit(Tap{tile, index});
    }

    void list_taps() {
        first_tap.resize(nodes.size() + 1);
        each_tap([&](Tap tap) { first_tap[node(tap)]++; });
        for (int node = 0; node < count(nodes); node++)
            first_tap[node + 1] += first_tap[node];
        all_taps.resize(first_tap.back());
        each_tap([&](Tap tap) { all_taps[--first_tap[node(tap)]] = tap; });
    }

    bool leads_only_inward(int from) const {
        for (const Tap tap : taps(from))
            for (const int index : wire(tap).out)
                if (!nodes[node({tap.tile, pip({tap.tile, index}).to})].is_inward)
                    return false;
        return true;
    }

    // Half of a switch box's pips lead only to pins. A search need try only those of its own pin.
    void find_inward_nodes() {
        for (bool found = true; found;) {
            found = false;
            for (int node = count(nodes) - 1; node >= 0; node--)
                if (!nodes[node].is_inward && leads_only_inward(node))
                    found = nodes[node].is_inward = true;
        }
        std::vector<std::vector<bool>> leads_on;
        for (const TileType &one : types)
            leads_on.emplace_back(one.wires.size());
        each_tap([&](Tap tap) {
            if (!nodes[node(tap)].is_inward)
                leads_on[tiles[tap.tile].type][tap.index] = true;
        });
        for (int index = 0; index < count(types); index++)
            for (TileType::Wire &one : types[index].wires) {
                for (const int out : one.out)
                    if (const Pip &pip = types[index].pips[out]; leads_on[index][pip.to])
                        one.onward.push_back(pip);
                one.leads_inward = one.onward.size() < one.out.size();
                if (types[index].is_switch_box && !one.onward.empty())
                    one.shape = shapes++;
            }
    }

    void locate_nodes() {
        for (int index = 0; index < count(nodes); index++) {
            size_t most = 0;
            for (const Tap tap : taps(index))
                if (wire(tap).shape && wire(tap).out.size() > most) {
                    most = wire(tap).out.size();
                    nodes[index].x = tiles[tap.tile].x;
                    nodes[index].y = tiles[tap.tile].y;
                    nodes[index].shape = wire(tap).shape;
                }
        }
    }
};
