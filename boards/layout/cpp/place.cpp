// place PROBLEM RESULT LOG: a timing-driven placement. placer.py writes the first file and reads the rest.
#include <cstdio>
#include <utility>

#include "anneal.h"
#include "spread.h"

// The random start decides the outline, and with it a fifth of the wires' length. So several are tried.
static Random best_start(const Floor &floor) {
    Random best = floor.random;
    double shortest = INFINITY;
    for (int start = 0; start < floor.outlines; start++) {
        Floor trial = floor;
        const Random random = trial.random = Random(floor.seed * floor.outlines + start);
        Spreader(trial).outline();
        trial.report("outline", start);
        if (trial.length() < shortest) {
            shortest = trial.length();
            best = random;
        }
    }
    return best;
}

int main(int, char **arguments) try {
    log_to(arguments[3]);
    Reader problem(arguments[1]);
    Floor floor(problem);
    floor.random = best_start(floor);
    Spreader(floor).run();
    Annealer(floor).run();
    floor.time();
    floor.report("kept", 0);

    std::vector<int32_t> result;
    for (int part = 0; part < count(floor.parts); part++) {
        const Spot spot = floor.spots[part];
        result.insert(result.end(), {spot.column(), spot.y, spot.slot});
    }
    write_numbers(arguments[2], result);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
