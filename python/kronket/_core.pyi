from collections.abc import Callable, Iterator, Mapping, Sequence
import os
from typing import Any, SupportsIndex, overload

import numpy
import numpy.typing
from numpy.typing import NDArray

import kronket._evaluation
import kronket._foreign


VERSION: str = '0.2.0'

class Error(Exception):
    """The base of Kronket's errors."""

class InputError(Error, ValueError):
    """A wrong argument or file."""

class ResourceError(Error):
    """Too little memory, a stated limit, or no such back end."""

class DeviceError(Error):
    """A device or a write failed."""

class KronketWarning(UserWarning):
    """Something that looks like a mistake."""

class Angle:
    """A formula in named parameters, such as `2 * theta + 1`."""

    @property
    def parameters(self) -> list[str]:
        """Their names, in order of first appearance."""

    def __copy__(self) -> Angle: ...

    def __deepcopy__(self, memo: object) -> Angle: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, other: object, /) -> bool: ...

    def __hash__(self) -> int: ...

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

    def __add__(self, arg: float | Angle, /) -> Angle: ...

    def __radd__(self, arg: float, /) -> Angle: ...

    def __sub__(self, arg: float | Angle, /) -> Angle: ...

    def __rsub__(self, arg: float, /) -> Angle: ...

    def __mul__(self, arg: float | Angle, /) -> Angle: ...

    def __rmul__(self, arg: float, /) -> Angle: ...

    def __truediv__(self, arg: float | Angle, /) -> Angle: ...

    def __rtruediv__(self, arg: float, /) -> Angle: ...

    def __pow__(self, arg: float | Angle, /) -> Angle: ...

    def __rpow__(self, arg: float, /) -> Angle: ...

    def __neg__(self) -> Angle: ...

    def value(self, parameters: Mapping[str, float] | Mapping[Parameter, float] = {}) -> float:
        """Its value, given one for each of its parameters."""

    def sin(self) -> Angle: ...

    def cos(self) -> Angle: ...

    def tan(self) -> Angle: ...

    def arcsin(self) -> Angle: ...

    def arccos(self) -> Angle: ...

    def arctan(self) -> Angle: ...

    def exp(self) -> Angle: ...

    def log(self) -> Angle: ...

    def sqrt(self) -> Angle: ...

class Parameter(Angle):
    """A named input. Those of one name are the same one."""

    @property
    def name(self) -> str: ...

    def __reduce__(self) -> tuple: ...

    def __repr__(self) -> str: ...

    def __copy__(self) -> Parameter: ...

    def __deepcopy__(self, memo: object) -> Parameter: ...

    def __init__(self, name: str) -> None: ...

class Gate:
    """
    A unitary that is not yet placed on qubits. Its first operand is the lowest bit.
    """

    def __copy__(self) -> Gate: ...

    def __deepcopy__(self, memo: object) -> Gate: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, other: object, /) -> bool: ...

    def __hash__(self) -> int: ...

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

    @property
    def name(self) -> str:
        """Without its modifiers."""

    @property
    def num_qubits(self) -> int:
        """Controls included."""

    @property
    def parameters(self) -> list[float | Angle]:
        """Its own angles."""

    @property
    def controls(self) -> list[bool]:
        """The value that each added control asks for."""

    @property
    def exponents(self) -> list[float | Angle]:
        """Those of its powers, the innermost first. An inverse is -1."""

    def __init__(self, name: str, parameters: Sequence[float | Angle] = ()) -> None:
        """A named gate: `Gate('rx', [0.3])`."""

    @staticmethod
    def unitary(matrix: numpy.typing.ArrayLike) -> Gate:
        """On at most 10 qubits."""

    @staticmethod
    def diagonal(entries: numpy.typing.ArrayLike) -> Gate:
        """On at most 10 qubits."""

    @staticmethod
    def pauli_rotation(paulis: str, theta: float | Angle) -> Gate:
        """exp(-i theta P / 2); the rightmost letter acts on the first operand."""

    def controlled(self, count: int = 1) -> Gate:
        """Acts where `count` new first operands are all 1."""

    def negatively_controlled(self, count: int = 1) -> Gate:
        """Acts where `count` new first operands are all 0."""

    def inverse(self) -> Gate: ...

    def power(self, exponent: float | Angle) -> Gate:
        """The principal power."""

    def matrix(self, parameters: Mapping[str, float] | Mapping[Parameter, float] = {}) -> NDArray[numpy.complex128]: ...

class Channel:
    """Noise, for a NoiseModel or for one place in a circuit."""

    def __copy__(self) -> Channel: ...

    def __deepcopy__(self, memo: object) -> Channel: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, other: object, /) -> bool: ...

    def __hash__(self) -> int: ...

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

    @property
    def name(self) -> str:
        """That of its maker."""

    @property
    def parameters(self) -> list[float]:
        """The numbers that its maker was given."""

    @staticmethod
    def depolarizing(p: float) -> Channel:
        """On all k operands together: (1 - p) rho + p I / 2^k."""

    @staticmethod
    def pauli(probabilities: Mapping[str, float]) -> Channel:
        """
        By dense Pauli string, such as `{'X': 0.01}`. The rest is the identity.
        """

    @staticmethod
    def amplitude_damping(gamma: float) -> Channel: ...

    @staticmethod
    def phase_damping(lambda_: float) -> Channel: ...

    @staticmethod
    def thermal_relaxation(t1: float, t2: float, time: float) -> Channel: ...

    @staticmethod
    def kraus(operators: Sequence[numpy.typing.ArrayLike]) -> Channel:
        """Matrices on up to 5 qubits that together preserve the trace."""

class NoiseModel:
    """Every rule that matches a gate acts after it, in the order added."""

    def __copy__(self) -> NoiseModel: ...

    def __deepcopy__(self, memo: object) -> NoiseModel: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, other: object, /) -> bool: ...

    __hash__: None = None

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

    def __init__(self) -> None: ...

    @staticmethod
    def parse(json: str) -> NoiseModel: ...

    @staticmethod
    def load(path: str | os.PathLike) -> NoiseModel: ...

    def add(self, channel: Channel, after: Sequence[str], qubits: Sequence[int] = ()) -> NoiseModel:
        """
        Puts `channel` after the gates named in `after`; if there are `qubits`, only on that operand list.
        """

    def add_readout(self, p1_given_0: float, p0_given_1: float, qubits: Sequence[int] = ()) -> NoiseModel:
        """Misreads measurements of `qubits`, or of all."""

class PauliSum:
    """A real sum of products of Pauli matrices."""

    def __neg__(self) -> PauliSum: ...

    def __radd__(self, arg: float, /) -> PauliSum: ...

    def __rsub__(self, arg: float, /) -> PauliSum: ...

    def __rmul__(self, arg: float, /) -> PauliSum: ...

    def __truediv__(self, arg: float, /) -> PauliSum: ...

    @overload
    def __add__(self, arg: PauliSum, /) -> PauliSum: ...

    @overload
    def __add__(self, arg: float, /) -> PauliSum: ...

    @overload
    def __sub__(self, arg: PauliSum, /) -> PauliSum: ...

    @overload
    def __sub__(self, arg: float, /) -> PauliSum: ...

    @overload
    def __mul__(self, arg: PauliSum, /) -> PauliSum: ...

    @overload
    def __mul__(self, arg: float, /) -> PauliSum: ...

    def __copy__(self) -> PauliSum: ...

    def __deepcopy__(self, memo: object) -> PauliSum: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, other: object, /) -> bool: ...

    __hash__: None = None

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

    @property
    def terms(self) -> list[tuple[float, str, list[int]]]:
        """As the arguments of `add`, without their I factors."""

    def __init__(self) -> None:
        """Zero."""

    @staticmethod
    def parse(text: str) -> PauliSum:
        """
        Dense terms ('0.5*ZZI - XIX', qubit 0 on the right) or sparse ones ('Z0 Z1 + 0.3 X2').
        """

    @staticmethod
    def load(path: str | os.PathLike) -> PauliSum: ...

    def add(self, coefficient: float, paulis: str, qubits: Sequence[int]) -> PauliSum:
        """`add(0.5, 'XZ', [0, 3])` adds 0.5 X0 Z3."""

    def simplified(self) -> PauliSum:
        """With like terms merged, and the zero ones dropped."""

    def matrix(self, num_qubits: int) -> NDArray[numpy.complex128]: ...

class Limits:
    """Bounds on a circuit's time and memory. Passing one is a ResourceError."""

    def __getstate__(self) -> list[int]: ...

    def __setstate__(self, arg: Sequence[int], /) -> None: ...

    def __eq__(self, other: object, /) -> bool: ...

    def __hash__(self) -> int: ...

    def __repr__(self) -> str: ...

    def __copy__(self) -> Limits: ...

    def __deepcopy__(self, memo: object) -> Limits: ...

    def __init__(self, *, file_bytes: int = 268435456, nesting: int = 200, register_width: int = 1000000, expanded_gates: int = 100000000, loop_turns: int = 5000000, classical_steps: int = 50000000, midway_measurements: int = 1000000) -> None: ...

class Circuit:
    """
    Gates, measurements and classical control. Each builder returns the circuit itself.
    """

    @property
    def qubit_registers(self) -> dict[str, range]: ...

    @property
    def bit_registers(self) -> dict[str, range]: ...

    @property
    def parameters(self) -> list[str]:
        """Their names, in order of first appearance."""

    @property
    def instructions(self) -> list[Instruction]:
        """
        Its statements. Loops are written out, unless a measurement or an input steers it.
        """

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Instruction]: ...

    def __bool__(self) -> bool:
        """True even without instructions."""

    @property
    def num_qubits(self) -> int: ...

    @property
    def num_bits(self) -> int: ...

    @property
    def warnings(self) -> list[str]:
        """What looked like a mistake in the file it was read from."""

    def __repr__(self) -> str: ...

    def __copy__(self) -> Circuit: ...

    def __deepcopy__(self, memo: object) -> Circuit: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, other: object, /) -> bool: ...

    __hash__: None = None

    def __str__(self) -> str: ...

    def __init__(self, num_qubits: int = 0, num_bits: int = 0) -> None: ...

    @overload
    def when(self, bits: Sequence[int], value: int, then: Callable[[Circuit], object], otherwise: Callable[[Circuit], object] | None = None) -> Circuit:
        """
        What `then` adds to its argument acts only if `bits`, the first being the lowest, spell `value`.
        """

    @overload
    def when(self, condition: Classical, then: Callable[[Circuit], object], otherwise: Callable[[Circuit], object] | None = None) -> Circuit:
        """The same for any condition, which holds unless it is 0."""

    def repeat(self, count: int, body: Callable[[Circuit], object]) -> Circuit: ...

    def repeat_while(self, condition: Classical, body: Callable[[Circuit], object]) -> Circuit: ...

    def for_each(self, values: Sequence[int], body: Callable[[Circuit, Classical], object]) -> Circuit:
        """`body` also gets the variable that takes each value."""

    def break_loop(self) -> Circuit: ...

    def continue_loop(self) -> Circuit: ...

    def add_variable(self, name: str, initial: Classical | bool | SupportsIndex | float) -> Classical:
        """With the type and the value of `initial`. It is part of no outcome."""

    def assign(self, place: Classical, value: Classical | bool | SupportsIndex | float) -> Circuit:
        """`place` is bits of the circuit, a variable, or one bit of either."""

    def set_limits(self, limits: Limits) -> Circuit: ...

    def add_parameters(self, parameters: Sequence[Parameter]) -> Circuit:
        """Fixes their order in `parameters`, before any gate uses them."""

    def add_qubits(self, name: str, size: int) -> range:
        """Adds a register, and returns its indices."""

    def add_bits(self, name: str, size: int) -> range:
        """Adds a register, and returns its indices."""

    def id(self, qubit: int | Sequence[int]) -> Circuit: ...

    def x(self, qubit: int | Sequence[int]) -> Circuit: ...

    def y(self, qubit: int | Sequence[int]) -> Circuit: ...

    def z(self, qubit: int | Sequence[int]) -> Circuit: ...

    def h(self, qubit: int | Sequence[int]) -> Circuit: ...

    def s(self, qubit: int | Sequence[int]) -> Circuit: ...

    def sdg(self, qubit: int | Sequence[int]) -> Circuit: ...

    def t(self, qubit: int | Sequence[int]) -> Circuit: ...

    def tdg(self, qubit: int | Sequence[int]) -> Circuit: ...

    def sx(self, qubit: int | Sequence[int]) -> Circuit: ...

    def sxdg(self, qubit: int | Sequence[int]) -> Circuit: ...

    def rx(self, theta: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def ry(self, theta: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def rz(self, theta: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def p(self, lambda_: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def u(self, theta: float | Angle, phi: float | Angle, lambda_: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def cx(self, control: int, target: int) -> Circuit: ...

    def cy(self, control: int, target: int) -> Circuit: ...

    def cz(self, control: int, target: int) -> Circuit: ...

    def ch(self, control: int, target: int) -> Circuit: ...

    def csx(self, control: int, target: int) -> Circuit: ...

    def crx(self, theta: float | Angle, control: int, target: int) -> Circuit: ...

    def cry(self, theta: float | Angle, control: int, target: int) -> Circuit: ...

    def crz(self, theta: float | Angle, control: int, target: int) -> Circuit: ...

    def cp(self, lambda_: float | Angle, control: int, target: int) -> Circuit: ...

    def cu(self, theta: float | Angle, phi: float | Angle, lambda_: float | Angle, gamma: float | Angle, control: int, target: int) -> Circuit: ...

    def swap(self, a: int, b: int) -> Circuit: ...

    def iswap(self, a: int, b: int) -> Circuit: ...

    def ecr(self, a: int, b: int) -> Circuit: ...

    def rxx(self, theta: float | Angle, a: int, b: int) -> Circuit: ...

    def ryy(self, theta: float | Angle, a: int, b: int) -> Circuit: ...

    def rzz(self, theta: float | Angle, a: int, b: int) -> Circuit: ...

    def rzx(self, theta: float | Angle, a: int, b: int) -> Circuit: ...

    def fsim(self, theta: float | Angle, phi: float | Angle, a: int, b: int) -> Circuit: ...

    def ccx(self, a: int, b: int, target: int) -> Circuit: ...

    def cswap(self, control: int, a: int, b: int) -> Circuit: ...

    def rccx(self, a: int, b: int, target: int) -> Circuit: ...

    def rc3x(self, a: int, b: int, c: int, target: int) -> Circuit: ...

    def c3x(self, a: int, b: int, c: int, target: int) -> Circuit: ...

    def c3sqrtx(self, a: int, b: int, c: int, target: int) -> Circuit: ...

    def c4x(self, a: int, b: int, c: int, d: int, target: int) -> Circuit: ...

    def u1(self, lambda_: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def u2(self, phi: float | Angle, lambda_: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def u3(self, theta: float | Angle, phi: float | Angle, lambda_: float | Angle, qubit: int | Sequence[int]) -> Circuit: ...

    def cu1(self, lambda_: float | Angle, control: int, target: int) -> Circuit: ...

    def cu3(self, theta: float | Angle, phi: float | Angle, lambda_: float | Angle, control: int, target: int) -> Circuit: ...

    def gphase(self, gamma: float | Angle) -> Circuit: ...

    def mcx(self, controls: Sequence[int], target: int) -> Circuit: ...

    def mcy(self, controls: Sequence[int], target: int) -> Circuit: ...

    def mcz(self, controls: Sequence[int], target: int) -> Circuit: ...

    def mcp(self, lambda_: float | Angle, controls: Sequence[int], target: int) -> Circuit: ...

    def mcrx(self, theta: float | Angle, controls: Sequence[int], target: int) -> Circuit: ...

    def mcry(self, theta: float | Angle, controls: Sequence[int], target: int) -> Circuit: ...

    def mcrz(self, theta: float | Angle, controls: Sequence[int], target: int) -> Circuit: ...

    def reset(self, qubit: int | Sequence[int]) -> Circuit: ...

    def apply(self, gate: Gate, qubits: Sequence[int]) -> Circuit: ...

    def unitary(self, matrix: numpy.typing.ArrayLike, qubits: Sequence[int]) -> Circuit:
        """`qubits[0]` is the lowest bit of the matrix's indices."""

    def diagonal(self, entries: numpy.typing.ArrayLike, qubits: Sequence[int]) -> Circuit:
        """On any number of qubits."""

    def pauli_rotation(self, paulis: str, theta: float | Angle, qubits: Sequence[int]) -> Circuit:
        """exp(-i theta P / 2); the rightmost letter acts on `qubits[0]`."""

    @overload
    def measure(self, qubit: int, bit: int) -> Circuit: ...

    @overload
    def measure(self, qubits: Sequence[int], bits: Sequence[int]) -> Circuit: ...

    def measure_all(self) -> Circuit:
        """
        Measures qubit j into bit j. If there are too few bits, it adds a register 'meas' for them.
        """

    def channel(self, channel: Channel, qubits: Sequence[int]) -> Circuit:
        """
        Noise at this place, with or without a noise model. A one-qubit channel acts on each of `qubits`.
        """

    def barrier(self, qubits: Sequence[int] = ()) -> Circuit: ...

    def append(self, other: Circuit, qubits: Sequence[int] = (), bits: Sequence[int] = ()) -> Circuit:
        """
        Adds all of `other`, with its qubit j on `qubits[j]` and its bit j on `bits[j]`.
        """

    def inverse(self) -> Circuit: ...

    def controlled(self, count: int = 1) -> Circuit:
        """With `count` control qubits before its own."""

    def bind(self, parameters: Mapping[str, float] | Mapping[Parameter, float]) -> Circuit:
        """With these parameters replaced by numbers."""

    def copy(self) -> Circuit: ...

    def to_gate(self, name: str) -> Gate:
        """As one gate, which can be controlled, inverted and raised."""

    def draw_text(self, *, width: int = 100, max_operations: int = 10000, max_qubits: int = 1000) -> str:
        """A diagram, folded at `width` characters."""

    def draw_svg(self, *, width: int = 100, max_operations: int = 10000, max_qubits: int = 1000) -> Picture:
        """The same diagram as a picture."""

class Classical:
    """
    An expression in a circuit's bits and variables. Its operators follow OpenQASM 3.
    """

    def __add__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __radd__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __sub__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rsub__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __mul__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rmul__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __truediv__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rtruediv__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __mod__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rmod__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __and__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rand__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __or__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __ror__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __xor__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rxor__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __lshift__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rlshift__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rshift__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __rrshift__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __eq__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __ne__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __lt__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __le__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __gt__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __ge__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __neg__(self) -> Classical: ...

    def __invert__(self) -> Classical: ...

    def __getitem__(self, arg: Classical | bool | SupportsIndex | float, /) -> Classical: ...

    def __bool__(self) -> bool: ...

    __array_ufunc__: None = None

    __hash__: None = None

    __iter__: None = None

    def __copy__(self) -> Classical: ...

    def __deepcopy__(self, memo: object) -> Classical: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

    def __init__(self, value: Classical | bool | SupportsIndex | float) -> None:
        """A constant."""

    @staticmethod
    def bit(index: int) -> Classical: ...

    @staticmethod
    def bits(indices: Sequence[int]) -> Classical:
        """As an unsigned number, of which the first is the lowest."""

    @staticmethod
    def from_digits(digits: str) -> Classical:
        """An unsigned constant, from binary digits."""

    def as_bool(self) -> Classical: ...

    def as_uint(self, width: int) -> Classical:
        """Its lowest `width` bits."""

    def as_real(self) -> Classical: ...

    def is_in(self, choices: Sequence[Classical | bool | SupportsIndex | float]) -> Classical: ...

    def is_same(self, other: Classical) -> bool:
        """Whether they are the same expression; `==` makes a new one."""

    def logical_not(self) -> Classical: ...

    def logical_and(self, other: Classical | bool | SupportsIndex | float) -> Classical: ...

    def logical_or(self, other: Classical | bool | SupportsIndex | float) -> Classical: ...

class Instruction:
    """One statement of a circuit. What does not apply to it is empty."""

    @property
    def name(self) -> str:
        """That of its gate or channel, or else of the builder call that adds it."""

    @property
    def qubits(self) -> list[int]: ...

    @property
    def bits(self) -> list[int]:
        """Those that a measurement writes."""

    @property
    def gate(self) -> Gate | None: ...

    @property
    def channel(self) -> Channel | None: ...

    @property
    def values(self) -> list[Classical]:
        """A condition; or a place or a variable, and then what it takes."""

    @property
    def body(self) -> list[Instruction]: ...

    @property
    def otherwise(self) -> list[Instruction]: ...

    def __getstate__(self) -> tuple[str, list[int], list[int], Gate | None, Channel | None, list[Classical], list[Instruction], list[Instruction]]: ...

    def __setstate__(self, arg: tuple[str, Sequence[int], Sequence[int], Gate | None, Channel | None, Sequence[Classical], Sequence[Instruction], Sequence[Instruction]], /) -> None: ...

    def __copy__(self) -> Instruction: ...

    def __deepcopy__(self, memo: object) -> Instruction: ...

    def __eq__(self, other: object, /) -> bool: ...

    def __hash__(self) -> int: ...

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

class DeviceInfo:
    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

    @property
    def backend(self) -> str: ...

    @property
    def index(self) -> int:
        """Picks this device within its back end."""

    @property
    def name(self) -> str: ...

    @property
    def memory_bytes(self) -> int: ...

    @property
    def has_double(self) -> bool: ...

    @property
    def is_gpu(self) -> bool: ...

    def __repr__(self) -> str: ...

class BackendInfo:
    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

    @property
    def backend(self) -> str: ...

    @property
    def devices(self) -> list[DeviceInfo]: ...

    @property
    def problem(self) -> str:
        """Why there are no devices, or why one is left out."""

    def __repr__(self) -> str: ...

class Result:
    """What was not asked for is empty."""

    @property
    def counts(self) -> dict[str, int]:
        """
        A key holds every bit register, the last declared leftmost, with bit 0 of each on its right.
        """

    @property
    def outputs(self) -> list[dict[str, Any]]:
        """
        Each set of `values` of the file's `output` variables, with its `count` of shots.
        """

    @property
    def memory(self) -> list[str]:
        """Each shot's outcome, in order."""

    @property
    def samples(self) -> numpy.typing.NDArray[numpy.uint8]:
        """
        A row of 0s and 1s for each shot, in the order of `memory`, with bit j in column j.
        """

    @property
    def amplitudes(self) -> numpy.typing.NDArray[numpy.complex128]: ...

    @property
    def density_matrix(self) -> numpy.typing.NDArray[numpy.complex128] | None:
        """The exact average over the branches, if it was asked for."""

    @property
    def probabilities(self) -> dict[str, float]:
        """Exact, and keyed like `counts`."""

    @property
    def expectations(self) -> list[float]: ...

    @property
    def standard_errors(self) -> list[float]:
        """Under noisy trajectories."""

    @property
    def gradients(self) -> list[dict[str, float]]:
        """For each observable, by parameter."""

    @property
    def warnings(self) -> list[str]:
        """Those of the circuit and of this run."""

    @property
    def num_qubits(self) -> int: ...

    @property
    def device(self) -> DeviceInfo: ...

    @property
    def precision(self) -> str: ...

    @property
    def method(self) -> str: ...

    @property
    def fidelity(self) -> float | None:
        """With `max_bond`, an estimate from the weight dropped."""

    @property
    def seed(self) -> int:
        """Repeats this result."""

    @property
    def shots(self) -> int: ...

    @property
    def passes(self) -> int:
        """A diagnostic, as is `seconds`."""

    @property
    def seconds(self) -> dict[str, float]: ...

    def __repr__(self) -> str: ...

    def __getstate__(self) -> tuple[tuple, tuple, dict[str, Any]]: ...

    def __setstate__(self, arg: tuple[tuple, tuple, dict[str, Any]], /) -> None: ...

class Comparison:
    """One thing that a method has computed, held against the reference."""

    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

    @property
    def quantity(self) -> str: ...

    @property
    def method(self) -> str: ...

    @property
    def reference(self) -> str: ...

    @property
    def distance(self) -> float: ...

    @property
    def tolerance(self) -> float:
        """What rounding, or chance, may explain."""

    @property
    def shots(self) -> int:
        """If the quantity is sampled."""

    @property
    def passed(self) -> bool: ...

    def __repr__(self) -> str: ...

class Validation:
    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

    @property
    def distance(self) -> float:
        """Of the first comparison that fails, or else of the first."""

    @property
    def tolerance(self) -> float:
        """Of the same one."""

    @property
    def comparisons(self) -> list[Comparison]: ...

    @property
    def warnings(self) -> list[str]: ...

    @property
    def device(self) -> DeviceInfo: ...

    @property
    def seed(self) -> int: ...

    @property
    def method(self) -> str: ...

    @property
    def passed(self) -> bool: ...

    def __repr__(self) -> str: ...

class CircuitInfo:
    @property
    def gate_counts(self) -> dict[str, int]: ...

    @property
    def methods(self) -> list[str]:
        """What a run would try by default, in order."""

    @property
    def num_qubits(self) -> int: ...

    @property
    def num_bits(self) -> int: ...

    @property
    def entangled_qubits(self) -> int:
        """Only these take memory."""

    @property
    def depth(self) -> int: ...

    @property
    def measures_midway(self) -> bool: ...

    @property
    def exact(self) -> bool:
        """False if the path depends on a measurement or an unbound parameter."""

    @property
    def memory_bytes(self) -> float: ...

    @property
    def passes(self) -> int | None: ...

    @property
    def device(self) -> DeviceInfo: ...

    def __repr__(self) -> str: ...

    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

class Progress:
    @property
    def seconds(self) -> float:
        """Since the call began."""

    @property
    def passes(self) -> int:
        """Over the state, so far."""

    @property
    def finished(self) -> float:
        """An estimate of the share that is done."""

    def __repr__(self) -> str: ...

    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

class State:
    """The state of a register, kept by the method that computed it."""

    @property
    def num_qubits(self) -> int: ...

    @property
    def device(self) -> DeviceInfo: ...

    @property
    def precision(self) -> str: ...

    @property
    def method(self) -> str: ...

    def __repr__(self) -> str: ...

    def __array__(self, dtype: object | None = None, copy: bool | None = None) -> numpy.typing.NDArray[numpy.complex128 | numpy.complex64]: ...

    def __dlpack__(self, *, stream: object | None = None, max_version: tuple[int, int] | None = None, dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> object: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...

    def __copy__(self) -> State: ...

    def __deepcopy__(self, memo: object) -> State: ...

    def __getstate__(self) -> tuple[DeviceInfo, bool, numpy.typing.ArrayLike]: ...

    def __setstate__(self, arg: tuple[DeviceInfo, bool, numpy.typing.ArrayLike], /) -> None: ...

    def estimated_fidelity(self) -> float:
        """1, unless it was made with `max_bond`."""

    def clone(self) -> State: ...

    def apply(self, circuit: Circuit, *, seed: int | None = None, parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, progress: Callable[[Progress], object] | None = None) -> list[bool]:
        """
        Runs more gates, and returns the bits measured midway. If it is interrupted, the state is lost.
        """

    def postselect(self, qubit: int, value: bool) -> float:
        """
        Keeps the part in which `qubit` is `value`, and returns the probability that it had.
        """

    def amplitude(self, index: SupportsIndex) -> complex:
        """Qubit 0 is the lowest bit of `index`."""

    def save(self, path: str | os.PathLike) -> None:
        """Writes a .npy file in the state's precision."""

    def sample(self, shots: int | float, seed: int | None = None) -> dict[str, int]:
        """Measures all the qubits `shots` times, without changing the state."""

    def samples(self, shots: int | float, seed: int | None = None) -> NDArray[numpy.uint8]:
        """
        The same as an array, with a row for each shot and qubit j in column j.
        """

    def probabilities(self, qubits: Sequence[int] = ()) -> dict[str, float]:
        """
        The marginal distribution of `qubits`, or of all; the first is on the right.
        """

    def expectation(self, observable: PauliSum | str | kronket._foreign.SparsePauliOp) -> float: ...

    def bloch_vector(self, qubit: int) -> list[float]:
        """The expectations of X, Y and Z."""

    def reduced_density_matrix(self, qubits: Sequence[int]) -> NDArray[numpy.complex128]:
        """The first of `qubits` is the lowest bit of its indices."""

    def entanglement_entropy(self, qubits: Sequence[int]) -> float:
        """The von Neumann entropy between `qubits` and the rest, in bits."""

    def fidelity(self, other: State) -> float:
        """|<self|other>|^2."""

    def to_numpy(self, *, copy: bool | None = True) -> numpy.typing.NDArray[numpy.complex128 | numpy.complex64]:
        """
        All the amplitudes: a copy as complex128, or with `copy=False` a read-only view in the state's precision. None means a view if there can be one.
        """

class CheckpointState:
    """Reads as a State does, but only until the callback returns."""

    def amplitude(self, index: SupportsIndex) -> complex: ...

    def to_numpy(self) -> NDArray[numpy.complex128]: ...

    def probabilities(self, qubits: Sequence[int] = ()) -> dict[str, float]: ...

    def expectation(self, observable: PauliSum | str | kronket._foreign.SparsePauliOp) -> float: ...

    def reduced_density_matrix(self, qubits: Sequence[int]) -> NDArray[numpy.complex128]: ...

class Checkpoint:
    """One branch of a run, as it reaches a barrier or its end."""

    @property
    def barrier(self) -> int | None:
        """Counted from 0 as they stand in the circuit; None at the end."""

    @property
    def passed(self) -> int:
        """How many barriers this branch has passed before."""

    @property
    def first_shot(self) -> int:
        """Of its shots, in the order in which branches end."""

    @property
    def shots(self) -> int: ...

    @property
    def probability(self) -> float:
        """In an exact trace."""

    @property
    def bits(self) -> list[bool]:
        """One is False while its measurement waits."""

    @property
    def counts(self) -> dict[str, int]:
        """At the end: those of its shots."""

    @property
    def attempt(self) -> int:
        """Rises when a method has given up, which voids all that was shown."""

    @property
    def state(self) -> CheckpointState: ...

    def __repr__(self) -> str: ...

class MethodLimits:
    """How large the states of `sparse` and `mps` may grow."""

    @property
    def entries(self) -> int: ...

    @property
    def bond(self) -> int: ...

    def __repr__(self) -> str: ...

    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

    def __init__(self, *, entries: int = 8388608, bond: int = 256) -> None: ...

class Simulator:
    """Starts its device at the first use. Threads may share it."""

    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

    def __repr__(self) -> str: ...

    def __init__(self, backend: str = 'auto', *, precision: str = 'double', device: int = 0, threads: int = 0) -> None:
        """
        `backend` is auto, cpu, cuda, opencl or eigen. One that is missing is an error, never a fallback.
        """

    @overload
    def run(self, circuit: Circuit, *, shots: int | float = 1024, seed: int | None = None, memory: bool = False, amplitudes: Sequence[SupportsIndex] | str = (), probabilities: bool = False, observables: PauliSum | str | kronket._foreign.SparsePauliOp | Sequence[PauliSum | str | kronket._foreign.SparsePauliOp] = (), parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, gradient: bool = False, noise: NoiseModel | None = None, method: str = 'auto', initial_state: str | os.PathLike | State | numpy.typing.ArrayLike | None = None, save_state: str | os.PathLike | None = None, max_branches: int = 65536, progress: Callable[[Progress], object] | None = None, max_bond: int | None = None, limits: MethodLimits | None = None, density_matrix: bool = False) -> Result:
        """
        Simulates each branch of the circuit once, and reads from it all that is asked for.
        """

    @overload
    def run(self, circuit: Sequence[Circuit], *, shots: int | float = 1024, seed: int | None = None, memory: bool = False, amplitudes: Sequence[SupportsIndex] | str = (), probabilities: bool = False, observables: PauliSum | str | kronket._foreign.SparsePauliOp | Sequence[PauliSum | str | kronket._foreign.SparsePauliOp] = (), parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, gradient: bool = False, noise: NoiseModel | None = None, method: str = 'auto', initial_state: str | os.PathLike | State | numpy.typing.ArrayLike | None = None, save_state: str | os.PathLike | None = None, max_branches: int = 65536, progress: Callable[[Progress], object] | None = None, max_bond: int | None = None, limits: MethodLimits | None = None, density_matrix: bool = False) -> list[Result]:
        """One run for each circuit. The i-th has the seed plus i."""

    def sweep(self, circuit: Circuit, rows: Sequence[Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] | float], *, shots: int | float = 1024, seed: int | None = None, memory: bool = False, amplitudes: Sequence[SupportsIndex] | str = (), probabilities: bool = False, observables: PauliSum | str | kronket._foreign.SparsePauliOp | Sequence[PauliSum | str | kronket._foreign.SparsePauliOp] = (), parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, gradient: bool = False, noise: NoiseModel | None = None, method: str = 'auto', initial_state: str | os.PathLike | State | numpy.typing.ArrayLike | None = None, save_state: str | os.PathLike | None = None, max_branches: int = 65536, progress: Callable[[Progress], object] | None = None, max_bond: int | None = None, limits: MethodLimits | None = None, density_matrix: bool = False) -> list[Result]:
        """One run for each row of values. Row i has the seed plus i."""

    def trace(self, circuit: Circuit, visit: Callable[[Checkpoint], object], exact: bool = False, *, shots: int | float = 1024, seed: int | None = None, memory: bool = False, amplitudes: Sequence[SupportsIndex] | str = (), probabilities: bool = False, observables: PauliSum | str | kronket._foreign.SparsePauliOp | Sequence[PauliSum | str | kronket._foreign.SparsePauliOp] = (), parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, gradient: bool = False, noise: NoiseModel | None = None, method: str = 'auto', initial_state: str | os.PathLike | State | numpy.typing.ArrayLike | None = None, save_state: str | os.PathLike | None = None, max_branches: int = 65536, progress: Callable[[Progress], object] | None = None, max_bond: int | None = None, limits: MethodLimits | None = None, density_matrix: bool = False) -> Result:
        """A run that shows `visit` each branch at every barrier, and at its end."""

    def simulate(self, circuit: Circuit, *, seed: int | None = None, parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, progress: Callable[[Progress], object] | None = None, method: str = 'auto', max_bond: int | None = None, limits: MethodLimits | None = None) -> State:
        """The state just before the final measurements."""

    def unitary_of(self, circuit: Circuit, *, seed: int | None = None, parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, progress: Callable[[Progress], object] | None = None) -> NDArray[numpy.complex128]:
        """The circuit's matrix, without its final measurements."""

    def validate(self, circuit: Circuit, *, seed: int | None = None, parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}, progress: Callable[[Progress], object] | None = None, method: str = 'auto', max_bond: int | None = None, limits: MethodLimits | None = None, noise: NoiseModel | None = None, observables: PauliSum | str | kronket._foreign.SparsePauliOp | Sequence[PauliSum | str | kronket._foreign.SparsePauliOp] = (), gradient: bool = False, shots: int | None = None, tolerance: float | None = None, max_branches: int = 65536) -> Validation:
        """
        Compares the state here, and whatever else is asked for, with the Eigen reference's.
        """

    def evaluate(self, circuit: Circuit, values: numpy.typing.ArrayLike, observables: PauliSum | str | kronket._foreign.SparsePauliOp | Sequence[PauliSum | str | kronket._foreign.SparsePauliOp] = (), *, gradient: bool = False, weights: numpy.typing.ArrayLike | None = None, probabilities: bool = False, states: bool = False, progress: Callable[[Progress], object] | None = None) -> kronket._evaluation.Evaluation:
        """
        Runs the circuit for each row of `values`, which has a column for each of its parameters.
        """

    def prepare(self, amplitudes: numpy.typing.ArrayLike) -> State:
        """
        A state with these 2^n amplitudes, whose norm must be within 0.001 of 1.
        """

    def load_state(self, path: str | os.PathLike) -> State:
        """As `prepare`, streamed from a .npy file."""

    def inspect(self, circuit: Circuit, *, parameters: Mapping[str, float] | Mapping[Parameter, float] | Sequence[float] = {}) -> CircuitInfo:
        """Counts and plans, but simulates nothing."""

class Picture:
    """An SVG document, which a notebook displays."""

    @property
    def svg(self) -> str: ...

    def __repr__(self) -> str: ...

    def __getstate__(self) -> tuple: ...

    def __setstate__(self, arg: tuple, /) -> None: ...

def parameter_vector(name: str, size: int) -> list[Parameter]:
    """The parameters `name[0]`, `name[1]` and so on."""

def parse(text: str, *, strict: bool = False, allow_includes: bool = True, limits: Limits | None = None, name: str = '', gates: Mapping[str, Gate] = {}) -> Circuit:
    """Reads OpenQASM 2 or 3, which may call `gates` by their keys."""

def load(path: str | os.PathLike, *, strict: bool = False, allow_includes: bool = True, limits: Limits | None = None, name: str = '', gates: Mapping[str, Gate] = {}) -> Circuit:
    """As `parse`, from a file."""

def dump(circuit: Circuit, version: int = 3) -> str:
    """The circuit as OpenQASM 2 or 3, global phase included."""

def ghz(num_qubits: int) -> Circuit:
    """(|0...0> + |1...1>) / sqrt 2."""

def qft(num_qubits: int) -> Circuit:
    """The Fourier transform, final swaps included."""

def grover(num_qubits: int, marked: Sequence[int], iterations: int = -1) -> Circuit:
    """
    Searches for the `marked` basis states. A negative `iterations` picks the best number.
    """

def phase_estimation(num_digits: int, unitary: Gate, prepare: Circuit) -> Circuit:
    """
    The lowest qubits end holding the eigenphase of the state that `prepare` makes, in turns.
    """

def prepare_state(amplitudes: numpy.typing.ArrayLike) -> Circuit:
    """Takes |0...0> to this state, global phase included."""

def time_evolution(num_qubits: int, hamiltonian: PauliSum | str | kronket._foreign.SparsePauliOp, time: float | Angle, steps: int = 1, order: int = 1) -> Circuit:
    """
    exp(-i hamiltonian time) as a product formula, whose order is 1 or even.
    """

def random(num_qubits: int, depth: int, seed: int) -> Circuit:
    """Layers of random one-qubit gates, and cx on random pairs."""

def list_backends() -> list[BackendInfo]:
    """Every back end, with its devices or the reason it has none."""

def try_backends() -> list[BackendInfo]:
    """
    The same after a small circuit on each GPU. One that fails is left out, with its reason in `problem`.
    """

def plot_histogram(result: Result, *, title: str = '', max_outcomes: int = 32) -> Picture:
    """
    A bar for each outcome: of the counts, with any exact probabilities marked on them.
    """

def plot_sweep(rows: Sequence[Mapping[str, float] | Mapping[Parameter, float]], results: Sequence[Result], *, title: str = '', max_outcomes: int = 32, labels: Sequence[str] = ()) -> Picture:
    """A curve for each observable of a sweep, which `labels` name."""
