// Composes a circuit's operator layer by layer, from Kronecker and matrix products.
#include <kronket/circuit.hpp>

#include "circuits/execution/execution.hpp"
#include "gates/form.hpp"

#include <kronket/device_operator.hpp>
#include <kronket/error.hpp>

#include <algorithm>
#include <iterator>

namespace kronket {
namespace {

struct PlacedGate {
    Operator matrix;
    std::vector<int> qubits;
};

PlacedGate place(const Action& action) {
    std::vector<int> qubits = action.targets;
    std::ranges::transform(action.controls, std::back_inserter(qubits), &Action::Control::qubit);
    return {gates::to_operator(action, qubits), qubits};
}

/// Gates on distinct qubits, as their Kronecker product.
class Layer {
public:
    Layer(const compute::Device& device, Precision precision) : product_(Operator(), device, precision) {}

    [[nodiscard]] bool takes(const PlacedGate& gate) const {
        return std::ranges::find_first_of(qubits_, gate.qubits) == qubits_.end();
    }

    void add(const PlacedGate& gate) {
        const DeviceOperator matrix(gate.matrix, product_.device(), product_.precision());
        product_ = matrix.num_qubits() == 1 ? kron_2x2(product_, matrix) : kron(product_, matrix);
        qubits_.insert(qubits_.begin(), gate.qubits.begin(), gate.qubits.end());
    }

    [[nodiscard]] DeviceOperator after(const DeviceOperator& earlier) const {
        return dot(product_.embedded(qubits_, earlier.num_qubits()), earlier);
    }

private:
    DeviceOperator product_;
    std::vector<int> qubits_;
};

} // namespace

DeviceOperator Circuit::to_operator(const compute::Device& device, Precision precision,
                                    const Bindings& bindings) const {
    circuits::Execution execution(*this, {.bindings = bindings});
    DeviceOperator result = DeviceOperator::identity(num_qubits(), device, precision);
    Layer layer(device, precision);
    for (auto step = execution.next(); step != circuits::Step::end; step = execution.next()) {
        if (step != circuits::Step::gate) {
            throw InputError("the circuit has no operator, because it " + describe(execution, step));
        }
        const PlacedGate gate = place(execution.action());
        if (!layer.takes(gate)) {
            result = layer.after(result);
            layer = Layer(device, precision);
        }
        layer.add(gate);
    }
    return layer.after(result);
}

Operator Circuit::to_operator(const Bindings& bindings) const {
    return to_operator(compute::Device(), Precision::double_, bindings).to_host();
}

} // namespace kronket
