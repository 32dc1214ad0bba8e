// What OpenQASM programs mean.
#include "tests/circuits/support.hpp"
#include "tests/support/scratch.hpp"

#include <fmt/format.h>

#include <numbers>
#include <sstream>

namespace kronket::test {
namespace {

using std::numbers::pi;

TEST_CASE("version 2 computes parameters with real numbers") {
    const std::map<std::string, double> values = {{"7e-1 + .5 - 2. + 9.e-1", 0.1},
                                                  {"3-1-0.5", 1.5},
                                                  {"6/4/3", 0.5},
                                                  {"-0.8^2", -0.64},
                                                  {"2^-1", 0.5},
                                                  {"2^3^0", 2},
                                                  {"pi/2^3", pi / 8},
                                                  {"π/3", pi / 3},
                                                  {"ln(exp(2))", 2},
                                                  {"sqrt(4)*cos(0)", 2}};
    for (const auto& [text, value] : values) {
        INFO(text);
        CHECK(same(matrix_of(qasm2(fmt::format("qreg q[1]; rx({}) q[0];", text))), gates::rx(value)));
    }
}

TEST_CASE("definitions bind by position, and win over built-in gates") {
    check_same(qasm2("gate inner(z,a) m,n { ry(2*z) m; crz(1-a) m,n; } gate outer(a,z) n,m { inner(a+z,a) m,n; }"
                     "gate swap a,b { cx a,b; barrier a,b; } gate nothing() a { } "
                     "qreg q[2]; outer(0.3,0.5) q[0],q[1]; swap q[1],q[0]; nothing q;"),
               Circuit(2).ry(1.6, 1).crz(0.7, 1, 0).cx(1, 0));
}

TEST_CASE("version 2 broadcasts, compares whole registers, and frees version 3's keywords") {
    CHECK(same(outcomes(qasm2("qreg input[1]; qreg for[2]; creg m[1]; creg output[2]; h input; measure input -> m;"
                              "if (m == 1) x for; measure for -> output;")),
               {{"00 0", .5}, {"11 1", .5}}));
    const auto wide =
        outcomes(qasm2("qreg q[2]; creg w[90]; creg o[1]; x q[0]; measure q[0] -> w[89];"
                       "if (w == 618970019642690137449562112) x q[1]; if (w == 0) x q[1]; measure q[1] -> o[0];"));
    CHECK(wide.begin()->first.starts_with("1 10"));
}

TEST_CASE("dialects are read by default, and refused in strict mode") {
    const std::map<std::string, Circuit> programs = {
        {"qreg q[1]; rx(1/2) q[0];", Circuit(1).rx(0.5, 0)},
        {"qubit q; rx(2**-1) q;", Circuit(1).rx(0.5, 0)},
        {"OPENQASM 2.0; qreg q[1]; h q;", Circuit(1).h(0)},
        {"OPENQASM 2.0; include \"qelib1.inc\"; qreg q[2]; RY(1) q[0]; CNOT q[0],q[1];", Circuit(2).ry(1, 0).cx(0, 1)},
        {"OPENQASM 2.0; qreg q[1]; U(π,0,0) q;", Circuit(1).ry(pi, 0)},
        {"OPENQASM 2.0; opaque delay(t) a; qreg q[1]; delay(9) q;", Circuit(1)},
        {"OPENQASM 2.0; include \"hqslib1.inc\"; qreg q[2]; U1q(1,pi/2) q[0]; ZZ q[0],q[1];",
         Circuit(2).ry(1, 0).rzz(pi / 2, 0, 1)},
        {"OPENQASM 3; qubit[2] q; v q[0]; for int i in [0:1] { i q[i]; } zz(1) q[0], q[1];",
         Circuit(2).sx(0).rzz(1, 0, 1)}};
    for (const auto& [text, expected] : programs) {
        INFO(text);
        check_same(qasm::parse(text), expected);
        CHECK_THROWS_AS((void)qasm::parse(text, {.strict = true}), InputError);
    }
    CHECK(same(outcomes(qasm2("qreg q[1]; creg a[2]; creg b[3]; a = 3; b = a + 6; a[0] = a[1] ^ b[0];"
                              "if (b[0] != 0) x q; measure q[0] -> b[2];")),
               {{"101 10", 1}}));
    check_same(qasm2("gate sx a { x a; } qreg q[2]; sx q[0]; rzz(1) q[0],q[1];", {.strict = true}),
               Circuit(2).x(0).rzz(1, 0, 1));
}

TEST_CASE("text is read however it was saved") {
    for (const std::string text : {"\xef\xbb\xbfqreg q[1];\r\nx q[0];\r\n", "// 60\xb0 \"{\rqreg q[1];\rx q[0]; //",
                                   "qreg q [ 1 ]\n;/* x q; */\tx\u00a0q[0];"}) {
        std::istringstream stream(text);
        CHECK(same(matrix_of(qasm::read(stream)), gates::x()));
    }
    std::string wide = "\xff\xfe";
    for (const char letter : std::string("qubit q; x q;")) {
        wide += {letter, '\0'};
    }
    CHECK(same(matrix_of(qasm::parse(wide)), gates::x()));
}

TEST_CASE("an include is found beside the file that names it") {
    const Scratch scratch;
    std::filesystem::create_directory(scratch.path("mes portes"));
    scratch.write("mes portes/é.inc", "include \"inner.inc\"; gate outer a { inner a; }");
    scratch.write("mes portes/inner.inc", "gate inner a { h a; }");
    const auto path = scratch.write("main.qasm", "OPENQASM 2.0; include \"mes portes/é.inc\"; qreg q[1]; outer q;");
    CHECK(same(matrix_of(qasm::load(path)), gates::h()));
    CHECK_THROWS_WITH_AS((void)qasm::load(path, {.allow_includes = false}), doctest::Contains("turned off"),
                         InputError);
    CHECK(qasm2("qreg q[1];", {.allow_includes = false}).num_qubits() == 1);
}

TEST_CASE("modifiers reach into definitions") {
    const std::string mix =
        "qubit[3] q; gate mix(w) a, b { ry(w) a; gphase(w); for int k in [1:2] { crz(k * w) a, b; h b; }"
        "for int k in [1:0] { for int j in {1} { x a; } } } ";
    const Gate gate = gates::unitary(matrix_of(Circuit(2).ry(.6, 0).gphase(.6).crz(.6, 0, 1).h(1).crz(1.2, 0, 1).h(1)));
    const std::map<std::string, Gate> modified = {
        {"ctrl @ inv", gate.inverse().controlled()},
        {"negctrl @ pow(-3)", gate.power(-3).negatively_controlled()},
        {"pow(0) @ ctrl", gate.power(0).controlled()},
        {"inv @ ctrl @ pow(0.4)", gate.power(0.4).inverse().controlled()},
        {"pow(0.5) @ pow(4) @ ctrl(1)", gate.power(4).power(0.5).controlled()}};
    for (const auto& [text, expected] : modified) {
        INFO(text);
        check_same(qasm3(mix + text + " @ mix(0.6) q[1], q[2], q[0];"), Circuit(3).apply(expected, {1, 2, 0}));
    }
    check_same(qasm3("qubit q; gate root a { pow(0.5) @ z a; } inv @ root q;"), Circuit(1).sdg(0));
}

TEST_CASE("U, u2 and u3 have the specification's phase in version 3 only") {
    const Operator u = gates::u(0.3, 0.5, 0.9);
    CHECK(same(matrix_of(qasm2("qreg q[1]; U(0.3, 0.5, 0.9) q;")), u));
    CHECK(same(matrix_of(qasm3("qubit q; U(0.3, 0.5, 0.9) q;")), std::polar(1.0, 0.15) * u));
    CHECK(same(matrix_of(qasm3("qubit q; u3(0.3, 0.5, 0.9) q;")), std::polar(1.0, -0.7) * u));
}

TEST_CASE("slices hold both ends, and aliases follow them") {
    CHECK(same(outcomes(qasm3(R"(qubit[4] q; qubit[2] r; bit[6] c; let all = r ++ q[3:-1:0];
        x all[{0, -1}]; for int k in [1:1] { let pair = all[k:k + 1]; x pair[1]; }
        c[0:3] = measure q; c[4:] = measure r;)")),
               {{"011001", 1}}));
    CHECK(same(outcomes(qasm3("bit[2] a; bit b; let both = a ++ b; x $3; both[2] = measure $3; both[0:1] = \"10\";")),
               {{"1 10", 1}}));
    CHECK(qasm3("x $3; x $1;").num_qubits() == 4);
}

TEST_CASE("integers follow C, and wrap when they are stored") {
    check_claims(
        "int a = -7; int[4] s = 7; s += 1; uint[4] u = 13; u += 6; uint n = 0; uint[64] top = 0xffffffffffffffff;",
        {"a / 2 == -3",
         "a % 2 == -1",
         "s == -8",
         "u == 3",
         "n - 1 == -1",
         "-u == -3",
         "top > a",
         "a >> 1 == -4",
         "-2 ** 2 == -4",
         "2 ** (a + 6) == 0.5",
         "1 + 2 * 3 << 1 == 14",
         "int(-3.9) == -3",
         "0b1_1 + 0o10 == 11",
         "u in {1, 3}",
         "s[3] && !s[0]",
         "int[4](\"1110\") == -2",
         "mod(a, 4) == -3",
         "true + true == 2",
         "top * top == 1",
         "2 ** (70 + n) > 1e21"});
}

TEST_CASE("bits shift, rotate and combine at any width") {
    check_claims("bit[4] b = \"1001\"; bit[70] w; w[69] = 1; w[1] = 1; uint[8] u; u[4:7] = b;",
                 {"b << 1 == \"0010\"", "rotl(b, 1) == 3", "rotr(b, -1) == 3", "~(b & 1) == 14", "(b ^ 0xff) == 0xf6",
                  "popcount(w) == 2", "rotl(w, 1) == 5", "w >> 68 == 2", "w == 0x200000000000000002", "w > b",
                  "u == 0x90", "b[3:-1:1] == \"001\"", "bool(w[69:69])"});
}

TEST_CASE("angles are fixed-point turns") {
    check_claims("angle[4] a = 7 * pi / 8; angle[4] b = 5 * pi / 4; angle plain = -pi / 2; uint[4] two = 2;",
                 {"a + b == pi / 8", "a - b == 13 * pi / 8", "a / two == 3 * pi / 8", "two * b == pi / 2", "b / a == 1",
                  "-a == 9 * pi / 8", "bit[4](a << 1) == \"1110\"", "angle[2](b) == pi", "angle[3](a) == pi",
                  "angle[3](0.7) == pi / 4", "float(plain) == 3 * pi / 2", "a < b", "b < tau", "sin(plain) == -1"});
}

TEST_CASE("floats, complex numbers and durations") {
    check_claims("float[32] f = 0.1; complex[float[64]] z = 1 + 2im; duration d = 2us; stretch g; delay[g + d / 2] q;",
                 {"f != 0.1", "f == float[32](0.1)", "z * z == -3 + 4 im", "real(z / z) == 1",
                  "imag(sqrt(-(z - z + 4))) == 2", "d / 500ns > 3.99", "4dt / 2dt == 2", "d > 1 us",
                  "floor(2.7) + ceiling(0.2) == 3", "log(euler) == 1", "pow(f, 0) == 1"});
}

TEST_CASE("arrays are indexed, sliced, joined and passed by reference") {
    check_claims(R"(array[int[8], 2, 3] m = {{1, 2, 3}, {4, 5, 6}}; array[int[8], 5] joined = m[1] ++ m[0:1, 0];
        def total(readonly array[int[8], #dim = 1] a) -> int {
            int sum; for int k in [0:sizeof(a) - 1] { sum += a[k]; } return sum;
        }
        def clear(mutable array[int[8], 2] a) { const uint last = sizeof(a) - 1; a[0] = 0; a[last][6] = 1; }
        clear(m[0, 1:2]); m[1, 0:1] = m[1, 1:2];)",
                 {"m[-1, -1] == 6", "m[0][2] == 67", "total(joined) == 20", "total(m[1]) == 17", "sizeof(m, 1) == 3"});
}

TEST_CASE("loops, switches and scopes") {
    check_claims(R"(int sum; for int k in [5:-2:0] { sum += k; k = 0; } for int k in [1:0] sum = 99;
        int n; while (true) { n += 1; if (n == 2) continue; if (n > 3) break; sum += 100; }
        float f; for float x in {1, 0.5} f += x; int ones; for bit b in "1101" ones += b;
        int cases; for int k in [0:3] {
            switch (k) { case 0, 2 { cases += 1; } case 1 { continue; } default { break; } } cases += 10;
        }
        { bit[2] local = "01"; int sum = local; ones += sum; } box[10ns] { let other = n; other += 1; })",
                 {"sum == 209", "f == 1.5", "ones == 4", "cases == 22", "n == 5"});
    CHECK(same(outcomes(qasm3("qubit q; bit c; def stop() { end; } x q; c = measure q; stop(); c = 0;")), {{"1", 1}}));
}

TEST_CASE("subroutines recurse, and are skipped by && and ||") {
    check_claims(R"(def fib(int n) -> int { if (n < 2) { return n; } return fib(n - 1) + fib(n - 2); }
        def first(int n) -> int { for int k in [1:9] { if (k * k > n) { return k; } } return 0; }
        def flip(qubit a) -> bit { x a; return measure a; }
        int turns; while (flip(q)) { turns += 1; } bool skipped = turns == 1 || flip(q); skipped = !skipped && flip(q);
        int total; for int k in [1:2] { total += first(10 * k); } bool last = measure q;)",
                 {"fib(10) == 55", "turns == 1", "!last", "total == 9", "turns == 1 && flip(q)"});
}

TEST_CASE("outcomes steer loops, indices and angles") {
    CHECK(same(
        outcomes(qasm3(
            R"(qubit[2] q; qubit[4] r; bit[4] c; h q; uint[2] k = measure q; rx(pi * (k > 0)) r[k]; c = measure r;)")),
        {{"0000", .25}, {"0010", .25}, {"0100", .25}, {"1000", .25}}));
    CHECK(same(outcomes(qasm3("qubit q; bit c; bit[2] n; while (!c && n < 2) { h q; c = measure q; n += 1; }")),
               {{"01 1", .5}, {"10 1", .25}, {"10 0", .25}}));
}

TEST_CASE("inputs of every type are bound without parsing again") {
    const Circuit circuit = qasm3("input int n; input bool flip; input float[64] w; output bit[3] c; qubit[3] q;"
                                  "x q[n]; if (flip) { rx(w) q[0]; } c = measure q;");
    CHECK(same(outcomes(circuit, {{"n", 2}, {"flip", 1}, {"w", pi}}), {{"101", 1}}));
    CHECK(same(outcomes(circuit.bind({{"n", 1}, {"flip", 0}}), {{"w", pi}}), {{"010", 1}}));
    CHECK_THROWS_WITH_AS((void)circuit.bind({{"n", 0.5}}), doctest::Contains("cannot be 0.5"), InputError);
    const Circuit array = qasm3("input array[float[64], 2] w; qubit q; for float x in w { rx(x) q; }");
    CHECK(same(matrix_of(array, {{"w[0]", 0.1}, {"w[1]", 0.2}}), gates::rx(0.3)));
}

TEST_CASE("the text calls the gates of its options as its own") {
    const Gate mix = gates::unitary(dot(gates::cx(), kron(gates::t(), gates::h())));
    const qasm::Options options{.gates = {{"mix", mix}, {"h", gates::rx(0.3).controlled()}}};
    const Circuit circuit = qasm3("qubit[3] q; inv @ ctrl @ mix q[1], q[2], q[0]; h q[0], q[1];", options);
    const Circuit expected = Circuit(3).apply(mix.inverse().controlled(), {1, 2, 0}).crx(0.3, 0, 1);
    CHECK(same(matrix_of(circuit), matrix_of(expected)));
    CHECK(same(matrix_of(qasm::parse(qasm::dump(circuit))), matrix_of(expected)));
    CHECK_THROWS_WITH_AS((void)qasm3("gate mix a {}", options), doctest::Contains("already defined"), InputError);
    CHECK_THROWS_WITH_AS((void)qasm3("", {.gates = {{"turn", gates::rx(Parameter("t"))}}}),
                         doctest::Contains("no symbolic parameter"), InputError);
}

TEST_CASE("timing, and the pragmas and annotations of other tools, change nothing") {
    const Circuit circuit = qasm3("#pragma anything 'at all\npragma x q;\nqubit q;\n@note x q; \"\nh q;\n"
                                  "delay[durationof({x q;}) + 3dt] q; delay[1ms]; barrier; nop q; ctrl@gphase(0) q;");
    CHECK(same(matrix_of(circuit), gates::h()));
    CHECK(circuit.warnings().empty());
}

TEST_CASE("a comparison that is never true gets a warning") {
    const Circuit circuit = qasm3("qubit q; bit[2] c;\nif (int[2](c) == 2) x q;");
    REQUIRE(circuit.warnings().size() == 1);
    CHECK(circuit.warnings()[0].starts_with("<input>:4:15: this is never true"));
}

} // namespace
} // namespace kronket::test
