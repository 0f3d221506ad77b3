// A net's tree of wires, and the search that joins one more pin to it.
#pragma once

#include <utility>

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
    std::vector<int> pins;   // nodes, any of which will do
    float criticality = 0;   // from 0, which weighs only the use of wires, to 1, which weighs only delay
    float budget = INFINITY; // the delay that it can afford
    float least_early = 0;   // for a hold time
};

class Search {
  public:
    float crowding = 0; // the price of a node, for each other net that uses it now
    long steps = 0;

    explicit Search(Fabric &fabric) : fabric(fabric), lookahead(fabric), marks(fabric.nodes.size()) {}

    // Gives the pin's branch, or NONE if there is no way. The last few wires before a pin are searched
    // backwards, and the rest by A* from the tree, so that A* knows early what the end will cost.
    int forwards(Tree &tree, const Wish &wanted) {
        begin();
        wish = &wanted;
        haste = 1.3F + 0.5F * (1 - wish->criticality);
        for (const Branch &branch : tree)
            visit(branch.node).cost = CLOSED;
        find_endings();
        for (int index = 0; index < count(tree); index++) {
            const Branch &branch = tree[index];
            const float cost = haste * (0.3F + 0.7F * wish->criticality) * branch.late;
            offer({branch.node, NONE, {index, 0}, cost, branch.late, branch.early},
                  fabric.nodes[branch.node]);
        }
        const float good_enough = 20 + 150 * (1 - wish->criticality);
        while (!queue.empty() && queue.top().first + good_enough < best.cost) {
            const int index = queue.top().second;
            queue.pop();
            expand(index);
            if (wish->least_early > 0 && count(labels) > LONGEST_DETOUR)
                break;
        }
        return best.label == NONE ? NONE : finish(tree, graft(tree, best.label));
    }

    // Must come before a tree's searches backwards.
    void mark(const Tree &tree) {
        marked_from = ++number;
        for (int index = 0; index < count(tree); index++)
            marks[tree[index].node] = {number, index};
    }

    // For a clock or a constant: Dijkstra's search from a pin back to the tree, or to any source of
    // `constant`.
    // These have few ways to go, so other nets must give way to them.
    int backwards(Tree &tree, const Wish &wanted, int constant) {
        begin();
        auto in_tree = [&](int node) { return marks[node].search >= marked_from; };
        auto is_source = [&](int node) {
            return constant != NONE && fabric.nodes[node].constant == constant;
        };
        auto add = [&](const Branch &branch) { marks[branch.node] = {number, grow(tree, branch)}; };
        auto reach = [&](int index, int after, Tap pip, float cost) {
            Node &node = visit(index);
            cost += in_tree(index) || is_source(index) ? 0 : HOP + std::min(price(node) / 20, HOP / 2);
            if (cost < node.cost) {
                queue.emplace(node.cost = cost, count(labels));
                labels.push_back({index, after, pip, cost, 0, 0});
            }
        };
        for (const int pin : wanted.pins)
            reach(pin, NONE, {}, 0);
        while (!queue.empty()) {
            const int index = queue.top().second;
            queue.pop();
            Label step = labels[index];
            if (!in_tree(step.node) && is_source(step.node))
                add({step.node, NONE, {}});
            if (in_tree(step.node)) {
                for (; step.link != NONE; step = labels[step.link])
                    add({labels[step.link].node, marks[step.node].branch, step.pip});
                return marks[step.node].branch;
            }
            steps++;
            fabric.before(step.node, constant == NONE ? CLOCK : DATA,
                          [&](Tap pip, int from) { reach(from, index, pip, step.cost); });
        }
        return NONE;
    }

    int grow(Tree &tree, const Branch &branch) {
        fabric.nodes[branch.node].users++;
        tree.push_back(branch);
        return count(tree) - 1;
    }

  private:
    static constexpr float HOP = 100, LAST_STRETCH = 300, CLOSED = -1;
    static constexpr float SLOW_CORNER = 4;      // at most so many times slower than the fast one
    static constexpr int LONGEST_DETOUR = 20000; // in labels

    // A way to a node from the tree, or from a node to the pin.
    struct Label {
        int node, link; // the label of the node before, or after; NONE at the tree, or at the pin
        Tap pip;        // between the two nodes; for a node of the tree, its branch
        float cost, late, early;
    };

    Fabric &fabric;
    Lookahead lookahead;
    int number = 0; // of the present search

    struct Mark {
        int search = 0, branch = NONE;
    };

    std::vector<Mark> marks; // by node
    int marked_from = 0;
    std::vector<Label> labels, endings;
    struct : Queue {
        void clear() {
            c.clear();
        }
    } queue;

    const Wish *wish = nullptr;
    float haste = 1;        // how far A* overrates the rest of the way, to end sooner
    Tile target = {};       // the switch box where the cheapest ending starts,
    float last_stretch = 0; // and its cost

    struct {
        int label;
        float cost;
    } best = {};

    void begin() {
        number++;
        labels.clear();
        endings.clear();
        queue.clear();
        best = {NONE, INFINITY};
    }

    Node &visit(int index) {
        Node &node = fabric.nodes[index];
        if (node.search != number) {
            node.search = number;
            node.cost = INFINITY;
            node.ending = NONE;
        }
        return node;
    }

    float price(const Node &node) const {
        return node.history + node.users * crowding * (1 + node.history / HOP);
    }

    float toll(const Node &node) const {
        return (1 - wish->criticality) * price(node);
    }

    float fine(float late) const {
        return 1.5F * (1 - wish->criticality) * std::max(late - wish->budget, 0.0F);
    }

    // Labels each node from which inward nodes lead to a pin. Those that the search passes are closed to A*.
    void find_endings() {
        auto reach = [&](const Label &label, bool goes_on) {
            Node &node = visit(label.node);
            if (node.ending != NONE && endings[node.ending].cost <= label.cost)
                return;
            node.ending = count(endings);
            endings.push_back(label);
            if (goes_on && node.cost != CLOSED)
                queue.emplace(label.cost, node.ending);
        };
        const float urgency = 0.05F + 0.95F * wish->criticality; // leaves a LUT's quick pins to those in need
        for (const int pin : wish->pins)
            reach({pin, NONE, {}, 0, 0, 0}, true);
        last_stretch = INFINITY;
        while (!queue.empty()) {
            const int index = queue.top().second;
            queue.pop();
            const Label after = endings[index];
            Node &to = fabric.nodes[after.node];
            if (std::exchange(to.cost, CLOSED) == CLOSED)
                continue;
            fabric.before(after.node, DATA, [&](Tap through, int from) {
                const Pip &pip = fabric.pip(through);
                const float late = Fabric::delay(pip, to), cost = after.cost + urgency * late + toll(to);
                const bool is_only_way = count(fabric.wire({through.tile, pip.to}).in) == 1;
                const bool goes_on = fabric.nodes[from].is_inward || (is_only_way && to.is_inward);
                reach({from, index, through, cost, after.late + late, after.early + pip.early}, goes_on);
                if (!goes_on && fabric.nodes[from].shape && cost < last_stretch) {
                    last_stretch = cost;
                    target = fabric.tiles[through.tile];
                }
            });
        }
        if (last_stretch == INFINITY) // a pin that only its own slice, or the one below, can drive
            last_stretch = 0;
    }

    bool is_late_enough(float early, const Node &node) const {
        return early + endings[node.ending].early >= wish->least_early;
    }

    void offer(const Label &label, const Node &node) {
        const float before = best.cost;
        if (node.ending != NONE) {
            const Label &ending = endings[node.ending];
            const float total = label.cost + ending.cost + fine(label.late + ending.late);
            if (total < best.cost && is_late_enough(label.early, node))
                best = {count(labels), total};
        }
        const float ahead = std::max(
            {lookahead(node, target.x, target.y), HOP, SLOW_CORNER * (wish->least_early - label.early)});
        const float total =
            label.cost +
            (node.shape ? haste * ahead + last_stretch + fine(label.late + ahead + LAST_STRETCH) : 0);
        const bool may_win = total < best.cost && !node.is_inward;
        if (may_win)
            queue.emplace(total, count(labels));
        if (may_win || best.cost < before)
            labels.push_back(label);
    }

    void expand(int index) {
        const Label from = labels[index];
        if (from.link != NONE && from.cost > fabric.nodes[from.node].cost)
            return;
        steps++;
        const bool is_leaving = !fabric.nodes[from.node].shape; // its site, by the only way out
        for (const Tap tap : fabric.taps(from.node))
            for (const Pip &pip : fabric.wire(tap).onward) {
                const int to = fabric.node({tap.tile, pip.to});
                Node &node = visit(to);
                const float late = Fabric::delay(pip, node), cost = from.cost + late + toll(node);
                const float early = from.early + pip.early;
                // A detour may end only where it is long enough, and never gives way to a shorter one.
                const bool is_open = wish->least_early == 0
                                         ? cost < node.cost
                                         : node.cost == INFINITY && (node.ending == NONE || is_leaving ||
                                                                     is_late_enough(early, node));
                if (is_open)
                    offer({to, index, {tap.tile, pip.index}, node.cost = cost, from.late + late, early},
                          node);
            }
    }

    int graft(Tree &tree, int index) {
        const Label &label = labels[index];
        if (label.link == NONE)
            return label.pip.tile;
        return grow(tree, {label.node, graft(tree, label.link), label.pip, label.late, label.early});
    }

    int finish(Tree &tree, int last) {
        for (Label step = endings[fabric.nodes[tree[last].node].ending]; step.link != NONE;
             step = endings[step.link]) {
            const Label &next = endings[step.link];
            const float late = tree[last].late + step.late - next.late;
            last = grow(tree, {next.node, last, step.pip, late, tree[last].early + step.early - next.early});
        }
        return last;
    }
};
