// route FABRIC PROBLEM RESULT LOG: a timing-driven route. router.py writes the first two files and reads the
// rest.
//
// Nets negotiate for wires, as in PathFinder (McMurchie and Ebeling, 1995): several may use one wire, at a
// price that rises until only the net that needs it most is left. Further rounds then route the slowest links
// again.
#include <cstdio>
#include <sys/mman.h>

#include "search.h"
#include "slacks.h"

namespace {

struct Link {
    int net;
    int guess; // its delay, by the placer's model
    int tile;
    std::vector<int> wires; // of that tile, any of which will do
    Wish wish;
    int branch = NONE;

    explicit Link(Reader &in)
        : net(in.number()), guess(in.number()), tile(in.number()), wires(in.records()) {}
};

struct Net {
    int traffic, constant;
    Tap source;
    std::vector<int> links;
    Tree tree;

    explicit Net(Reader &in)
        : traffic(in.number()), constant(in.number()), source{in.number(), in.number()} {}

    bool is_timed() const {
        return traffic == DATA && constant == NONE;
    }
};

class Router {
  public:
    Router(Fabric &fabric, Reader &in)
        : fabric(fabric), search(fabric), rounds(in.number()), nets(in.list<Net>()), links(in.list<Link>()),
          slacks(in) {
        for (int index = 0; index < count(links); index++) {
            Link &link = links[index];
            for (const int wire : link.wires)
                link.wish.pins.push_back(fabric.node({link.tile, wire}));
            nets[link.net].links.push_back(index);
            slacks.late[index] = link.guess;
        }
        for (Net &net : nets)
            if (net.constant == NONE)
                search.grow(net.tree, {fabric.node(net.source), NONE, {}});
        for (Net &net : nets)
            turns.push_back(&net);
        std::stable_sort(turns.begin(), turns.end(),
                         [](Net *a, Net *b) { return a->source.tile < b->source.tile; });
        slacks.propagate();
        expected = slacks.usual;
    }

    // The best of the rounds that ended with no wire shared.
    std::vector<int32_t> run() {
        std::vector<int32_t> best;
        float best_score = NEVER;
        for (int round = 0; round <= rounds && best_score > count(slacks.goals); round++) {
            const bool is_legal = negotiate(round);
            if (!is_legal && best.empty())
                throw std::runtime_error("the design is too congested to route");
            if (is_legal && slacks.score() < best_score) {
                best_score = slacks.score();
                best = result();
            }
            expected.clear();
            for (Node &node : fabric.nodes)
                node.history *= 0.7F;
        }
        return best;
    }

  private:
    struct Schedule {
        float first_price, growth;
        int hurrying_passes, most_passes; // slow links are routed again only in the first passes
    };

    static constexpr Schedule FIRST_ROUND = {60, 1.35F, 12, 150}, LATER_ROUND = {120, 1.3F, 10, 80};
    static constexpr float HIGHEST_PRICE = 2e4F, HISTORY = 25, HOLD_MARGIN = 10, NEARLY_WORST = 250;
    static constexpr float IN_SLICE = 250; // no link that is quicker uses the switch box

    Fabric &fabric;
    Search search;
    int rounds;
    std::vector<Net> nets;
    std::vector<Link> links;
    Slacks slacks;
    std::vector<float> slack;
    std::vector<float> expected; // the periods that the placer foresaw, until the first route is legal
    std::vector<Net *> turns;    // neighbours follow one another, to find their wires in the cache

    bool negotiate(int round) {
        const Schedule &schedule = round == 0 ? FIRST_ROUND : LATER_ROUND;
        search.crowding = schedule.first_price;
        retime();
        for (int pass = 0; pass < schedule.most_passes; pass++) {
            const float too_slow = pass >= schedule.hurrying_passes ? -NEVER : pass == 0 ? 0 : -100;
            int routed = 0;
            for (Net *net : turns)
                routed += reroute(*net, too_slow);
            retime();
            const int shared = raise_history(), races = delay_races();
            printf("round %d, pass %d: %d wires shared; %d links routed, %ld steps, %d races, periods%s\n",
                   round, pass, shared, routed, search.steps, races, slacks.summary().c_str());
            if (shared == 0 && races == 0 && pass >= schedule.hurrying_passes / 2)
                return true;
            search.crowding = std::min(search.crowding * schedule.growth, HIGHEST_PRICE);
        }
        return false;
    }

    // A link is 0.85 critical with no slack, and not at all with 1.1 ns. It stays critical for a while, or it
    // would give up the wires that made it quick. Its budget leaves slack for the path's other links.
    void retime() {
        slacks.propagate();
        std::vector<float> periods;
        for (int clock = 0; clock < count(slacks.goals); clock++) {
            const float usual = slacks.usual[clock];
            const float period = expected.empty() ? std::max(usual, slacks.worst[clock] - NEARLY_WORST)
                                                  : usual - 0.6F * std::max(usual - expected[clock], 0.0F);
            periods.push_back(std::max<float>(period, slacks.goals[clock] - 100));
        }
        slack = slacks.against(periods);
        for (int link = 0; link < count(links); link++) {
            const float now = 0.85F - slack[link] / (slack[link] > 0 ? 1300 : expected.empty() ? 1800 : 4000);
            links[link].wish.budget = slacks.late[link] + (slack[link] > 0 ? slack[link] / 3 : slack[link]);
            float &criticality = links[link].wish.criticality;
            criticality = std::max(0.94F * criticality, std::clamp(now, 0.0F, 0.99F));
        }
    }

    int raise_history() {
        int shared = 0;
        for (const Net &net : nets)
            for (const Branch &branch : net.tree)
                if (Node &node = fabric.nodes[branch.node]; node.users > 1) {
                    node.history += HISTORY;
                    shared++;
                }
        return shared;
    }

    // On each path that misses a hold time, the link with the most slack must take longer.
    int delay_races() {
        const auto races = slacks.races();
        for (const auto &race : races) {
            auto ease = [&](int link) { return std::pair(links[link].guess > IN_SLICE, slack[link]); };
            Link &link = links[*std::max_element(race.links.begin(), race.links.end(),
                                                 [&](int a, int b) { return ease(a) < ease(b); })];
            const float needed = nets[link.net].tree[link.branch].early + race.shortfall + HOLD_MARGIN;
            link.wish.least_early = std::max(link.wish.least_early, needed);
        }
        return count(races);
    }

    int reroute(Net &net, float too_slow) {
        const std::vector<int> again = unsatisfied(net, too_slow);
        if (again.empty())
            return 0;
        for (const int link : again)
            links[link].branch = NONE;
        prune(net);
        if (!net.is_timed())
            search.mark(net.tree);
        for (const int index : again) {
            Link &link = links[index];
            link.branch = net.is_timed() ? search.forwards(net.tree, link.wish)
                                         : search.backwards(net.tree, link.wish, net.constant);
            if (link.branch == NONE && net.is_timed()) // no detour is long enough, with the tree as it is
                link.branch = search.forwards(net.tree, {link.wish.pins});
            if (link.branch == NONE)
                throw std::runtime_error("no wire leads to link " + std::to_string(index));
        }
        time_tree(fabric, net.tree);
        for (const int link : net.links) {
            slacks.late[link] = net.tree[links[link].branch].late;
            slacks.early[link] = net.tree[links[link].branch].early;
        }
        return count(again);
    }

    // The net's links with no route, or one that is shared, too slow or too quick; the most urgent first.
    std::vector<int> unsatisfied(const Net &net, float too_slow) const {
        static std::vector<char> must_go;
        must_go.assign(net.tree.size(), false);
        for (const int index : net.links)
            if (int branch = links[index].branch;
                branch != NONE && net.tree[branch].early < links[index].wish.least_early) {
                while (fabric.nodes[net.tree[branch].node].is_inward && net.tree[branch].parent != NONE)
                    branch = net.tree[branch].parent;
                must_go[branch] = true;
            }
        for (int index = 0; index < count(net.tree); index++) {
            const Branch &branch = net.tree[index];
            must_go[index] |=
                fabric.nodes[branch.node].users > 1 || (branch.parent != NONE && must_go[branch.parent]);
        }
        std::vector<int> found;
        for (const int index : net.links) {
            const Link &link = links[index];
            if (link.branch == NONE || must_go[link.branch] ||
                (slack[index] < too_slow && net.tree[link.branch].late > IN_SLICE))
                found.push_back(index);
        }
        if (!found.empty() && count(net.links) <= 4)
            found = net.links;
        auto turn = [&](int link) { return std::pair(-links[link].wish.least_early, slack[link]); };
        std::stable_sort(found.begin(), found.end(), [&](int a, int b) { return turn(a) < turn(b); });
        return found;
    }

    // Drops the branches that lead to no link.
    void prune(Net &net) {
        std::vector<int> renumbered(net.tree.size(), NONE);
        auto keep = [&](int branch) {
            for (; branch != NONE && renumbered[branch] == NONE; branch = net.tree[branch].parent)
                renumbered[branch] = 0;
        };
        keep(net.constant == NONE ? 0 : NONE);
        for (const int link : net.links)
            keep(links[link].branch);
        int kept = 0;
        for (int index = 0; index < count(renumbered); index++) {
            Branch branch = net.tree[index];
            if (renumbered[index] == NONE) {
                fabric.nodes[branch.node].users--;
                continue;
            }
            if (branch.parent != NONE)
                branch.parent = renumbered[branch.parent];
            net.tree[renumbered[index] = kept++] = branch;
        }
        net.tree.resize(kept);
        for (const int link : net.links)
            if (links[link].branch != NONE)
                links[link].branch = renumbered[links[link].branch];
    }

    std::vector<int32_t> result() const {
        std::vector<int32_t> numbers;
        for (const Link &link : links) {
            const Branch &end = nets[link.net].tree[link.branch];
            const auto &pins = link.wish.pins;
            const int chosen = std::find(pins.begin(), pins.end(), end.node) - pins.begin();
            numbers.insert(numbers.end(), {chosen, int(std::ceil(end.late)), int(end.early)});
        }
        for (int index = 0; index < count(nets); index++)
            for (const Branch &branch : nets[index].tree)
                if (branch.parent != NONE)
                    numbers.insert(numbers.end(), {index, branch.pip.tile, branch.pip.index,
                                                   nets[index].tree[branch.parent].parent == NONE});
        return numbers;
    }
};

} // namespace

// The search reads hundreds of megabytes at random, and is much quicker if they lie in huge pages.
#ifdef MADV_HUGEPAGE
void *operator new(size_t size) {
    constexpr size_t PAGE = 2 << 20;
    void *memory = size < PAGE ? malloc(size) : aligned_alloc(PAGE, size += -size % PAGE);
    if (!memory)
        throw std::bad_alloc();
    if (size >= PAGE)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

[[gnu::noinline]] void operator delete(void *memory) noexcept {
    free(memory);
}

void operator delete(void *memory, size_t) noexcept {
    operator delete(memory);
}
#endif

int main(int, char **arguments) try {
    log_to(arguments[4]);
    Reader chip(arguments[1]), problem(arguments[2]);
    Fabric fabric(chip);
    write_numbers(arguments[3], Router(fabric, problem).run());
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
