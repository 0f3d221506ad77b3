// Global placement. Links pull parts together, and parts that need the same resource repel one another as
// electric charges do, ever more strongly, until none overlap. The idea is ePlace's (Lu and others, 2015).
#pragma once

#include "legalise.h"

// A grid of bins over the chip, and the cosine transform that solves Poisson's equation on it.
class Bins {
  public:
    using Values = std::vector<float>;

    Bins(int width, int height)
        : columns(width / WIDTH + 2), rows(height / HEIGHT + 2), across(cosines(columns)), up(cosines(rows)) {
    }

    Values zeros() const {
        return Values(columns * rows);
    }

    // Visits the four bins around a point, each with its share of the point.
    template <class Visit> void around(Point point, Visit visit) const {
        const float u = std::clamp((point.x + 0.5F) / WIDTH - 0.5F, 0.0F, columns - 1.001F);
        const float v = std::clamp((point.y + 0.5F) / HEIGHT - 0.5F, 0.0F, rows - 1.001F);
        const int bin = int(u) * rows + int(v);
        const float right = u - int(u), above = v - int(v);
        visit(bin, (1 - right) * (1 - above));
        visit(bin + 1, (1 - right) * above);
        visit(bin + rows, right * (1 - above));
        visit(bin + rows + 1, right * above);
    }

    std::vector<Point> field(const Values &charge) const {
        Values waves = transform(transform(charge, across.forward, columns), up.forward, rows);
        for (int bin = 1; bin < count(waves); bin++) {
            const float u = PI * (bin / rows) / (columns * WIDTH * Floor::ASPECT);
            const float v = PI * (bin % rows) / (rows * HEIGHT);
            waves[bin] /= u * u + v * v;
        }
        waves[0] = 0;
        const Values potential = transform(transform(waves, across.back, columns), up.back, rows);
        auto at = [&](int x, int y) {
            return potential[std::clamp(x, 0, columns - 1) * rows + std::clamp(y, 0, rows - 1)];
        };
        std::vector<Point> force;
        for (int x = 0; x < columns; x++)
            for (int y = 0; y < rows; y++)
                force.push_back({(at(x - 1, y) - at(x + 1, y)) / (WIDTH * Floor::ASPECT),
                                 (at(x, y - 1) - at(x, y + 1)) / HEIGHT});
        return force;
    }

  private:
    static constexpr int WIDTH = 2, HEIGHT = 4;
    static constexpr float PI = 3.14159265F;

    struct Cosines {
        Values forward, back;
    };

    int columns, rows;
    Cosines across, up;

    static Cosines cosines(int size) {
        Cosines made = {Values(size * size), Values(size * size)};
        for (int wave = 0; wave < size; wave++)
            for (int bin = 0; bin < size; bin++)
                made.forward[bin * size + wave] = made.back[wave * size + bin] =
                    std::cos(PI * wave * (bin + 0.5F) / size) * std::sqrt((wave ? 2.0F : 1.0F) / size);
        return made;
    }

    // Along the first axis, which has `size` bins and then becomes the second.
    static Values transform(const Values &values, const Values &matrix, int size) {
        const int other = count(values) / size;
        Values result(values.size());
        for (int line = 0; line < other; line++)
            for (int from = 0; from < size; from++) {
                const float value = values[from * other + line];
                for (int to = 0; to < size; to++)
                    result[line * size + to] += value * matrix[from * size + to];
            }
        return result;
    }
};

class Spreader {
  public:
    explicit Spreader(Floor &floor) : floor(floor), legaliser(floor), bins(floor.width, floor.height) {
        survey_sites();
        for (int part = 0; part < count(floor.parts); part++) {
            charge(part);
            floor.points[part] = {floor.width * (0.4F + 0.2F * floor.random.fraction()),
                                  floor.height * (0.45F + 0.1F * floor.random.fraction())};
        }
        for (Resource &resource : resources)
            add_fillers(resource);
        motions.resize(floor.points.size());
    }

    // Far enough to settle where each large piece of the design lies, which no later step changes.
    void outline() {
        until_overflow(0.3F);
    }

    // The largest parts take their sites first, and the rest then settle around them.
    void run() {
        outline();
        legaliser.blocks();
        has_blocks = true;
        until_overflow(0.07F);
        for (int more = 0; more < 40; more++)
            advance();
        has_spread = true;
        floor.report("spread", step);
        for (const float share : {0.03F, 0.04F, 0.05F, 0.08F, 0.12F, 0.2F, 0.4F, 1.0F}) {
            legaliser.macros(share);
            for (int more = 0; more < 25; more++)
                advance();
        }
        for (int more = 0; more < 40; more++)
            advance();
        floor.report("spread", step);
        legaliser.the_rest();
    }

  private:
    static constexpr int MOST_STEPS = 1800, FREE_STEPS = 60;
    enum { LUTS, FLOPS, CONTROLS, MEMORIES, FIRST_BLOCK };

    struct Charge {
        int point;
        float row, size;
    };

    struct Resource {
        float fill, filler, first_strength, tolerated; // see survey_sites
        Bins::Values capacity;
        std::vector<Charge> charges = {};
        float demand = 0, overflow = 1, strength = 0;
    };

    struct Motion { // for Adam, the optimiser of Kingma and Ba
        Point gradient, mean;
        float square = 0;
    };

    Floor &floor;
    Legaliser legaliser;
    Bins bins;
    std::vector<Resource> resources;
    std::vector<Motion> motions;
    int step = 0;
    bool has_blocks = false, has_spread = false;

    // Each resource has the share of its sites to fill, the size of a filler, the mean force on a unit of
    // charge at the start, and the overflow at which that force stops growing.
    void survey_sites() {
        resources = {{floor.density, 3, 0.02F, 0.06F, bins.zeros()},
                     {0.6F, 3, 0.02F, 0.06F, bins.zeros()},
                     {0.65F, 3, 0.02F, 0.06F, bins.zeros()},
                     {0.75F, 0.5F, 0.08F, 0.06F, bins.zeros()}};
        auto offer = [&](int resource, int x, int y, float amount) {
            bins.around({float(x), float(y)},
                        [&](int bin, float share) { resources[resource].capacity[bin] += amount * share; });
        };
        for (int column = 0; column < 2 * floor.width; column++)
            for (int y = 0; y < floor.height; y++)
                if (const Slice &slice = floor.slice(column, y); slice.exists) {
                    offer(LUTS, column / 2, y, PLACES);
                    offer(FLOPS, column / 2, y, PLACES);
                    offer(CONTROLS, column / 2, y, floor.second_flop == NONE ? PLACES : 2 * PLACES);
                    offer(MEMORIES, column / 2, y, slice.has_memory);
                }
        for (const BlockSite &site : floor.sites) {
            while (count(resources) <= FIRST_BLOCK + site.kind)
                resources.push_back({1, 0.5F, 2.4F, 0.15F, bins.zeros()});
            offer(FIRST_BLOCK + site.kind, site.x, site.y, 1);
        }
    }

    // FLOPS counts the places for lone flip-flops, and CONTROLS all flip-flops, whose control sets must
    // agree.
    void charge(int index) {
        const Part &part = floor.parts[index];
        auto demand = [&](int resource, int row, float size) {
            if (size > 0) {
                resources[resource].charges.push_back({index, float(row), size});
                resources[resource].demand += size;
            }
        };
        demand(LUTS, 0, part.kind == LOGIC);
        demand(FLOPS, 0, part.kind == FLOP);
        demand(CONTROLS, 0, part.control != NONE);
        demand(MEMORIES, 0, part.kind == MACRO && part.needs);
        if (part.kind == BLOCK)
            demand(FIRST_BLOCK + part.needs, 0, 1);
        for (int row = 0; row < count(part.rows); row++) {
            demand(LUTS, row, __builtin_popcount(part.rows[row].luts));
            demand(FLOPS, row, resources[FLOPS].fill * __builtin_popcount(part.rows[row].flops));
            demand(CONTROLS, row, part.rows[row].control == NONE ? 0 : PLACES);
        }
    }

    // Fillers have no links. They take up the room that the design does not need, so that it can stay
    // compact.
    void add_fillers(Resource &resource) {
        const float capacity = std::accumulate(resource.capacity.begin(), resource.capacity.end(), 0.0F);
        resource.fill = std::clamp(resource.demand / capacity + 0.03F, resource.fill, 1.0F);
        if (resource.demand > 0)
            printf("a resource is %.0f%% used\n", 100 * resource.demand / capacity);
        for (float &amount : resource.capacity)
            amount *= resource.fill;
        for (int left = (capacity * resource.fill - resource.demand) / resource.filler; left > 0; left--) {
            resource.charges.push_back({count(floor.points), 0, resource.filler});
            floor.points.push_back(
                {floor.width * floor.random.fraction(), floor.height * floor.random.fraction()});
        }
    }

    void until_overflow(float limit) {
        while (step < MOST_STEPS && (step < 2 * FREE_STEPS || resources[LUTS].overflow > limit))
            advance();
    }

    void advance() {
        const float overflow = resources[LUTS].overflow;
        const bool has_shape = overflow < 0.5F;
        if (step > FREE_STEPS && step % (has_shape ? 5 : 20) == 0)
            floor.reweigh(has_shape ? 0.96F : 0.85F, 500);
        if (has_blocks && !has_spread && step % 20 == 0)
            legaliser.blocks_again();
        if (step % 200 == 0)
            floor.report("spread", step);
        attract(0.7F + 8 * overflow * overflow);
        for (Resource &resource : resources)
            if (resource.demand > 0)
                repel(resource);
        step++;
        move(0.12F + 0.6F * overflow);
    }

    // A link pulls with its weight, however long it is, but less once it is shorter than `slack`.
    void attract(float slack) {
        for (int index = 0; index < count(floor.links); index++) {
            const Link &link = floor.links[index];
            if (!link.stretches())
                continue;
            const Point apart = floor.span(link);
            auto pull = [&](float length) {
                return floor.weights[index] * length / (std::abs(length) + slack);
            };
            const Point force = {pull(Floor::ASPECT * apart.x), pull(apart.y)};
            push(link.from, force, -1);
            push(link.to, force, 1);
        }
    }

    void push(int point, Point force, float scale) {
        motions[point].gradient.x -= scale * force.x;
        motions[point].gradient.y -= scale * force.y;
    }

    Point where(const Charge &charge) const {
        return {floor.points[charge.point].x, floor.points[charge.point].y + charge.row};
    }

    void repel(Resource &resource) {
        Bins::Values excess = bins.zeros(), fillers = bins.zeros();
        for (const Charge &charge : resource.charges) {
            Bins::Values &into = charge.point < count(floor.parts) ? excess : fillers;
            bins.around(where(charge), [&](int bin, float share) { into[bin] += charge.size * share; });
        }
        resource.overflow = 0;
        for (int bin = 0; bin < count(excess); bin++) {
            resource.overflow += std::max(excess[bin] - resource.capacity[bin], 0.0F) / resource.demand;
            excess[bin] += fillers[bin] - resource.capacity[bin];
        }
        const std::vector<Point> field = bins.field(excess);
        float total = 1e-9F;
        for (const Charge &charge : resource.charges) {
            Point force;
            bins.around(where(charge), [&](int bin, float share) {
                force.x += share * field[bin].x;
                force.y += share * field[bin].y;
            });
            push(charge.point, force, resource.strength * charge.size);
            if (charge.point < count(floor.parts))
                total += charge.size * (std::abs(force.x) + std::abs(force.y));
        }
        if (step == 0)
            resource.strength = resource.first_strength * resource.demand / total;
        else if (step > FREE_STEPS && !has_spread && resource.overflow > resource.tolerated) {
            const float of_luts = resources[LUTS].overflow;
            const bool lags = resource.overflow > of_luts - 0.1F && of_luts > 0.4F;
            resource.strength *= lags ? 1.02F : 1.01F;
        }
    }

    void move(float rate) {
        const float warmed = 1 - std::pow(0.98F, step);
        for (int index = 0; index < count(motions); index++) {
            Motion &motion = motions[index];
            const Point gradient = std::exchange(motion.gradient, {});
            const bool is_part = index < count(floor.parts);
            if (is_part && floor.is_settled[index])
                continue;
            motion.mean = {0.9F * motion.mean.x + 0.1F * gradient.x,
                           0.9F * motion.mean.y + 0.1F * gradient.y};
            motion.square =
                0.98F * motion.square + 0.02F * (gradient.x * gradient.x + gradient.y * gradient.y);
            const float stride = rate / (std::sqrt(motion.square / warmed) + 1e-12F);
            const float highest = floor.height - (is_part ? floor.parts[index].height() : 1);
            Point &point = floor.points[index];
            point.x = std::clamp(point.x - stride * motion.mean.x / Floor::ASPECT, 0.0F, floor.width - 1.0F);
            point.y = std::clamp(point.y - stride * motion.mean.y, 0.0F, highest);
        }
    }
};
