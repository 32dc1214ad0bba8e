// Tells horizontal, vertical and diagonal lines apart in noisy images. A circuit maps each 2 by 2 patch to four
// features; a convolution with random filters, a ReLU and a trained dense layer do the rest.
#include <kronket/kronket.hpp>

#include <algorithm>
#include <iostream>
#include <numbers>
#include <random>

using namespace kronket;
using compute::Buffer;
using compute::MatrixView;

namespace {

constexpr int side = 6;
constexpr int patches = side / 2;
constexpr int channels = 4;
constexpr int classes = 3;
constexpr int filters = 32;
constexpr compute::Convolution convolution{
    .height = patches, .width = patches, .filter_height = 2, .filter_width = 2, .channels = channels};

std::vector<double> draw_image(int label, std::mt19937& random) {
    const int position = static_cast<int>(random() % side);
    std::vector<double> pixels;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            const std::array<int, classes> coordinate = {row, column, (row + column) % side};
            const double noise = 0.4 * static_cast<double>(random()) / std::mt19937::max();
            pixels.push_back(coordinate.at(label) == position ? 1 - noise : noise);
        }
    }
    return pixels;
}

/// Channel j holds <Z> of qubit j for each patch. After the cx gates, that is a product of several pixels' values.
std::vector<float> quantum_features(const Simulator& simulator, const std::vector<double>& pixels) {
    std::vector<float> features(channels * patches * patches);
    for (int patch = 0; patch < patches * patches; ++patch) {
        const int corner = patch / patches * 2 * side + patch % patches * 2;
        Circuit circuit(channels);
        for (int qubit = 0; qubit < channels; ++qubit) {
            circuit.ry(std::numbers::pi * pixels[corner + qubit / 2 * side + qubit % 2], qubit);
        }
        const State state = simulator.simulate(circuit.cx(0, 1).cx(0, 2).cx(1, 3));
        for (int qubit = 0; qubit < channels; ++qubit) {
            features[qubit * patches * patches + patch] = static_cast<float>(state.bloch_vector(qubit)[2]);
        }
    }
    return features;
}

MatrixView<float> zeros(const compute::Device& device, std::size_t rows, std::size_t columns) {
    return Buffer<float>(device, rows * columns).matrix(rows, columns);
}

/// The hidden layer for `count` new images. Image i is of class i % classes.
MatrixView<float> hidden_layer(const MatrixView<float>& bank, int count, std::mt19937& random) {
    const Simulator simulator;
    const auto features = zeros(bank.device(), count, channels * patches * patches);
    for (int image = 0; image < count; ++image) {
        features.row(image).assign(quantum_features(simulator, draw_image(image % classes, random)));
    }
    const auto hidden = zeros(bank.device(), count, filters * convolution.output_height() * convolution.output_width());
    compute::convolve(convolution, features, bank, hidden);
    compute::relu(hidden.entries(), hidden.entries());
    return hidden;
}

/// Gradient descent on the squared error against one-hot labels.
void train(const MatrixView<float>& hidden, const MatrixView<float>& weights, const Buffer<float>& bias) {
    const compute::Device device = hidden.device();
    const std::size_t count = hidden.rows();
    std::vector<float> one_hot(count * classes);
    for (std::size_t image = 0; image < count; ++image) {
        one_hot[image * classes + image % classes] = 1;
    }
    const auto labels = Buffer(device, one_hot).matrix(count, classes);
    const Buffer ones(device, std::vector<float>(count, 1));
    const auto scores = zeros(device, count, classes);
    const auto errors = zeros(device, classes, count);
    const auto gradient = zeros(device, classes, hidden.columns());

    // The sum of squares bounds the curvature, so this step cannot diverge.
    const auto step =
        static_cast<float>(1.5 / (compute::inner(hidden.entries(), hidden.entries()) + static_cast<double>(count)));
    for (int iteration = 0; iteration < 1000; ++iteration) {
        compute::dense(hidden, weights, bias, scores);
        compute::geam(1, scores, -1, labels, errors, compute::Transform::transpose, compute::Transform::transpose);
        compute::dot(errors, hidden, gradient);
        compute::axpy(-step, gradient.entries(), weights.entries());
        compute::gemv(-step, errors, ones, 1, bias);
    }
}

} // namespace

int main() {
    const compute::Device device(Backend::automatic);
    std::mt19937 random(7);
    const auto bank = zeros(device, filters, channels * convolution.filter_height * convolution.filter_width);
    compute::fill_normal(bank.entries(), 7);

    const auto seen = hidden_layer(bank, 240, random);
    const auto weights = zeros(device, classes, seen.columns());
    const Buffer<float> bias(device, classes);
    train(seen, weights, bias);

    constexpr int held_out = 150;
    const auto scores = zeros(device, held_out, classes);
    compute::dense(hidden_layer(bank, held_out, random), weights, bias, scores);
    int right = 0;
    for (int image = 0; image < held_out; ++image) {
        const std::vector<float> row = scores.row(image).to_vector();
        right += std::ranges::max_element(row) - row.begin() == image % classes ? 1 : 0;
    }
    std::cout << right << " of " << held_out << " held-out images are right; chance gives " << held_out / classes
              << '\n';
    return right > 0.8 * held_out ? 0 : 1;
}
