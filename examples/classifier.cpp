// Trains a circuit to tell the points inside a circle from those outside. Each step is one call of evaluate(), which
// takes a batch of points side by side and gives the derivatives for all of them.
#include <kronket/kronket.hpp>

#include <iostream>
#include <numbers>
#include <random>

using namespace kronket;

namespace {

constexpr int features = 2;
constexpr int layers = 3;
constexpr int num_weights = 3 * features * layers;
constexpr int columns = features + num_weights;

/// Each layer feeds the point in again, scaled and shifted. The sign of <Z0> is the class.
Circuit model() {
    const auto point = parameter_vector("point", features);
    const auto weights = parameter_vector("weight", num_weights);
    Circuit circuit(features);
    circuit.add_parameters(point).add_parameters(weights); // The order of a table's columns.
    auto weight = weights.begin();
    for (int layer = 0; layer < layers; ++layer) {
        for (int qubit = 0; qubit < features; ++qubit, weight += 3) {
            circuit.ry(weight[0] * point[qubit] + weight[1], qubit).rz(weight[2], qubit);
        }
        circuit.cx(1, 0);
    }
    return circuit;
}

/// From -1 to 1.
double draw(std::mt19937& random) {
    return 2.0 * static_cast<double>(random()) / std::mt19937::max() - 1;
}

/// New points in a square, half of whose area lies inside the circle.
struct Batch {
    Batch(int rows, const std::vector<double>& weights, std::mt19937& random) {
        for (int row = 0; row < rows; ++row) {
            const double x = draw(random);
            const double y = draw(random);
            table.insert(table.end(), {x, y});
            table.insert(table.end(), weights.begin(), weights.end());
            labels.push_back(x * x + y * y < 2 / std::numbers::pi ? 1 : -1);
        }
    }

    std::vector<double> table; ///< A row for each point, with the same weights in all.
    std::vector<double> labels;
};

} // namespace

int main() {
    const Circuit circuit = model();
    const std::vector<PauliSum> score = {PauliSum::parse("Z0")};
    const Simulator simulator;
    std::mt19937 random(1);
    std::vector<double> weights(num_weights);
    for (double& weight : weights) {
        weight = draw(random);
    }

    const auto accuracy = [&] {
        constexpr int rows = 2000;
        const Batch batch(rows, weights, random);
        const Evaluation found = simulator.evaluate(circuit, batch.table, score);
        int right = 0;
        for (int row = 0; row < rows; ++row) {
            right += found.expectations[row] * batch.labels[row] > 0 ? 1 : 0;
        }
        return static_cast<double>(right) / rows;
    };
    const double before = accuracy();

    // Gradient descent on the mean squared error.
    for (int step = 0; step < 400; ++step) {
        constexpr int rows = 256;
        constexpr double rate = 0.5;
        const Batch batch(rows, weights, random);
        const Evaluation found = simulator.evaluate(circuit, batch.table, score, {.gradient = true});
        for (int row = 0; row < rows; ++row) {
            const double error = found.expectations[row] - batch.labels[row];
            for (int j = 0; j < num_weights; ++j) {
                weights[j] -= rate / rows * error * found.gradients[row * columns + features + j];
            }
        }
    }

    const double after = accuracy();
    std::cout << "of new points, " << 100 * before << "% were right before training, and " << 100 * after
              << "% are after it\n";
    return before < 0.7 && after > 0.85 ? 0 : 1;
}
