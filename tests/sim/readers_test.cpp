// The readers of Pauli sums, noise files and sweeps.
#include "tests/sim/support.hpp"

#include "sim/files/sweep_file.hpp"
#include "tests/support/scratch.hpp"

#include <random>

namespace kronket::test {
namespace {

std::string noise_with(const std::string& rule) {
    return R"({"version": 1, "channels": [{"after": ["x"], )" + rule + "}]}";
}

std::vector<Bindings> sweep(std::string_view text) {
    return sim::parse_sweep(text, "s.csv");
}

TEST_CASE("a Pauli sum reads the same in each form that people save") {
    const Operator expected = matrix_of(PauliSum().add(0.5, "ZY", {1, 2}).add(-1, "X", {0}).add(0.25, "", {}), 3);
    for (const std::string text :
         {"0.5*YZI - IIX + 0.25*III", "0.5 Z1 Y2 - X0 + 0.25", "-X0+5e-1*Y2*Z1+.25 I", "0.5 Z1Y2 + -1 X0 - -0.25",
          "0.5 * (Z(1) @ Y(2)) + -1.0 * X(0) + 0.25 * I(0)", "0.5 Z_1 Y_2 \u2212 X_0 + 0.25",
          "(0.25+0j) [] +\n(-1+0j) [X0] +\n0.5 [Z1 Y2]\n", "# title\r\n0.5 YZI // first\r\n\r\n-1 IIX\r\n0.25,III",
          "YZI 0.5\nIIX -1\nIII 0.25", "\"YZI\";0.5\n\"IIX\";-1\n\"III\";(0.25+0j)\n",
          "0.5 * YZI\n- 1.0 * IIX\n+ 0.25 * III",
          "SparsePauliOp(['YZI', 'IIX', 'III'],\n      coeffs=[ 0.5 +0.j, -1.  +0.j,  2.5e-01-1.e-17j])",
          "[('YZI', (0.5+0j)), ('IIX', np.complex128(-1+0j)), ('III', 0.25)]",
          R"([["YZI", 0.5], ["IIX", -1], ["III", 0.25]])"}) {
        INFO(text);
        CHECK(matrix_of(PauliSum::parse(text), 3) == expected);
    }
    CHECK(PauliSum::parse("Z0 -1").terms().size() == 2);
    const Scratch scratch;
    CHECK(PauliSum::load(scratch.write("h.txt", std::string("\xff\xfeZ\0007\0", 6))).terms().at(0).qubits ==
          std::vector{7});
}

TEST_CASE("a faulty Pauli sum is refused at its place") {
    CHECK_REFUSED(PauliSum::parse(" # nothing"), InputError, "no term");
    CHECK_REFUSED(PauliSum::parse("Z0\n+ X1 Y1"), InputError, ":2:3: error: qubit 1 appears twice");
    CHECK_REFUSED(PauliSum::parse("ZZ + X"), InputError, "have 2");
    CHECK_REFUSED(PauliSum::parse("ZZ0"), InputError, "either dense");
    CHECK_REFUSED(PauliSum::parse("Z0 X"), InputError, "either dense");
    CHECK_REFUSED(PauliSum::parse("Z0 +"), InputError, "expected a Pauli term");
    CHECK_REFUSED(PauliSum::parse("0.5*zz"), InputError, "capital");
    CHECK_REFUSED(PauliSum::parse("Z0 0.5 Z1"), InputError, "expected +");
    CHECK_REFUSED(PauliSum::parse("0,5 Z0"), InputError, "decimal point");
    CHECK_REFUSED(PauliSum::parse("(1+0.5j) [X0]"), InputError, "must be real");
    CHECK_REFUSED(PauliSum::parse("1e999 Z0"), InputError, "out of range");
    CHECK_REFUSED(PauliSum::parse("Z99999999999"), InputError, "number of a qubit");
    CHECK_REFUSED(PauliSum::parse("ZZ").require_width(3), InputError, "2 letters");
}

TEST_CASE("a faulty noise file is refused, with the rule and the key") {
    const auto refused = [](const std::string& json, const char* words) {
        CHECK_REFUSED(NoiseModel::parse(json), InputError, words);
    };
    refused("{\"version\": 1,\n \"channels\": [}", ":2:15: error: this is not JSON");
    refused(R"({"version": 2})", "version must be 1");
    refused(R"({"version": 1, "chanels": []})", "did you mean 'channels'");
    refused(R"({"version": 1, "channels": [], "channels": []})", "appears twice");
    refused(R"({"version": 1, "readout": [{"p1_given_0": 0.1}]})", "readout[0], the key 'p0_given_1' is missing");
    refused(noise_with(R"("type": "depolarising", "p": 0.1)"), "did you mean 'depolarizing'");
    refused(noise_with(R"("type": "depolarizing", "p": 0.1, "gamma": 0)"), "unknown key 'gamma'");
    refused(noise_with(R"("type": "depolarizing", "p": "0.1")"), "p must be a number");
    refused(noise_with(R"("type": "depolarizing", "p": 1.5)"), "channels[0], p must be between 0 and 1");
    refused(noise_with(R"("type": "depolarizing", "p": 0.1, "qubits": [0.5])"), "qubits must be");
    refused(noise_with(R"("type": "pauli", "probabilities": {"X": 0.6, "Z": 0.6})"), "add up to 1.2");
    refused(noise_with(R"("type": "pauli", "probabilities": {"X": 0.1, "ZZ": 0.1})"), "one length");
    refused(noise_with(R"("type": "thermal_relaxation", "t1": 1, "t2": 2.5, "time": 1)"), "t2 can be at most");
    refused(noise_with(R"("type": "kraus", "operators": [[[[1, 0], [0, 0]], [[0, 0], [0.5, 0]]]])"), "trace");
    refused(noise_with(R"("type": "kraus", "operators": [[[1, 0], [0, 1]]])"), "rows of [re, im]");
    refused(std::string(100'000, '['), "nested");
}

TEST_CASE("a sweep reads the same however it was saved") {
    const std::vector<Bindings> expected = {{{"a", 0.5}, {"b", -1}}, {{"a", 2}, {"b", 0.125}}};
    for (const std::string text :
         {"a,b\n0.5,-1\n2,0.125\n", "b, a\r\n-1, .5\r\n\r\n1.25E-01, +2\r\n,\r\n", "sep=;\na;b\n0,5;-1\n2;0,125",
          "My angles,\n\n\"a\",\"b\"\n\"0,5\",\"-1\"\n\"2\",\"0,125\"\n", "a\tb\t\r0.5\t-1\t\r2\t0.125\t\r",
          ",a,b\n0,0.5,-1\n1,2,0.125\n", "# a b\n5.0e-01 -1.0e+00\n2.0e+00  1.25e-01\n"}) {
        INFO(text);
        CHECK(sweep(text) == expected);
    }
    CHECK(sweep("a\n0,5\n") == std::vector<Bindings>{{{"a", 0.5}}});
}

TEST_CASE("a faulty or ambiguous sweep is refused at its place") {
    CHECK_REFUSED(sweep("1,2\n3,4"), InputError, "expected a header");
    CHECK_REFUSED(sweep("a,b\n"), InputError, "rows of numbers");
    CHECK_REFUSED(sweep("a,a\n1,2"), InputError, "'a' twice");
    CHECK_REFUSED(sweep("a,b\n1,2\n3"), InputError, "s.csv:3:2: error: expected a number for 'b'");
    CHECK_REFUSED(sweep("a,b\n1,2\n#N/A,2"), InputError, "s.csv:3:1: error: expected a number");
    CHECK_REFUSED(sweep("a,b\n1,nan"), InputError, "expected a number");
    CHECK_REFUSED(sweep("a,b\nx,2\n3,4"), InputError, "s.csv:2:1: error: expected a number for 'a'");
    CHECK_REFUSED(sweep("a,b\n0,5,1,5"), InputError, "no name");
    CHECK_REFUSED(sweep("a;b\n1,234;2"), InputError, "thousands");
    CHECK_REFUSED(sweep("a;b\n1,5;2.5"), InputError, "thousands");
}

TEST_CASE("damaged text is read or refused, and nothing else") {
    const auto damage = [](const std::string& whole, const auto& read) {
        std::mt19937 random(1);
        int refused = 0;
        for (int round = 0; round < 1000; ++round) {
            std::string text = whole;
            text.replace(random() % text.size(), random() % 3, whole.substr(random() % whole.size(), random() % 4));
            try {
                (void)read(text);
            } catch (const InputError&) {
                ++refused;
            }
        }
        CHECK(refused > 100);
    };
    damage("(0.5+0j) [X0 Y1] +\n-2*ZZ # c", [](const std::string& text) { return PauliSum::parse(text); });
    damage(noise_with(R"("qubits": [0], "type": "kraus", "operators": [[[[1, 0], [0, 0]], [[0, 0], [0, 1]]]])"),
           NoiseModel::parse);
    damage("t\n\"a\";b\n0,5;1\n2;3\n", sweep);
}

} // namespace
} // namespace kronket::test
