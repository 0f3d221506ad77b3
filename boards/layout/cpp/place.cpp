// place PROBLEM RESULT LOG: a timing-driven placement. placer.py writes the first file and reads the rest.
#include <cstdio>
#include <utility>

#include "anneal.h"
#include "spread.h"

int main(int, char **arguments) try {
    log_to(arguments[3]);
    Reader problem(arguments[1]);
    Floor floor(problem);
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
