// A net's tree of wires, and the search that joins one more pin to it.
#pragma once

#include <unordered_map>

#include "lookahead.h"

struct Branch {
    int node, parent; // the parent is an earlier branch of the tree, or NONE at a source
    Tap pip;
    float late = 0, early = 0;
};

using Tree = std::vector<Branch>;

// Elmore's delay to each branch, which is Project X-Ray's model. At the fast corner only the pips count.
inline void time_tree(const Fabric &fabric, Tree &tree) {
    static std::vector<float> loads;
    loads.assign(tree.size(), 0);
    for (int index = count(tree) - 1; index >= 0; index--)
        if (const Branch &branch = tree[index]; branch.parent != NONE) {
            const Pip &pip = fabric.pip(branch.pip);
            loads[branch.parent] +=
                pip.buffered ? pip.load : loads[index] + fabric.nodes[branch.node].capacitance;
        }
    for (int index = 0; index < count(tree); index++)
        if (Branch &branch = tree[index]; branch.parent != NONE) {
            const Pip &pip = fabric.pip(branch.pip);
            const Node &node = fabric.nodes[branch.node];
            branch.late = tree[branch.parent].late + pip.late +
                          pip.resistance * (loads[index] + node.capacitance) +
                          node.resistance * (loads[index] + node.capacitance / 2);
            branch.early = tree[branch.parent].early + pip.early;
        }
}

// What a search is for.
struct Wish {
    std::vector<int> pins; // nodes, any of which will do
    float criticality = 0; // from 0, which weighs only the use of wires, to 1, which weighs only delay
    float least_early = 0; // for a hold time
};

class Search {
  public:
    float crowding = 0; // the price of a node, for each other net that uses it now
    long steps = 0;

    explicit Search(Fabric &fabric)
        : fabric(fabric), lookahead(fabric), near_pin(fabric.tiles.size()), rests(fabric.nodes.size()) {}

    // A* from the tree to a pin. Gives the pin's branch, or NONE if there is no way.
    int forwards(Tree &tree, const Wish &wish) {
        begin();
        mark_approach(wish);
        const float haste = 1.05F + 0.35F * (1 - wish.criticality);
        auto offer = [&](const Label &label) {
            const Node &node = fabric.nodes[label.branch.node];
            const float rest = node.is_inward ? rests[label.branch.node].late
                                              : haste * lookahead(node, target.x, target.y) + last_stretch;
            if (label.cost + rest > best_complete)
                return;
            if (node.is_inward && rests[label.branch.node].is_pin)
                best_complete = label.cost;
            queue.emplace(label.cost + rest, count(labels));
            labels.push_back(label);
        };
        for (int index = 0; index < count(tree); index++) {
            Node &node = fabric.nodes[tree[index].node];
            node.search = number;
            node.cost = -1; // so that no new branch enters the tree
            if (!node.is_inward || approaches(tree[index].node))
                offer({tree[index], index, std::max(wish.criticality, 0.15F) * tree[index].late});
        }
        while (!queue.empty()) {
            const int index = queue.top().second;
            queue.pop();
            const Label label = labels[index];
            const Node &from = fabric.nodes[label.branch.node];
            if (approaches(label.branch.node) && rests[label.branch.node].is_pin)
                return graft(tree, index);
            if (label.in_tree == NONE && label.cost > from.cost)
                continue;
            steps++;
            auto follow = [&](Tap through) {
                const Pip &pip = fabric.pip(through);
                const int to = fabric.node({through.tile, pip.to});
                Node &node = fabric.nodes[to];
                const float early = label.branch.early + pip.early;
                if (approaches(to) ? early + rests[to].early < wish.least_early : node.is_inward)
                    return;
                const float delay = Fabric::delay(pip, node);
                const float cost = label.cost + delay + (1 - wish.criticality) * price(node);
                if (node.search == number && node.cost <= cost)
                    return;
                node.search = number;
                node.cost = cost;
                offer({{to, index, through, label.branch.late + delay, early}, NONE, cost});
            };
            for (const Tap tap : fabric.taps(label.branch.node)) {
                for (const int pip : fabric.wire(tap).onward)
                    follow({tap.tile, pip});
                if (near_pin[tap.tile] == number)
                    for (const int pip : fabric.wire(tap).inward)
                        follow({tap.tile, pip});
            }
        }
        return NONE;
    }

    // For a clock or a constant: Dijkstra's search from a pin back to the tree, or to any source of
    // `constant`. `branches` has the branch of each node of the tree.
    int backwards(Tree &tree, std::unordered_map<int, int> &branches, const Wish &wish, int constant) {
        begin();
        auto offer = [&](int index, int after, Tap pip, float cost) {
            Node &node = fabric.nodes[index];
            cost += branches.count(index) ? 0 : HOP + price(node);
            if (node.search == number && node.cost <= cost)
                return;
            node.search = number;
            queue.emplace(node.cost = cost, count(labels));
            labels.push_back({{index, after, pip}, NONE, cost});
        };
        for (const int pin : wish.pins)
            offer(pin, NONE, {}, 0);
        while (!queue.empty()) {
            const int index = queue.top().second;
            queue.pop();
            const int node = labels[index].branch.node;
            const float cost = labels[index].cost;
            if (!branches.count(node) && constant != NONE && fabric.nodes[node].constant == constant)
                branches[node] = grow(tree, {node, NONE, {}});
            if (branches.count(node)) {
                int last = branches[node];
                for (Branch step = labels[index].branch; step.parent != NONE;
                     step = labels[step.parent].branch) {
                    const int next = labels[step.parent].branch.node;
                    last = branches[next] = grow(tree, {next, last, step.pip});
                }
                return last;
            }
            fabric.before(node, constant == NONE ? CLOCK : DATA,
                          [&](Tap pip, int from) { offer(from, index, pip, cost); });
        }
        return NONE;
    }

    int grow(Tree &tree, const Branch &branch) {
        fabric.nodes[branch.node].users++;
        tree.push_back(branch);
        return count(tree) - 1;
    }

  private:
    static constexpr float HOP = 100;

    struct Label {     // a way to a node
        Branch branch; // whose parent is the label before
        int in_tree;
        float cost;
    };

    struct Rest { // of the way from a node to the pin, in the search numbered `search`
        int search = 0;
        int16_t late = 0, early = 0;
        bool is_pin = false;
    };

    Fabric &fabric;
    Lookahead lookahead;
    int number = 0;
    std::vector<Label> labels;
    struct : Queue {
        void clear() {
            c.clear();
        }
    } queue;
    std::vector<int> near_pin, approach;
    std::vector<Rest> rests;
    Tile target = {};
    float last_stretch = 0, best_complete = 0;

    void begin() {
        number++;
        labels.clear();
        queue.clear();
        best_complete = INFINITY;
    }

    float price(const Node &node) const {
        return node.history + node.users * crowding * (1 + node.history / HOP);
    }

    bool approaches(int node) const {
        return rests[node].search == number;
    }

    // Marks the last nodes on the way to the pins, and finds the switch box where they start.
    void mark_approach(const Wish &wish) {
        approach = wish.pins;
        for (const int pin : approach)
            rests[pin] = {number, 0, 0, true};
        last_stretch = INFINITY;
        for (int next = 0; next < count(approach); next++) {
            const int to = approach[next];
            fabric.before(to, DATA, [&](Tap through, int from) {
                const Pip &pip = fabric.pip(through);
                const float late = rests[to].late + Fabric::delay(pip, fabric.nodes[to]);
                near_pin[through.tile] = number;
                const bool is_only_way = count(fabric.wire({through.tile, pip.to}).in) == 1;
                if ((fabric.nodes[from].is_inward || is_only_way) && !approaches(from)) {
                    rests[from] = {number, int16_t(late), int16_t(rests[to].early + pip.early), false};
                    if (fabric.nodes[from].is_inward)
                        approach.push_back(from);
                }
                if (fabric.nodes[from].shape && late < last_stretch) {
                    last_stretch = late;
                    target = fabric.tiles[through.tile];
                }
            });
        }
        if (last_stretch == INFINITY) // a pin that only its own slice, or the one below, can drive
            last_stretch = 0;
    }

    int graft(Tree &tree, int label) {
        if (labels[label].in_tree != NONE)
            return labels[label].in_tree;
        Branch branch = labels[label].branch;
        branch.parent = graft(tree, branch.parent);
        return grow(tree, branch);
    }
};
