// The builder's conditions, loops and variables. outcomes() also holds each circuit to its own OpenQASM.
#include "tests/circuits/support.hpp"

namespace kronket::test {
namespace {

using doctest::Contains;

/// Whether `claim` holds of the bits 0 to 2, once they have been measured as 6.
bool holds_of_six(const Classical& claim) {
    Circuit circuit(4, 4);
    circuit.x({1, 2}).measure({0, 1, 2}, {0, 1, 2});
    circuit.when(claim, [](Circuit& then) { then.x(3); }).measure(3, 3);
    return outcomes(circuit).contains("1110");
}

TEST_CASE("conditions compute with measured bits") {
    const Classical n = Classical::bits({0, 1, 2});
    const Classical low = Classical::bit(0);
    for (const Classical& claim : {n == 6,
                                   n != 5,
                                   n > 5,
                                   n >= 6U,
                                   n < 6.5,
                                   n <= 6,
                                   n + 3 == 9,
                                   1 - n == -5,
                                   n * n == 36,
                                   n / 4 == 1,
                                   n % 4 == 2,
                                   n.as_real() / 4 == 1.5,
                                   (n & 3) == 2,
                                   (n | 1) == 7,
                                   (n ^ 5) == 3,
                                   (n >> 1) == 3,
                                   (low + 1) << 3 == 8,
                                   ~n == 1,
                                   ~n.as_uint(4) == 9,
                                   ~low,
                                   !low,
                                   n[1] && n[2],
                                   low || n[low + 1],
                                   (n + 3).as_uint(3) == 1,
                                   n.is_in({1, 6}),
                                   Classical::bits({2, 1, 0}) == 3,
                                   n.as_bool(),
                                   Classical::from_digits("1" + std::string(80, '0')) > n}) {
        INFO(claim);
        CHECK(holds_of_six(claim));
        CHECK(!holds_of_six(!claim));
    }
    CHECK(!holds_of_six(n.is_in({})));
}

template <typename Value>
constexpr bool is_condition = requires(Circuit circuit, Value value, Circuit::Body body) {
    circuit.when(value, body);
} || requires(Circuit circuit, Value value, Circuit::Body body) { circuit.repeat_while(value, body); };

// As `c[0]` and `c[0] == 1` are, which speak of a bit's index and not of its value.
static_assert(is_condition<Classical> && !is_condition<int> && !is_condition<bool>);

TEST_CASE("a loop repeats until its outcome comes, or until it is left") {
    Circuit circuit(1, 1);
    const Register tries = circuit.add_bits("tries", 2);
    const Classical count = circuit.add_variable("count", 0);
    circuit.repeat_while(!Classical::bit(0), [&](Circuit& turn) {
        turn.h(0).measure(0, 0).assign(count, count + 1);
        turn.when(count == 3, [](Circuit& then) { then.break_loop(); });
    });
    circuit.assign(Classical::bits(tries), count);
    CHECK(same(outcomes(circuit), {{"01 1", 0.5}, {"10 1", 0.25}, {"11 1", 0.125}, {"11 0", 0.125}}));
}

TEST_CASE("loops nest, and a jump belongs to the innermost") {
    Circuit circuit(1, 6);
    const Classical sum = Classical::bits({0, 1, 2, 3, 4, 5});
    circuit.measure(0, 0).repeat(3, [&](Circuit& outer) {
        outer.for_each({1, 2, 4, 8, 16}, [&](Circuit& inner, const Classical& value) {
            inner.when(value == 2, [](Circuit& then) { then.continue_loop(); });
            inner.when(value < 16, {}, [](Circuit& otherwise) { otherwise.break_loop(); });
            inner.assign(sum, sum + value);
        });
    });
    circuit.repeat(0, [&](Circuit& never) { never.assign(sum, 0); });
    circuit.for_each({}, [&](Circuit& never, const Classical&) { never.assign(sum, 0); });
    CHECK(same(outcomes(circuit), {{"100111", 1}}));
}

TEST_CASE("each appended copy has variables of its own") {
    Circuit part(1, 1);
    const Classical flags = part.add_variable("flags", Classical::from_digits("00"));
    part.measure(0, 0).assign(flags[1], ~Classical::bit(0));
    part.when(flags == 2, [](Circuit& then) { then.x(0); }).measure(0, 0);
    Circuit whole(2, 2);
    const Classical wanted = whole.add_variable("flags", true);
    whole.append(part).when(wanted, [&](Circuit& then) { then.append(part, {1}, {1}); });
    CHECK(same(outcomes(whole), {{"11", 1}}));
}

TEST_CASE("wrong classical statements are refused, and leave the circuit as it was") {
    Circuit circuit(1, 2);
    std::optional<Classical> local;
    circuit.when(Classical::bit(0), [&](Circuit& then) { local = then.add_variable("local", 1); });
    const Circuit before = circuit;
    CHECK_THROWS_WITH_AS(circuit.when(Classical::bit(2), {}), Contains("bit 2 is outside"), InputError);
    CHECK_THROWS_WITH_AS(circuit.when(local.value_or(0), {}), Contains("a body that has ended"), InputError);
    CHECK_THROWS_WITH_AS(circuit.assign(Circuit().add_variable("far", 1), 2), Contains("another circuit"), InputError);
    CHECK_THROWS_WITH_AS(circuit.assign(Classical::bit(0) + 1, 1), Contains("assigned to"), InputError);
    CHECK_THROWS_WITH_AS(circuit.assign(Classical::bit(0), 0.5), Contains("cannot convert"), InputError);
    CHECK_THROWS_WITH_AS(circuit.repeat(2, [&](Circuit&) { circuit.x(0); }), Contains("around it"), InputError);
    CHECK_THROWS_WITH_AS(circuit.repeat(2, [](Circuit& c) { c = Circuit(1, 2); }), Contains("replace"), InputError);
    CHECK_THROWS_AS(circuit.repeat(2, [](Circuit& c) { c.add_bits("more", 1); }), InputError);
    CHECK_THROWS_AS(circuit.repeat(-1, {}), InputError);
    CHECK(to_bytes(circuit) == to_bytes(before));
    CHECK_THROWS_WITH_AS(static_cast<void>(outcomes_of(circuit.break_loop())), Contains("outside any loop"),
                         InputError);
    CHECK_THROWS_AS(static_cast<void>(Classical(0.5) & 1), InputError);
    CHECK_THROWS_AS(static_cast<void>(Classical::bits({0, 0})), InputError);
    const auto deepen = [] {
        Classical deep = 0;
        for (int depth = 0; depth < 1000; ++depth) {
            deep = deep + 1;
        }
    };
    CHECK_THROWS_WITH_AS(deepen(), Contains("nesting"), ResourceError);
}

} // namespace
} // namespace kronket::test
