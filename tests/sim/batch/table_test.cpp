// Tables of parameters, held to single runs on the Eigen reference.
#include "sim/validation/distances.hpp"
#include "tests/sim/support.hpp"

#include "gates/form.hpp"
#include "sim/access.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <numbers>
#include <numeric>
#include <random>

namespace kronket::test {
namespace {

using std::numbers::pi;

/// Random rows, some of whose values are the special angles at which single runs simplify their gates.
std::vector<double> random_table(std::size_t rows, std::size_t columns, std::uint64_t seed) {
    constexpr std::array special = {0.0, pi, -pi, pi / 2, 2 * pi, 1e5};
    std::mt19937_64 random(seed);
    std::vector<double> table(rows * columns);
    for (double& value : table) {
        value = random() % 3 == 0 ? special.at(random() % special.size())
                                  : std::uniform_real_distribution(-4.0, 4.0)(random);
    }
    std::fill_n(table.begin(), columns, 0.0);
    return table;
}

/// Every gate of the table that has parameters, with modifiers and formulas, between constant gates of every kind.
Circuit random_ansatz(int qubits, int gates, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto angle = [&]() -> Angle {
        const Parameter a("p" + std::to_string(random() % 6));
        const Parameter b("p" + std::to_string(random() % 6));
        return std::array<Angle, 6>{a, a, 0.5 - a / 4, 0.7, a + b, sin(a) * cos(b)}.at(random() % 6);
    };
    std::vector<const gates::Entry*> entries;
    for (const gates::Entry& entry : gates::table()) {
        if (entry.num_parameters() > 0 && entry.num_qubits() < qubits && gates::find_entry(entry.name) == &entry) {
            entries.push_back(&entry);
        }
    }
    Circuit circuit(qubits);
    std::vector<int> order(qubits);
    std::iota(order.begin(), order.end(), 0);
    for (int count = 0; count < gates; ++count) {
        const gates::Entry& entry = *entries[random() % entries.size()];
        std::vector<Angle> angles(entry.num_parameters());
        std::ranges::generate(angles, angle);
        Gate gate =
            count % 8 == 7
                ? gates::pauli_rotation(std::string("XYZYX").substr(0, 1 + random() % std::min(qubits - 1, 5)), angle())
                : Gate(entry.name, angles);
        gate = std::array{gate, gate, gate.inverse(), gate.controlled(1), gate.power(-2)}.at(random() % 5);
        std::ranges::shuffle(order, random);
        circuit.apply(gate, {order.begin(), order.begin() + gate.num_qubits()});
        if (count % 4 == 0 && qubits >= 5) {
            circuit.append(random_circuit(qubits, 2, random()));
        }
    }
    return circuit;
}

std::vector<PauliSum> observables_on(int qubits) {
    PauliSum wide;
    wide.add(0.7, std::string("XYZXYYXZXXYZXY").substr(0, qubits), Register{.size = qubits});
    return {PauliSum::parse("Z0 Z1 - 0.5 Y1 + 2"), wide.add(0.3, "X", {qubits - 1})};
}

Bindings row_of(const Circuit& circuit, std::span<const double> table, std::size_t row) {
    const auto names = circuit.parameters();
    Bindings values;
    for (std::size_t column = 0; column < names.size(); ++column) {
        values[names[column]] = table[row * names.size() + column];
    }
    return values;
}

double largest_difference(std::span<const double> a, std::span<const double> b) {
    REQUIRE(a.size() == b.size());
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        largest = sim::worse(largest, std::abs(a[i] - b[i]));
    }
    return largest;
}

/// What single runs on the reference give, with the gradients of all the observables.
Evaluation singly(const Circuit& circuit, std::span<const double> table, const std::vector<PauliSum>& observables) {
    const Simulator eigen({.backend = Backend::eigen});
    Evaluation all{.rows = table.size() / circuit.parameters().size()};
    for (std::size_t row = 0; row < all.rows; ++row) {
        const Bindings values = row_of(circuit, table, row);
        const Result result =
            eigen.run(circuit, {.shots = 0, .observables = observables, .parameters = values, .gradient = true});
        std::ranges::copy(result.expectations, std::back_inserter(all.expectations));
        for (const Bindings& gradient : result.gradients) {
            for (const auto& name : circuit.parameters()) {
                all.gradients.push_back(gradient.at(name));
            }
        }
        for (const Complex amplitude : eigen.simulate(circuit, {.parameters = values}).to_vector()) {
            all.states.push_back(amplitude);
            all.probabilities.push_back(std::norm(amplitude));
        }
    }
    return all;
}

void check_table(const Simulator& simulator, double tolerance, const Circuit& circuit, std::span<const double> table,
                 const std::vector<PauliSum>& observables, const Evaluation& expected,
                 std::optional<bool> is_batch = true) {
    const Evaluation all =
        simulator.evaluate(circuit, table, observables, {.gradient = true, .probabilities = true, .states = true});
    if (is_batch) {
        CHECK((all.passes > 0) == *is_batch);
    }
    CHECK(distance(all.states, expected.states) < tolerance);
    CHECK(largest_difference(all.probabilities, expected.probabilities) < tolerance);
    CHECK(largest_difference(all.expectations, expected.expectations) < tolerance);
    CHECK(largest_difference(all.gradients, expected.gradients) < 10 * tolerance);
    CHECK(largest_difference(simulator.evaluate(circuit, table, observables).expectations, expected.expectations) <
          tolerance);

    const std::size_t columns = circuit.parameters().size();
    std::vector<double> weights(expected.expectations.size());
    std::vector<double> weighted(table.size());
    for (std::size_t index = 0; index < weights.size(); ++index) {
        weights[index] = static_cast<double>(index % 5) / 2 - 1;
        for (std::size_t column = 0; column < columns; ++column) {
            weighted[index / observables.size() * columns + column] +=
                weights[index] * expected.gradients[index * columns + column];
        }
    }
    const Evaluation found = simulator.evaluate(circuit, table, observables, {.gradient = true, .weights = weights});
    CHECK(largest_difference(found.expectations, expected.expectations) < tolerance);
    CHECK(largest_difference(found.gradients, weighted) < 10 * tolerance);
}

// An angle of 1e5 is itself known only to 1e-11, so formulas of it may round that far apart.
constexpr double angle_rounding = 1e-9;

TEST_CASE("random tables equal single runs") {
    for (const auto& [qubits, gates, rows] : {std::tuple(2, 40, 19), {3, 60, 9}, {6, 80, 5}, {9, 40, 3}, {12, 24, 2}}) {
        const Circuit circuit = random_ansatz(qubits, gates, qubits);
        const auto table = random_table(rows, circuit.parameters().size(), qubits);
        const Evaluation expected = singly(circuit, table, observables_on(qubits));
        for (const Target& target : targets()) {
            INFO(target.name, ", ", qubits, " qubits");
            // The smallest tile has no room for the widest matrices.
            const auto is_batch = target.options.tile_qubits == 1 && qubits >= 5 ? std::nullopt : std::optional(true);
            check_table(simulator(target), std::max(target.tolerance, angle_rounding), circuit, table,
                        observables_on(qubits), expected, is_batch);
        }
    }
}

TEST_CASE("every gate with parameters runs in a batch") {
    for (const gates::Entry& entry : gates::table()) {
        if (entry.num_parameters() == 0) {
            continue;
        }
        INFO(entry.name);
        std::vector<Angle> angles(entry.num_parameters());
        for (int j = 0; j < entry.num_parameters(); ++j) {
            angles[j] = Parameter("p" + std::to_string(j));
        }
        Circuit circuit(5);
        circuit.append(random_circuit(5, 12, 1));
        circuit.apply(gates::Description{gates::Form::of(entry), angles}.to_gate(),
                      Register{.size = entry.num_qubits()});
        const auto table = random_table(4, angles.size(), 2);
        check_table(Simulator({.backend = Backend::cpu}), angle_rounding, circuit, table, observables_on(5),
                    singly(circuit, table, observables_on(5)));
    }
}

TEST_CASE("rows that are wider than a tile, or too wide for a batch, equal single runs") {
    const Circuit circuit = random_ansatz(14, 12, 3).append(library::ghz(14));
    const auto table = random_table(2, circuit.parameters().size(), 3);
    const Evaluation expected = singly(circuit, table, observables_on(14));
    for (const Target& target : plain_targets()) {
        INFO(target.name);
        check_table(simulator(target), std::max(target.tolerance, angle_rounding), circuit, table, observables_on(14),
                    expected, target.backend != Backend::cpu);
    }
}

TEST_CASE("a file's loops and definitions go into a batch, and rows that differ in more than angles run one by one") {
    const std::vector<double> table = {0.1, -0.4, 0.3, 2.7, -1.9, 0.6};
    const std::vector<PauliSum> observables = observables_on(2);
    for (const auto& [body, is_batch] : std::initializer_list<std::pair<std::string, bool>>{
             {"gate g(t) x, y { rzz(2 * t) x, y; u3(t, 1, -t) y; } for int i in [1:3] inv @ g(i * a + b) q[0], q[1];",
              true},
             {"gate g(t) x { rx(t) x; gphase(t); } float c = a * b; negctrl @ pow(2) @ g(c) q[0], q[1];", true},
             {"if (a > 0) x q[0]; ry(b) q[1];", false},
             {"pow(a) @ h q[0]; ry(b) q[1];", false},
             {"pow(0.5) @ rx(a) q[0]; ry(b) q[1];", false},
             {"float[32] c = a; rx(c) q[0]; ry(b) q[1];", false},
             {"gate g(t) x { rx(floor(t)) x; } g(a) q[0]; ry(b) q[1];", false}}) {
        INFO(body);
        const Circuit circuit =
            qasm::parse("OPENQASM 3; include \"stdgates.inc\"; input float a; input float b; qubit[2] q;"
                        "bit[2] m; h q; t q;" +
                        body + "m = measure q;");
        check_table(Simulator(), 1e-12, circuit, table, observables, singly(circuit, table, observables), is_batch);
    }
}

TEST_CASE("a row's result depends on no other row, on no size of the pieces and on no thread count") {
    const Circuit circuit = random_ansatz(5, 30, 4);
    const std::size_t columns = circuit.parameters().size();
    const auto table = random_table(75, columns, 4);
    const auto observables = observables_on(5);
    for (const Target& target : plain_targets()) {
        INFO(target.name);
        const auto evaluate = [&](std::span<const double> rows, int threads, std::size_t piece_bytes) {
            return sim::Access::tuned_simulator(
                       {.backend = target.backend, .precision = target.precision, .threads = threads},
                       {.piece_bytes = piece_bytes})
                .evaluate(circuit, rows, observables, {.gradient = true});
        };
        const Evaluation whole = evaluate(table, 1, 0);
        const Evaluation cut = evaluate(table, 3, 1);
        const Evaluation last = evaluate(std::span(table).last(columns), 1, 0);
        CHECK(whole.expectations == cut.expectations);
        CHECK(whole.gradients == cut.gradients);
        CHECK(std::ranges::equal(last.gradients, std::span(whole.gradients).last(last.gradients.size())));
    }
}

TEST_CASE("a circuit that has changed since its last table is planned again") {
    const Simulator simulator;
    Circuit circuit = Circuit(40).ry(Parameter("a"), 39);
    const auto z = [&](const char* observable) {
        return simulator.evaluate(circuit, std::array{1.0}, {PauliSum::parse(observable)}).expectations.at(0);
    };
    CHECK(z("Z39") == doctest::Approx(std::cos(1)));
    CHECK(z("2 Z39 Z7") == doctest::Approx(2 * std::cos(1)));
    circuit.x(39);
    CHECK(z("Z39") == doctest::Approx(-std::cos(1)));
}

TEST_CASE("a repeated gate does not let a row's norm drift in single precision") {
    Circuit circuit(2);
    for (int repeat = 0; repeat < 20'000; ++repeat) {
        circuit.rx(Parameter("a"), 0).cx(0, 1);
    }
    const auto found = Simulator({.backend = Backend::cpu, .precision = Precision::single})
                           .evaluate(circuit, std::array{0.3}, {}, {.probabilities = true});
    CHECK(std::abs(std::reduce(found.probabilities.begin(), found.probabilities.end()) - 1) < 3e-5);
}

TEST_CASE("weights and coefficients of any size keep their gradients in single precision") {
    const Simulator single({.backend = Backend::cpu, .precision = Precision::single});
    const Circuit circuit = Circuit(1).ry(Parameter("a"), 0);
    const std::array weights = {1e-50, 1e45};
    const auto found = single.evaluate(circuit, std::array{1.0, 1.0}, {PauliSum::parse("1e200 Z")},
                                       {.gradient = true, .weights = weights});
    CHECK(found.gradients.at(0) / 1e150 == doctest::Approx(-std::sin(1)));
    CHECK(found.gradients.at(1) / 1e245 == doctest::Approx(-std::sin(1)));
}

TEST_CASE("a table too long to name at once runs row by row in stretches") {
    std::vector<double> table(40'000, 1);
    table.back() = 4;
    const Simulator eigen({.backend = Backend::eigen});
    const Circuit circuit = Circuit(1).ry(sqrt(Parameter("a")), 0);
    CHECK(eigen.evaluate(circuit, table, {}, {.states = true}).states.back().real() == doctest::Approx(std::sin(1)));
    table.back() = -1;
    CHECK_REFUSED(eigen.evaluate(circuit, table, {PauliSum::parse("Z")}), InputError, "row 39999 of the table");
}

TEST_CASE("a faulty table is refused, with its row") {
    const Circuit circuit = Circuit(1).rx(Parameter("a"), 0).ry(sqrt(Parameter("b")), 0);
    const std::vector z = {PauliSum::parse("Z")};
    const std::vector<double> good = {1, 1, 1, 1};
    std::vector<double> table(600, 1);
    table[2 * 77 + 1] = table[2 * 250] = NAN;
    for (const Backend backend : {Backend::cpu, Backend::eigen}) {
        const Simulator simulator({.backend = backend});
        CHECK_REFUSED(simulator.evaluate(circuit, table, z), InputError,
                      "row 77 of the table, counting from 0, parameter 'b'");
        CHECK_REFUSED(simulator.evaluate(circuit, std::array{1.0, 2.0, 3.0}, z), InputError, "only 1 in row 1");
        CHECK_REFUSED(simulator.evaluate(circuit, std::array{1.0, -1.0}, z), InputError, "not a finite number");
        CHECK_REFUSED(simulator.evaluate(circuit, std::array{1.0, 0.0}, z, {.gradient = true}), InputError,
                      "derivative");
        CHECK_REFUSED(simulator.evaluate(circuit, good, {}, {.gradient = true}), InputError, "needs an observable");
        CHECK_REFUSED(simulator.evaluate(circuit, good, z, {.gradient = true, .weights = good}), InputError,
                      "needs a weight");
        CHECK_REFUSED(simulator.evaluate(circuit, good, z, {.gradient = true, .weights = std::array{1.0, HUGE_VAL}}),
                      InputError, "row 1 of the table, counting from 0, a weight");
        CHECK_REFUSED(simulator.evaluate(circuit, good, {PauliSum::parse("Z1")}), InputError, "qubit");
        CHECK(simulator.evaluate(circuit, {}, z).rows == 0);
        CHECK(simulator.evaluate(Circuit(1).x(0), {}, z, {.rows = 2}).expectations == std::vector{-1.0, -1.0});
    }
}

TEST_CASE("arithmetic that a single run refuses is refused in a batch, even if no angle shows it") {
    const std::vector z = {PauliSum::parse("Z")};
    const std::array good = {0.5, 0.25};
    const Simulator simulator({.backend = Backend::cpu});
    for (const auto& [body, bad] : std::map<std::string, double>{{"float unused = 1 / a;", 0},
                                                                 {"float unused = log(a);", 0},
                                                                 {"float unused = arccos(a);", 2},
                                                                 {"float unused = arcsin(a);", 2},
                                                                 {"float unused = exp(a);", 1000},
                                                                 {"float unused = a ** -1;", 0},
                                                                 {"gate g(t) b { } g(sqrt(a)) q;", -1},
                                                                 {"rx(arctan(1 / a)) q;", 0},
                                                                 {"gate g(t) b { rx(exp(-1 / t)) b; } g(a) q;", 0}}) {
        INFO(body);
        const Circuit circuit = qasm::parse("input float a; qubit q; ry(a) q; " + body);
        check_table(simulator, 1e-12, circuit, good, z, singly(circuit, good, z));
        CHECK_THROWS_AS(simulator.run(circuit, {.parameters = {{"a", bad}}}), InputError);
        CHECK_REFUSED(simulator.evaluate(circuit, std::array{0.5, bad, bad}, z), InputError, "row 1 of the table");
        CHECK_REFUSED(simulator.sweep(circuit, {{{"a", 0.5}}, {{"a", bad}}, {{"a", 0.5}}}), InputError, "row 2");
    }
}

TEST_CASE("a table reports its progress, and can be cancelled") {
    const double usual = sim::ProgressReporter::seconds_between_reports.exchange(0);
    const Circuit circuit = random_ansatz(6, 20, 5);
    const auto table = random_table(4000, circuit.parameters().size(), 5);
    const CancellationToken token;
    double reached = 0;
    const auto stop_midway = [&](const Progress& progress) {
        reached = progress.finished;
        if (reached > 0.2) {
            token.cancel();
        }
    };
    CHECK_THROWS_AS((void)Simulator({.backend = Backend::cpu, .threads = 1})
                        .evaluate(circuit, table, observables_on(6), {.cancellation = token, .progress = stop_midway}),
                    Cancelled);
    CHECK(reached < 0.5);
    sim::ProgressReporter::seconds_between_reports = usual;
}

TEST_CASE("a sweep in a batch gives each row's shots, probabilities, amplitudes and gradients") {
    Circuit circuit = random_ansatz(5, 20, 6);
    circuit.measure_all();
    const auto table = random_table(9, circuit.parameters().size(), 6);
    std::vector<Bindings> rows(9);
    for (std::size_t row = 0; row < 9; ++row) {
        rows[row] = row_of(circuit, table, row);
    }
    for (const Target& target : plain_targets()) {
        INFO(target.name);
        const double tolerance = 10 * std::max(target.tolerance, angle_rounding);
        RunOptions options{.shots = 50,
                           .seed = 1,
                           .amplitudes = {3},
                           .probabilities = true,
                           .observables = observables_on(5),
                           .gradient = true};
        for (std::size_t row = 0; const Result& result : simulator(target).sweep(circuit, rows, options)) {
            options.seed = result.seed;
            options.parameters = rows[row++];
            const Result alone = simulator(target).run(circuit, options);
            CHECK(result.counts == alone.counts);
            CHECK(distance(result.amplitudes, alone.amplitudes) < tolerance);
            const auto likeliest = alone.probabilities.likeliest(1).front();
            CHECK(std::abs(result.probabilities.at(likeliest.first) - likeliest.second) < tolerance);
            CHECK(largest_difference(result.expectations, alone.expectations) < tolerance);
            CHECK(std::abs(result.gradients.at(1).at("p2") - alone.gradients.at(1).at("p2")) < tolerance);
        }
    }
}

} // namespace
} // namespace kronket::test
