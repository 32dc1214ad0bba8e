OPENQASM 2.0;
include "qelib1.inc";
// @kronket noise amplitude_damping(0.25)
opaque amplitude_damping q0;
// @kronket noise two_qubit_depolarizing(0.1875)
opaque depolarizing q0, q1;
// @kronket noise pauli("XI": 0.1)
opaque pauli q0, q1;
// @kronket noise kraus([[1.0, 0.0], [0.0, 0.36787944117144233]], [[0.0, 0.6272713450233213], [0.0, 0.0]], [[0.0, 0.0], [0.0, 0.6864367243060504]])
opaque thermal_relaxation q0;
// @kronket noise phase_damping(0.36)
opaque phase_damping q0;
// @kronket noise joint_depolarizing(0.5)
opaque depolarizing_1 q0, q1, q2;
qreg q[5];
x q[0];
x q[1];
x q[2];
x q[3];
h q[4];
amplitude_damping q[0];
depolarizing q[1], q[2];
pauli q[1], q[2];
thermal_relaxation q[3];
phase_damping q[4];
depolarizing_1 q[0], q[3], q[4];
