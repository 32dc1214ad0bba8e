// Simulator.evaluate: tables as NumPy's arrays, which are not copied on the way in or out.
#include "python/bindings/interruption.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace kronket::python {
namespace {

using Table = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

/// An instance of the package's own class.
class PythonEvaluation : public nb::object {
    NB_OBJECT_DEFAULT(PythonEvaluation, object, "kronket._evaluation.Evaluation", is_anything)
};

/// @throws InputError unless it is a real matrix with a column for each of `columns` things.
Table to_table(const ArrayLike& array, std::string_view name, std::size_t columns, std::string_view thing) {
    const nb::object converted = nb::module_::import_("kronket._real").attr("real_numbers")(array, name);
    auto table = nb::cast<Table>(converted);
    if (table.ndim() != 2 || table.shape(1) != columns) {
        throw InputError(
            fmt::format("{} must have the shape (rows, {}), with a column for each {}, but the shape is {}", name,
                        columns, thing, nb::repr(converted.attr("shape")).c_str()));
    }
    return table;
}

template <typename Number>
nb::object to_array(std::vector<Number> numbers, const std::vector<std::size_t>& shape) {
    auto holder = std::make_unique<std::vector<Number>>(std::move(numbers));
    holder->reserve(1); // An array needs an address even if it is empty.
    Number* const data = holder->data();
    return nb::cast(nb::ndarray<nb::numpy, Number>(data, shape.size(), shape.data(), to_owner(holder)));
}

PythonEvaluation evaluate_table(const Simulator& simulator, const Circuit& circuit, const ArrayLike& values,
                                const Observables& observables, bool gradient, const std::optional<ArrayLike>& weights,
                                bool probabilities, bool states, const PythonProgress& progress) {
    const std::vector<PauliSum> sums = to_pauli_sums(observables);
    const std::size_t columns = circuit.parameters().size();
    const Table table = to_table(values, "values", columns, "of the circuit's parameters");
    const Table factors = weights ? to_table(*weights, "weights", sums.size(), "observable") : Table();
    const std::size_t rows = table.shape(0);
    if (weights && factors.shape(0) != rows) {
        throw InputError(
            fmt::format("weights must have as many rows as values, {}, but they have {}", rows, factors.shape(0)));
    }
    Evaluation found =
        interruptibly(EvaluateOptions{gradient, {factors.data(), factors.size()}, probabilities, states, rows},
                      progress, [&, circuit](const EvaluateOptions& options) {
                          return simulator.evaluate(circuit, {table.data(), table.size()}, sums, options);
                      });

    const std::size_t amplitudes =
        (probabilities || states) && circuit.num_qubits() < 60 ? std::size_t{1} << circuit.num_qubits() : 0;
    const auto by_parameter = weights ? std::vector{rows, columns} : std::vector{rows, sums.size(), columns};
    const nb::object made =
        nb::module_::import_("kronket._evaluation")
            .attr("Evaluation")(to_array(std::move(found.expectations), {rows, sums.size()}),
                                gradient ? to_array(std::move(found.gradients), by_parameter) : nb::none(),
                                probabilities ? to_array(std::move(found.probabilities), {rows, amplitudes})
                                              : nb::none(),
                                states ? to_array(std::move(found.states), {rows, amplitudes}) : nb::none(),
                                to_string(found.device.backend), found.device.name);
    return nb::borrow<PythonEvaluation>(made);
}

} // namespace

void bind_evaluation(nb::class_<Simulator>& simulator) {
    simulator.def("evaluate", evaluate_table, "circuit"_a, "values"_a, "observables"_a = nb::tuple(), nb::kw_only(),
                  "gradient"_a = false, "weights"_a = nb::none(), "probabilities"_a = false, "states"_a = false,
                  "progress"_a = nb::none(),
                  "Runs the circuit for each row of `values`, which has a column for each of its parameters.");
}

} // namespace kronket::python
