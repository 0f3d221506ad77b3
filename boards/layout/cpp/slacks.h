// Walks the timing graph of boards/timing.py, to tell the placer and the router which links matter.
// A link is the wire from a net's driver to one of its loads. Times are in picoseconds.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "numbers.h"

constexpr float NEVER = 1e7F;

class Slacks {
  public:
    // The caller sets each link's delay: `late` at the slow corner, and `early` at the fast one.
    std::vector<float> late, early;
    // By clock: the period that the worst path needs, and the one that nearly all paths meet.
    std::vector<float> worst, usual;
    // By clock: the period that is short enough.
    std::vector<int> goals;

    explicit Slacks(Reader &in)
        : goals(in.records()), source(in.records()), nets(in.list<Net>()), ends(in.records<End>()) {
        late.resize(source.size());
        early.resize(source.size());
        worst.resize(goals.size());
        usual.resize(goals.size());
        arrival.resize(nets.size());
    }

    void propagate() {
        for (int net = 0; net < count(nets); net++) {
            arrival[net] = nets[net].late == NONE ? -NEVER : nets[net].late;
            for (const Arc &arc : nets[net].arcs)
                arrival[net] = std::max(arrival[net], at(arc.link) + arc.late);
        }
        std::vector<std::vector<float>> periods(goals.size(), {0});
        for (const End &end : ends)
            periods[end.clock].push_back(at(end.link) + end.setup);
        for (int clock = 0; clock < count(goals); clock++) {
            auto &all = periods[clock];
            auto tail = all.begin() + count(all) / ENDS_FOR_EACH_OUTLIER;
            std::nth_element(all.begin(), tail, all.end(), std::greater<>());
            usual[clock] = *tail;
            worst[clock] = *std::max_element(all.begin(), tail + 1);
        }
    }

    // Each link's least slack, if the clocks had those periods.
    std::vector<float> against(const std::vector<float> &periods) const {
        std::vector<float> slack(source.size(), NEVER), of_net(nets.size(), NEVER);
        auto limit = [&](int link, float value) {
            slack[link] = std::min(slack[link], value);
            of_net[source[link]] = std::min(of_net[source[link]], value);
        };
        for (const End &end : ends)
            limit(end.link, periods[end.clock] - end.setup - at(end.link));
        for (int net = count(nets) - 1; net >= 0; net--)
            for (const Arc &arc : nets[net].arcs)
                limit(arc.link, of_net[net] + arrival[net] - at(arc.link) - arc.late);
        return slack;
    }

    // How much each link's delay counts in a smooth maximum of all paths' delays. An end counts e times less
    // for each `softness` of slack, and shares its weight among the paths into it in the same way.
    std::vector<float> blame(float softness) const {
        std::vector<float> of_link(source.size()), of_net(nets.size()), shares;
        auto add = [&](int link, float weight) {
            of_link[link] += weight;
            of_net[source[link]] += weight;
        };
        for (const End &end : ends) {
            const float bar = std::max(usual[end.clock], goals[end.clock] - 2 * softness);
            const float excess = (at(end.link) + end.setup - bar) / softness;
            if (excess > NEGLIGIBLE)
                add(end.link,
                    excess < STEEPEST ? std::exp(excess) : std::exp(STEEPEST) * (1 + excess - STEEPEST));
        }
        for (int net = count(nets) - 1; net >= 0; net--) {
            if (of_net[net] == 0)
                continue;
            auto share = [&](float time) { return std::exp((time - arrival[net]) / PATH_SOFTNESS); };
            float total = nets[net].late == NONE ? 0 : share(nets[net].late);
            shares.clear();
            for (const Arc &arc : nets[net].arcs)
                total += shares.emplace_back(share(at(arc.link) + arc.late));
            for (int arc = 0; arc < count(shares); arc++)
                add(nets[net].arcs[arc].link, of_net[net] * shares[arc] / total);
        }
        return of_link;
    }

    struct Race {
        std::vector<int> links;
        float shortfall;
    };

    // The quickest path into each end whose hold time it misses.
    std::vector<Race> races() const {
        std::vector<float> first(nets.size());
        std::vector<int> through(nets.size(), NONE);
        for (int net = 0; net < count(nets); net++) {
            first[net] = nets[net].late == NONE ? NEVER : nets[net].early;
            for (const Arc &arc : nets[net].arcs)
                if (const float time = first[source[arc.link]] + early[arc.link] + arc.early;
                    time < first[net]) {
                    first[net] = time;
                    through[net] = arc.link;
                }
        }
        std::vector<Race> found;
        for (const End &end : ends)
            if (const float shortfall = end.hold - first[source[end.link]] - early[end.link]; shortfall > 0) {
                found.push_back({{}, shortfall});
                for (int link = end.link; link != NONE; link = through[source[link]])
                    found.back().links.push_back(link);
            }
        return found;
    }

    std::string summary() const {
        std::string text;
        for (int clock = 0; clock < count(goals); clock++)
            text += " " + std::to_string(std::lround(worst[clock])) + "/" +
                    std::to_string(std::lround(usual[clock]));
        return text;
    }

    // Lower is better. Each clock counts by how far it is from its goal.
    float score() const {
        float sum = 0;
        for (int clock = 0; clock < count(goals); clock++)
            sum += std::max(worst[clock] / goals[clock], 1.0F);
        return sum;
    }

  private:
    static constexpr int ENDS_FOR_EACH_OUTLIER = 200;
    static constexpr float NEGLIGIBLE = -9, STEEPEST = 1.5F, PATH_SOFTNESS = 250;

    struct Arc {
        int link, late, early;
    };

    struct Net {
        int late, early; // after the clock, or NONE if no register drives the net
        std::vector<Arc> arcs;

        explicit Net(Reader &in) : late(in.number()), early(in.number()), arcs(in.records<Arc>()) {}
    };

    struct End {
        int link, clock, setup, hold;
    };

    std::vector<int> source; // each link's net
    std::vector<Net> nets;   // each after the nets that it depends on
    std::vector<End> ends;
    std::vector<float> arrival;

    float at(int link) const {
        return arrival[source[link]] + late[link];
    }
};
