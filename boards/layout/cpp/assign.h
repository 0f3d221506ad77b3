// The Hungarian method: gives each row a column of its own, at the least total cost.
#pragma once

#include <cmath>

#include "numbers.h"

// There must be at least as many columns as rows.
inline std::vector<int> assign(const std::vector<std::vector<float>> &costs, int columns) {
    const int start = columns; // a spare column, where each new row enters
    std::vector<int> owner(columns + 1, NONE), came_from(columns + 1);
    std::vector<double> row_price(costs.size()), column_price(columns + 1);
    for (int entering = 0; entering < count(costs); entering++) {
        std::vector<double> least(columns + 1, INFINITY);
        std::vector<char> reached(columns + 1);
        owner[start] = entering;
        int column = start;
        while (owner[column] != NONE) {
            reached[column] = true;
            const int row = owner[column];
            int nearest = start;
            for (int other = 0; other < columns; other++) {
                if (reached[other])
                    continue;
                if (const double cost = costs[row][other] - row_price[row] - column_price[other];
                    cost < least[other]) {
                    least[other] = cost;
                    came_from[other] = column;
                }
                if (least[other] < least[nearest])
                    nearest = other;
            }
            const double rise = least[nearest];
            for (int other = 0; other <= columns; other++)
                if (reached[other]) {
                    row_price[owner[other]] += rise;
                    column_price[other] -= rise;
                } else {
                    least[other] -= rise;
                }
            column = nearest;
        }
        for (; column != start; column = came_from[column])
            owner[column] = owner[came_from[column]];
    }
    std::vector<int> chosen(costs.size());
    for (int column = 0; column < columns; column++)
        if (owner[column] != NONE)
            chosen[owner[column]] = column;
    return chosen;
}
