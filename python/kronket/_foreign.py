"""Other libraries' objects that the extension module takes as arguments. It imports none of those libraries."""

from typing import Any, Protocol, runtime_checkable

from ._core import InputError, PauliSum
from ._real import are_real


@runtime_checkable
class SparsePauliOp(Protocol):
    """Qiskit's class of that name, or its SparseObservable."""

    def to_sparse_list(self) -> Any: ...


def to_pauli_sum(operator: Any) -> PauliSum:
    """It keeps the operator's width, so that a circuit of another width is refused."""
    terms: dict[tuple[tuple[int, str], ...], complex] = {}
    for paulis, qubits, weight in (
        operator.as_paulis() if hasattr(operator, "as_paulis") else operator
    ).to_sparse_list():
        product = tuple(sorted(zip(qubits, paulis)))
        terms[product] = terms.get(product, 0) + complex(weight)
    if not are_real(terms.values()):
        raise InputError(
            f"an observable must be Hermitian, but this {type(operator).__name__} has a complex coefficient"
        )
    total = PauliSum.parse(f"{terms.pop((), 0j).real!r}*{'I' * operator.num_qubits}")
    for product, weight in terms.items():
        total.add(weight.real, "".join(letter for _, letter in product), [qubit for qubit, _ in product])
    return total
