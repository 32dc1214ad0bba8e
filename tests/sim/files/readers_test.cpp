// The readers of Pauli sums, noise files and sweeps.
#include "tests/sim/support.hpp"

#include "sim/files/sweep_file.hpp"
#include "tests/support/scratch.hpp"

#include <kronket/numbers.hpp>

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
    const Scratch scratch;
    CHECK(PauliSum::load(scratch.write("h.txt", std::string("\xff\xfeZ\0007\0", 6))).terms().at(0).qubits ==
          std::vector{7});
    for (const char* text : {"Z0,1", "\"Z0\",1", "1,\"Z0\"", "Z0;1,0"}) {
        CHECK(PauliSum::parse(text) == PauliSum().add(1, "Z", {0}));
    }
}

TEST_CASE("tables, broken lines and what other tools print give the same Pauli sum") {
    const Operator expected = matrix_of(PauliSum().add(-0.5, "ZZ", {0, 1}).add(-0.25, "X", {0}), 2);
    for (const std::string text :
         {// Coefficients last.
          "ZZ -0.5+0j\nIX -0.25+0j\n", "ZZ -0.5\nIX -0.25", "Z0 Z1 \u22120.5\nX0 \u22120.25", "ZZ -0.5\nIX - 0.25",
          "ZZ\t-0.5 +0.j\r\nIX\t-0.25-0.j", "sep=,\nIsing model,\n,\npauli,coefficient\nZZ,-0.5,\n,,\nIX,-0.25,\n,,",
          "\"ZZ\",\"-0.5\"\n\"IX\",\"(-0.25+0j)\"", "ZZ: -0.5\nIX: -0.25", "{'ZZ': -0.5, 'IX': (-0.25+0j)}",
          // Decimal commas, and the spaces of a web page.
          "\uFEFF\tweight\tpauli\n1\t-0.5\tZZ\n2\t-0.25\tIX", "\tpauli weight\n\tZZ -0.5\n\tIX -0.25",
          "\tweight\tpauli\n\t-0.5 ZZ\n\t-0.25 IX", ",pauli,coefficient\n0,ZZ,-0.5\n1,IX,-0.25\n",
          "\"\";\"weight\";\"term\"\r\n\"1\";-0,5;\"ZZ\"\r\n\"2\";-0,25;\"IX\"",
          "pauli;coefficient\r\nZZ;-0,5\r\nIX; -0,250 \r\n", "-0,5\tZ0 Z1\n\u22122,5E-01\tX0",
          "ZZ,\"-0,5\"\nIX,\"-0,25\"", "-0.5\u00a0Z0\u2009Z1 -\u202f0.25 X0",
          // Coefficients first.
          "-0.5+0j ZZ\n-0.25+0j IX", "-0.5 +0.j ZZ\n-0.25-0.j*IX", "Weight;Term\n-0.5;ZZ;\n-0.25;IX;",
          "\"-0.5\",\"ZZ\"\n\"-0.25\",\"IX\"", "1e-13j YY\n-0.5 ZZ\n-0.25 IX",
          // Sums.
          "-0.5 *\n  Z0 @\n  Z1 -\n0.25 X0", "-0.5 Z0 \\\n Z1 - 0.25 X0", "-0.25 * (2 ZZ + IX)",
          "1 - 0.5 ZZ\n- 0.25 IX - 1", "-1 -0.5 ZZ +1 -0.25 IX",
          // OpenFermion, PennyLane and Cirq.
          "QubitOperator:\n(-0.5+0j) [Z0 Z1] +\n0j [] +\n0j [Y1] +\n-0.25 [X0]",
          "(\n    -0.5 * (Z(0) @ Z(1))\n  + -0.25 * X(0)\n  + 0.0 * I()\n)", "  (-0.5) [Z0 Z1]\n+ (-0.25) [X0]",
          "(-0.5 * Z(0)) @ Z(1) + (-0.25 * X(0)) + 0 * I([0, 1])", "-0.500*Z(q(0))*Z(q(1))-0.250*X(q(0))"}) {
        INFO(text);
        CHECK(matrix_of(PauliSum::parse(text), 2) == expected);
    }
    const auto reads_as = [](std::string_view text, const PauliSum& sum) {
        return matrix_of(PauliSum::parse(text), 2) == matrix_of(sum, 2);
    };
    for (const char* text : {"Z0 - 2", "Z0-2", "Z0\n- 2 I", "-2\n1 Z0"}) {
        CHECK_MESSAGE(reads_as(text, PauliSum().add(1, "Z", {0}).add(-2, "", {})), text);
    }
    for (const char* text : {"Z0,-2", "Z0\t-2", "Z0 (-2)", "Z0 -2+0j", "term value\nZ0 -2"}) {
        CHECK_MESSAGE(reads_as(text, PauliSum().add(-2, "Z", {0})), text);
    }
    CHECK(reads_as("Z0\nX1", PauliSum().add(1, "Z", {0}).add(1, "X", {1})));
}

TEST_CASE("Pauli text that could be read in two ways is refused") {
    const auto refused = [](std::initializer_list<std::string> texts, const char* words) {
        for (const auto& text : texts) {
            INFO(text);
            CHECK_REFUSED(PauliSum::parse(text), InputError, words);
        }
    };
    refused({"Z0 -1", "ZZ +0.5\n", "ZZ \u22120.5"}, "'-0.5 ZZ' or as in 'ZZ - 0.5'");
    refused({"ZZ -0.5\nXX", "XX\nZZ -0.5", "ZZ -0.5\n-0.25 XX", "ZZ -0.5\nXX -0.25 YY", "ZZ -0.5\n1.5"},
            "as another line has");
    refused({"ZZ - 0.5\nXX - 0.25", "ZZ-0.5\nXX+0.25", "ZZ -0.5 -0.0\nXX -0.25 +0.0", "0 -0.5 ZZ\n1 -0.25 XX",
             "-0.5 -0.0 ZZ\n-0.25 -0.0 XX"},
            "a table or a sum");
    refused({"0.5\nZZ", "ZZ\n0.5", "ZZ\n-0.5\nXX\n-0.25", "0.5 X0 X1\nY2 Y3", "Z0 + 0.5\nZ1"},
            "the rest of the one above");
    refused({"ZZ,(0.5)\nXX,1", "(0.5);ZZ"}, "could mean a minus");
    refused({"XX # first\nterm,value\nZZ,1"}, "as another line has");
    refused({"0.5 + 0j ZZ"}, "in parentheses");
    refused({"ZZ -0.5+1j\nXX -0.25+0j", "0.5+1j ZZ", "Z0 + 2j"}, "must be real");
    refused(
        {"0,-0.5,ZZ", "0.5,\n0.25,XX", "zz\n0.5 XX", "Sz Sz\n0.5 XX", "weight ZZ\n0.5 XX", "coefficient\n0.5\n0.25"},
        "expected a Pauli term");
    refused({",pauli,coefficient\n0,ZZ,\n1,XX,", ",weight,pauli\n0,,ZZ", "\tweight\tpauli\n2\tZZ\t\n3\tXX\t",
             ",weight,pauli\n2,ZZ # a, b", "\tweight\tpauli\n1.0\t-2\tXX"},
            "first column has no name");
    refused({"weight\tpauli\n1\t-0.5\tZZ", "  coefficient pauli\n1 -0.5 ZZ"}, "each row is one term");
    refused({"Z1.5"}, "number of a qubit");
    refused({"Z0)", "[('ZZ', 1)] + XX"}, "expected the end");
    refused({std::string(100'000, '(')}, "nested");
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
    CHECK_REFUSED(PauliSum::parse("ZZ,0.5,checked"), InputError, "two columns");
    CHECK_REFUSED(PauliSum::parse("0,5 Z0"), InputError, "decimal point");
    CHECK_REFUSED(PauliSum::parse("ZZ,1\nXX,n/a"), InputError, ":2:4: error: expected one number");
    CHECK_REFUSED(PauliSum::parse("ZZ;1,234\nXX;2"), InputError, ":1:4: error: this comma could");
    CHECK_REFUSED(PauliSum::parse("ZZ;1.234\nXX;0,5"), InputError, ":2:4: error: this comma could");
    CHECK_REFUSED(PauliSum::parse("ZZ\u00a0-0.5"), InputError, "or a sum with a constant");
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
    CHECK_REFUSED(sweep("a,b\n1,2\n3"), InputError, "s.csv:3:2: error: for 'b', expected a number");
    CHECK_REFUSED(sweep("a,b\n1,2\n#N/A,2"), InputError, "s.csv:3:1: error: for 'a', expected");
    CHECK_REFUSED(sweep("a,b\n1,nan"), InputError, "expected a number");
    CHECK_REFUSED(sweep("a,b\nx,2\n3,4"), InputError, "s.csv:2:1: error: for 'a', expected a number");
    CHECK_REFUSED(sweep("a,b\n0,5,1,5"), InputError, "no name");
    CHECK_REFUSED(sweep("a;b\n1,234;2"), InputError, "thousands");
    CHECK_REFUSED(sweep("a;b\n1.234,5;2"), InputError, "not '1.234,5'");
    CHECK_REFUSED(sweep("a\nabout 0.5\n2"), InputError, "s.csv:2:1: error: expected a header");
    CHECK_REFUSED(sweep("a;b\n1,5;2.5"), InputError, "thousands");
}

TEST_CASE("a sweep drops no row, but ends before any empty ones") {
    for (const char* text : {"a,b\n1,2\n,\n3,4", "a;b\r\n1;2\r\n\"\";\"\"\r\n3;4", "a\tb\n1\t2\n\t\n3\t4", "a\n1\n\n3",
                             "a\r\n1\r\n\r\n3", "a\r1\r\r3", "a\n1\n\"\"\n3", "title\na,b\n,\n3,4", "title\na\n\n3"}) {
        INFO(text);
        CHECK_REFUSED(sweep(text), InputError, "s.csv:3:1: error: this row is empty");
    }
    for (const char* text : {"a\n1\n3\n\n\n", "\n\na\r\r\n1\r\r\n3\r\r\n", "a\n1\n3\n\"\"\n", "a,\n1,\n3,\n,\n,\n",
                             "a\n1\n# note\n3\n\n# end\n", "# seed, 7\na\n1\n3\n"}) {
        INFO(text);
        CHECK(sweep(text) == std::vector<Bindings>{{{"a", 1}}, {{"a", 3}}});
    }
}

TEST_CASE("a sweep's cell reads as a parameter does") {
    const std::map<std::string, double> values = {{"true", 1},
                                                  {"TRUE", 1},
                                                  {"False", 0},
                                                  {"+2", 2},
                                                  {"\u22122", -2},
                                                  {"1e20", 1e20},
                                                  {"9007199254740991", 0x1p53 - 1}};
    for (const auto& [text, value] : values) {
        CHECK(parse_parameter(text) == value);
        CHECK(sweep("a\n" + text) == std::vector<Bindings>{{{"a", value}}});
    }
    for (const std::string text : {"9007199254740993", "-9007199254740993", "9007199254740993.0"}) {
        CHECK_REFUSED(parse_parameter(text), InputError, "rounded");
        CHECK_REFUSED(sweep("a\n" + text + "\n1"), InputError, "rounded");
    }
    for (const std::string text : {"+-1", "-+1", "--1", "++1", "+\u22121", "1e999", "inf", "0x10", "1_000", "-true"}) {
        INFO(text);
        CHECK_REFUSED(parse_parameter(text), InputError, "expected a number");
        CHECK_REFUSED(sweep("a\n1\n" + text), InputError, ":3:1: error: for 'a', expected a number");
    }
    CHECK_REFUSED(sweep("a\n+-1\n2"), InputError, ":2:1: error: for 'a', expected a number");
}

TEST_CASE("an index is in decimal or in bits, and never in doubt") {
    CHECK(BasisIndex::parse("0") == 0);
    CHECK(BasisIndex::parse("11") == 11);
    CHECK(BasisIndex::parse("0b0011") == 3);
    CHECK(BasisIndex::parse("0b000") == 0);
    CHECK(BasisIndex::parse("0b1" + std::string(63, '0') + "1").to_string() == "18446744073709551617");
    CHECK_REFUSED(BasisIndex::parse("0011"), InputError, "write 11 for the decimal number, or 0b0011 for the bits");
    CHECK_REFUSED(BasisIndex::parse("00"), InputError, "write 0 for");
    CHECK_REFUSED(BasisIndex::parse("03"), InputError, "write 3 for");
    for (const char* text : {"", "0b", "0b12", "0x3", "-1", "1.0"}) {
        CHECK_REFUSED(BasisIndex::parse(text), InputError, "is not the index");
    }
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
