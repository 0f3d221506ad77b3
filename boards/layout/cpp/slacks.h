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
        : goals(in.records()), regions(in.number()), far_setup(in.number()), far_hold(in.number()),
          source(in.records()), nets(in.list<Net>()), ends(in.records<End>()) {
        late.resize(source.size());
        early.resize(source.size());
        worst.resize(goals.size());
        usual.resize(goals.size());
        arrival.resize(nets.size());
        origin.resize(nets.size());
    }

    void propagate() {
        for (int net = 0; net < count(nets); net++) {
            arrival[net] = nets[net].late == NONE ? -NEVER : nets[net].late;
            origin[net] = nets[net].region;
            for (const Arc &arc : nets[net].arcs)
                if (at(arc.link) + arc.late > arrival[net]) {
                    arrival[net] = at(arc.link) + arc.late;
                    origin[net] = origin[source[arc.link]];
                }
        }
        std::vector<std::vector<float>> periods(goals.size(), {0});
        for (const End &end : ends)
            periods[end.clock].push_back(period(end));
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
            limit(end.link, periods[end.clock] - period(end));
        for (int net = count(nets) - 1; net >= 0; net--)
            for (const Arc &arc : nets[net].arcs)
                limit(arc.link, of_net[net] + arrival[net] - at(arc.link) - arc.late);
        return slack;
    }

    // How much each link's delay counts in a smooth maximum of all paths' delays. An end counts e times less
    // for each `softness` of slack, and shares its weight among the paths into it in the same way.
    // An end that stays among the slowest counts more at each call.
    std::vector<float> blame(float softness) {
        std::vector<float> of_link(source.size()), of_net(nets.size()), shares;
        auto add = [&](int link, float weight) {
            of_link[link] += weight;
            of_net[source[link]] += weight;
        };
        insistence.resize(ends.size(), 1);
        for (int index = 0; index < count(ends); index++) {
            const End &end = ends[index];
            const float bar = std::max(usual[end.clock], goals[end.clock] - 2 * softness);
            const float excess = (period(end) - bar) / softness;
            const bool is_slowest = excess > 0 && period(end) > (bar + worst[end.clock]) / 2;
            insistence[index] =
                std::clamp(insistence[index] * (is_slowest ? 1.06F : 0.98F), 1.0F, MOST_INSISTENCE);
            const float capped = std::min(excess, STEEPEST);
            if (excess > NEGLIGIBLE)
                add(end.link, insistence[index] * std::exp(capped) * (1 + excess - capped));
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

    // The quickest path from each region of the clock into each end, if it misses the end's hold time.
    std::vector<Race> races() const {
        std::vector<Race> found;
        for (int region = 0; region < regions; region++)
            add_races(region, found);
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
    static constexpr float NEGLIGIBLE = -9, STEEPEST = 1.5F, PATH_SOFTNESS = 250, MOST_INSISTENCE = 12;

    struct Arc {
        int link, late, early;
    };

    struct Net {
        int late, early; // after the clock, or NONE if no register drives the net
        int region;
        std::vector<Arc> arcs;

        explicit Net(Reader &in)
            : late(in.number()), early(in.number()), region(in.number()), arcs(in.records<Arc>()) {}
    };

    struct End {
        int link, region, clock, setup, hold;
    };

    int regions, far_setup, far_hold; // of the clock; and the further skew from one to another
    std::vector<int> source;          // each link's net
    std::vector<Net> nets;            // each after the nets that it depends on
    std::vector<End> ends;
    std::vector<float> arrival, insistence;
    std::vector<int> origin; // the region where each net's latest path starts

    void add_races(int region, std::vector<Race> &found) const {
        std::vector<float> first(nets.size());
        std::vector<int> through(nets.size(), NONE);
        for (int net = 0; net < count(nets); net++) {
            first[net] = nets[net].late != NONE && nets[net].region == region ? nets[net].early : NEVER;
            for (const Arc &arc : nets[net].arcs)
                if (const float time = first[source[arc.link]] + early[arc.link] + arc.early;
                    time < first[net]) {
                    first[net] = time;
                    through[net] = arc.link;
                }
        }
        for (const End &end : ends) {
            const int hold = end.hold + (end.region == region ? 0 : far_hold);
            if (const float shortfall = hold - first[source[end.link]] - early[end.link]; shortfall > 0) {
                found.push_back({{}, shortfall});
                for (int link = end.link; link != NONE; link = through[source[link]])
                    found.back().links.push_back(link);
            }
        }
    }

    // The skew is that of the latest path. The sign-off also tries the paths from other regions.
    float period(const End &end) const {
        return at(end.link) + end.setup + (origin[source[end.link]] == end.region ? 0 : far_setup);
    }

    float at(int link) const {
        return arrival[source[link]] + late[link];
    }
};
