// A program written against release 0.2, and the files that it stored. Nothing in this folder may change.
#include "tests/cli/shell.hpp"

#include <kronket/kronket.hpp>

#include <cmath>
#include <fstream>
#include <numbers>
#include <set>
#include <sstream>

namespace kronket::test::release_0_2 {
namespace {

using std::numbers::pi;

std::filesystem::path stored(std::string_view name) {
    return std::filesystem::absolute("tests/compatibility/0.2") / name;
}

doctest::Approx about(double value) {
    return doctest::Approx(value).epsilon(1e-6);
}

bool is_near(Complex found, Complex expected) {
    return std::abs(found - expected) < 1e-6;
}

template <typename Value>
std::string printed(const Value& value) {
    std::ostringstream stream;
    stream << value;
    return stream.str();
}

void check_means(const Circuit& circuit, RunOptions options, const std::map<std::string, double>& expected) {
    options.method = Method::density;
    for (const auto& entry : expected) {
        INFO(entry.first);
        options.observables = {PauliSum::parse(entry.first)};
        const Result result = Simulator().run(circuit, options);
        CHECK(result.expectations.at(0) == about(entry.second));
        CHECK(result.warnings.empty());
    }
}

/// Each key that was stored must still be there, with its value unless that is outside the promise.
void check_holds(const Json& found, const Json& expected) {
    const std::set<std::string> diagnostics = {"passes", "seconds"};
    const std::set<std::string> of_any_value = {"device", "distance", "methods"};
    if (expected.is_object()) {
        for (const auto& entry : expected.items()) {
            if (!diagnostics.contains(entry.key())) {
                INFO(entry.key());
                REQUIRE(found.contains(entry.key()));
                if (!of_any_value.contains(entry.key())) {
                    check_holds(found.at(entry.key()), entry.value());
                }
            }
        }
    } else if (expected.is_array()) {
        REQUIRE(found.size() == expected.size());
        for (std::size_t j = 0; j < expected.size(); ++j) {
            check_holds(found.at(j), expected.at(j));
        }
    } else if (expected.is_number_float()) {
        CHECK(found.get<double>() == about(expected.get<double>()).scale(1e-6));
    } else {
        CHECK(found == expected);
    }
}

TEST_CASE("0.2: saved states and a saved density matrix") {
    for (const char* name : {"state_single.npy", "state_double.npy"}) {
        const State state = Simulator().load_state(stored(name));
        CHECK(state.num_qubits() == 3);
        CHECK(is_near(state.amplitude(0), 0.6));
        CHECK(is_near(state.amplitude(5), {0, 0.8}));
    }
    // Qubit 0 was along Y before an amplitude damping of 0.36, and qubit 1 is 1.
    check_means(Circuit(2), {.initial_state = stored("density.npy")}, {{"X0", 0}, {"Y0", 0.8}, {"Z0 Z1", -0.36}});
}

TEST_CASE("0.2: a noise file with rules for a reset, a measurement and another spelling") {
    Circuit circuit(4, 1);
    circuit.reset(0).x({1, 3}).apply(Gate("cnot"), {1, 2}).measure(3, 0).x(3);
    check_means(circuit, {.noise = NoiseModel::load(stored("noise.json"))},
                {{"Z0", 0.5}, {"Z1", -1}, {"Z2", -0.8}, {"Z3", 0.4}});
}

TEST_CASE("0.2: written OpenQASM with named gates") {
    // After x on qubit 0, that controls "my pair", which is ry(w[0]) and cx on the others. Then come the inverse of the
    // cube of "turn", which is rz(w[1]) on qubit 0; rzz(pi / 2) on the others; and a global phase of 0.25.
    const Circuit symbolic = qasm::load(stored("gates_3.qasm"));
    CHECK(symbolic.parameters() == std::vector<std::string>{"w[0]", "w[1]"});
    const NoiseModel noise =
        NoiseModel().add(Channel::pauli({{"X", 0.25}}), {"my pair"}).add(Channel::pauli({{"X", 1}}), {"turn", "rzz"});
    for (const Circuit& circuit : {symbolic.bind({{"w[0]", 1}, {"w[1]", 0.5}}), qasm::load(stored("gates_2.qasm"))}) {
        const State state = Simulator().simulate(circuit);
        CHECK(is_near(state.amplitude(1), std::polar(std::cos(0.5), 0.25 - 0.75 - pi / 4)));
        CHECK(is_near(state.amplitude(7), std::polar(std::sin(0.5), 0.25 - 0.75 - pi / 4)));
        check_means(circuit, {.noise = noise}, {{"Z0", 0.5}, {"Z1", -0.5 * std::cos(1)}});
    }
}

TEST_CASE("0.2: written OpenQASM with channels") {
    // Qubits 0 to 3 are 1, and qubit 4 is along X. They meet an amplitude damping of 0.25; on 1 and 2 together, a
    // depolarizing of 0.2 and an X on the second in one case of ten; a relaxation for t1 / 2; a phase damping of 0.36.
    // Last, qubits 0, 3 and 4 together meet a depolarizing of 0.5.
    for (const char* name : {"channels_2.qasm", "channels_3.qasm"}) {
        check_means(
            qasm::load(stored(name)), {},
            {{"Z0", -0.25}, {"Z1", -0.8}, {"Z2", -0.64}, {"Z1 Z2", 0.64}, {"Z3", 0.5 - std::exp(-0.5)}, {"X4", 0.4}});
    }
}

TEST_CASE("0.2: loops, variables and conditions, as built and as written") {
    // It tosses c[0] until that is 1, at most three times. Then c[1] is 1, or after three failures another toss.
    Circuit built(2, 2);
    const Register tries = built.add_bits("tries", 2);
    const Classical count = Classical::bits(tries);
    const Classical total = built.add_variable("total", 0);
    built.for_each({1, 2, 4}, [&](Circuit& turn, const Classical& value) {
        turn.when(value == 2, [](Circuit& then) { then.continue_loop(); }).assign(total, total + value);
    });
    built.repeat_while(!Classical::bit(0), [&](Circuit& turn) {
        turn.h(0).measure(0, 0).assign(count, count + 1);
        turn.when(count == 3, [](Circuit& then) { then.break_loop(); });
    });
    const auto flip = [](Circuit& then) { then.repeat(3, [](Circuit& turn) { turn.rx(pi / 3, 1); }); };
    built.when(total == 5 && Classical::bit(0), flip, [](Circuit& otherwise) { otherwise.h(1); }).measure(1, 1);

    for (const Circuit& circuit : {built, qasm::load(stored("control_3.qasm"))}) {
        const Probabilities found = Simulator().run(circuit, {.probabilities = true}).probabilities;
        for (const auto& entry : std::map<std::string, double>{
                 {"01 11", 0.5}, {"10 11", 0.25}, {"11 11", 0.125}, {"11 10", 0.0625}, {"11 00", 0.0625}}) {
            CHECK(found[entry.first] == about(entry.second));
        }
        CHECK(found.marginal(tries).to_integers().at(3) == about(0.25));
    }
}

TEST_CASE("0.2: outputs, a sweep file and observable files") {
    // It sets q[1] if `flip` is true, measures it into c[0], turns q[0] by theta, and gives n = 5 + c[0].
    RunOptions options{.shots = 9};
    for (const std::string form : {"table", "dictionary", "cirq", "pennylane"}) {
        options.observables.push_back(PauliSum::load(stored("observable_" + form + ".txt")));
    }
    std::map<std::size_t, Result> rows;
    Simulator().sweep(qasm::load(stored("outputs_3.qasm")), load_sweep(stored("sweep.csv")), options,
                      [&](std::size_t row, Result result) { rows.emplace(row, std::move(result)); });
    CHECK(rows.at(0).outputs.at(0).count == 9);
    CHECK(std::get<std::int64_t>(rows.at(0).outputs.at(0).values.at("n").value) == 6);
    CHECK(to_string(rows.at(1).outputs.at(0).values) == "n = 5");
    for (std::size_t j = 0; j < options.observables.size(); ++j) {
        CHECK(rows.at(0).expectations.at(j) == about(2.5));
        CHECK(rows.at(1).expectations.at(j) == about(-1.5 * std::cos(1.5)));
    }
}

TEST_CASE_FIXTURE(Shell, "0.2: commands, options and JSON results") {
    const std::string ansatz = " examples/ansatz.qasm --param theta=0 --param phi=0 --backend cpu";
    const std::map<std::string, std::string> commands = {
        {"run.json", "run '" + stored("outputs_3.qasm").string() +
                         "' --param theta=0 --param flip=True --backend cpu --shots 2 --seed 1 --memory "
                         "--probabilities --amplitudes 0b10 --expect ZZ --method mps --max-bond 4 --limit entries=9"},
        {"validate.json",
         "validate" + ansatz + " --seed 1 --method statevector --expect XX --gradient --tolerance 0.001"},
        {"info.json", "info" + ansatz}};
    for (const auto& entry : commands) {
        INFO(entry.first);
        Json expected = Json::parse(std::ifstream(stored(entry.first)));
        if (entry.first == "info.json") {
            expected.erase("method"); // As with `methods`, this is what `auto` picks.
        }
        check_holds(json("kronket " + entry.second), expected);
    }

    CHECK(json("kronket run" + ansatz + " --amplitudes all --method sparse --limit bond=8").at("amplitudes").size() ==
          4);
    CHECK(json("kronket validate examples/bell.qasm --noise examples/noise.json --shots 100").at("passed") == true);
    CHECK(json("kronket run examples/bell.qasm --save-density rho.npy").at("method") == "density");
    check_means(Circuit(2), {.initial_state = path("rho.npy")}, {{"XX", 1}, {"YY", -1}});
}

TEST_CASE("0.2: the builder's registers, controls and named gates") {
    Circuit circuit;
    const Register q = circuit.add_qubits("q", 2);
    const Register target = circuit.add_qubits("target", 1);
    for (const int qubit : q) {
        circuit.x(qubit);
    }
    // Y leaves the target as i times 1. Each whole turn changes the sign, and p and rz each add a phase of 0.5.
    circuit.mcz(q, target[0]).mcy(q, target[0]).mcp(0.5, q, target[0]).mcx(q, target[0]).mcx(q, target[0]);
    circuit.mcrx(2 * pi, q, target[0]).mcry(2 * pi, q, target[0]).mcrz(1, q, target[0]);
    CHECK(is_near(Simulator().simulate(circuit).amplitude(7), std::polar(1.0, pi / 2 + 1)));

    const Circuit::Instruction last = circuit.instructions().back();
    CHECK(last.name == "rz");
    CHECK(last.qubits == std::vector{0, 1, 2});
    CHECK(last.gate == gates::rz(1).controlled(2));
    CHECK(from_bytes<Circuit>(to_bytes(circuit)) == circuit);
    CHECK(printed(circuit) == draw_text(circuit));

    const Gate three_eighths = Circuit(1).s(0).t(0).to_gate("three_eighths");
    const State state = Simulator().simulate(library::phase_estimation(3, three_eighths, Circuit(1).x(0)));
    CHECK(state.probabilities({0, 1, 2}).at("011") == about(1));
}

TEST_CASE("0.2: Pauli arithmetic, time evolution and batches") {
    const PauliSum field = PauliSum::parse("X0 + X1");
    const PauliSum energy = (field * field / 4 - 0.5).simplified();
    CHECK(energy == 0.5 * PauliSum::parse("X0 X1"));
    CHECK(PauliSum::parse(printed(energy)) == energy);

    // exp(-i t XX / 2) turns Z0 to cos t.
    const std::vector<Parameter> w = parameter_vector("w", 2);
    Circuit circuit(2);
    circuit.add_parameters(w).append(library::time_evolution(2, energy, w[1], 2, 2)).rz(w[0], 0);
    const std::vector<double> values = {0.1, 0.2, 0.3, 0.4};
    const std::vector<double> weights = {1, 3};
    const Evaluation found = Simulator().evaluate(circuit, values, {PauliSum::parse("Z0")},
                                                  {.gradient = true, .weights = weights, .probabilities = true});
    CHECK(found.rows == 2);
    CHECK(found.expectations.at(1) == about(std::cos(0.4)));
    CHECK(found.gradients.at(3) == about(-3 * std::sin(0.4)));
    CHECK(found.probabilities.at(7) == about(std::pow(std::sin(0.2), 2)));
}

TEST_CASE("0.2: methods, starting states and views") {
    for (const Method method : {Method::stabilizer, Method::sparse, Method::mps}) {
        const Result result = Simulator().run(
            library::ghz(70), {.observables = {PauliSum::parse("Z0 Z69")}, .method = method, .limits = {.bond = 2}});
        CHECK(result.method == method);
        CHECK(result.expectations.at(0) == about(1));
    }
    const std::vector<Complex> amplitudes = {0.8, 0, 0, 0.6};
    const Circuit prepared = library::prepare_state(amplitudes);
    const Circuit entangled = Circuit(2).ry(2 * std::acos(0.8), 0).cx(0, 1);
    CHECK(Simulator().simulate(entangled, {.method = Method::mps, .max_bond = 1}).estimated_fidelity() == about(0.64));

    const State state = Simulator({.backend = Backend::cpu}).simulate(prepared, {.method = Method::statevector});
    CHECK(is_near(static_cast<const Complex*>(state.view().value().data.get())[3], 0.6));
    for (const StartingState& start : {StartingState(amplitudes), StartingState(state)}) {
        const Result result = Simulator().run(Circuit(2), {.amplitudes = BasisIndex::all(2), .initial_state = start});
        CHECK(is_near(result.amplitudes.at(3), 0.6));
    }
    const Circuit decay = Circuit(1).x(0).channel(Channel::amplitude_damping(0.25), {0});
    CHECK(is_near(Simulator().run(decay, {.density_matrix = true}).density_matrix.value()(0, 0), 0.25));
}

TEST_CASE("0.2: traces and validation") {
    const Circuit circuit = Circuit(1, 1).ry(2 * std::acos(0.8), 0).measure(0, 0).barrier();
    std::map<bool, double> weighted;
    const auto visit = [&](const Checkpoint& point) {
        if (point.barrier == 0) {
            weighted[point.bits.at(0)] = point.probability * point.state.expectation(PauliSum::parse("Z"));
        }
    };
    Simulator().trace(circuit, {.visit = visit, .exact = true});
    CHECK(weighted.at(false) == about(0.64));
    CHECK(weighted.at(true) == about(-0.36));

    const Validation validation =
        Simulator().validate(Circuit(1).ry(Parameter("a"), 0), {.parameters = {{"a", 1}}},
                             {.observables = {PauliSum::parse("Z")}, .gradient = true, .shots = 100});
    std::set<std::string> passed;
    for (const Comparison& comparison : validation.comparisons) {
        if (comparison.passed()) {
            passed.insert(comparison.quantity);
        }
    }
    for (const char* quantity : {"state", "expectations", "gradients", "counts"}) {
        CHECK(passed.contains(quantity));
    }
}

TEST_CASE("a division of integers that 0.1 wrote keeps its meaning in strict mode") {
    const auto file = stored("division_from_0.1.qasm");
    const auto mean = [](const Circuit& circuit, double n) {
        return Simulator().run(circuit, {.observables = {PauliSum::parse("Z")}, .parameters = {{"n", n}}}).expectations;
    };
    CHECK(mean(qasm::load(file, {.strict = true}), 3).at(0) == about(std::cos(1)));
    CHECK(mean(qasm::load(file), 2).at(0) == about(std::cos(1)));
    CHECK_THROWS_AS(mean(qasm::load(file), 3), InputError);
}

TEST_CASE("the back ends can be tried") {
    CHECK(!try_backends().at(0).devices.empty());
}

} // namespace
} // namespace kronket::test::release_0_2
