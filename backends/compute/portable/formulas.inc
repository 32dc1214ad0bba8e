// Every elementwise formula, in its operands a, b and c.

// A comparison with NaN is false, which lets a NaN in b through cap and floor; `a != a` lets one in a through.
#define KRONKET_FORMULAS(FORMULA)                                                                                      \
    FORMULA(identity, a)                                                                                               \
    FORMULA(cap, a < b || a != a ? a : b)                                                                              \
    FORMULA(floor, a > b || a != a ? a : b)                                                                            \
    FORMULA(add, a + b)                                                                                                \
    FORMULA(subtract, a - b)                                                                                           \
    FORMULA(multiply, a* b)                                                                                            \
    FORMULA(divide, a / b)                                                                                             \
    FORMULA(pow, pow(a, b))                                                                                            \
    FORMULA(square, a* a)                                                                                              \
    FORMULA(sqrt, sqrt(a))                                                                                             \
    FORMULA(rsqrt, 1 / sqrt(a))                                                                                        \
    FORMULA(exp, exp(a))                                                                                               \
    FORMULA(log, log(a))                                                                                               \
    FORMULA(invert, 1 / a)                                                                                             \
    FORMULA(abs, fabs(a))                                                                                              \
    FORMULA(accrue, a * (1 + b * c))                                                                                   \
    FORMULA(discount, a / (1 + b * c))                                                                                 \
    FORMULA(add_product, a + b * c)                                                                                    \
    FORMULA(add_quotient, a + b / c)                                                                                   \
    FORMULA(subtract_quotient, a - b / c)

#define KRONKET_FORMULA_NUMBER(name, expression) formula_##name,
enum { KRONKET_FORMULAS(KRONKET_FORMULA_NUMBER) };

#define KRONKET_FORMULA_CASE(name, expression)                                                                         \
    case formula_##name:                                                                                               \
        return expression;

KRONKET_GENERIC T evaluate(int formula, T a, T b, T c) {
    switch (formula) {
        KRONKET_FORMULAS(KRONKET_FORMULA_CASE)
    default:
        return NAN;
    }
}
