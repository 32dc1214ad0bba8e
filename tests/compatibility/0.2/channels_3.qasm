OPENQASM 3.0;
include "stdgates.inc";
qubit[5] q;
x q[0];
x q[1];
x q[2];
x q[3];
h q[4];
#pragma braket noise amplitude_damping(0.25) q[0]
#pragma braket noise two_qubit_depolarizing(0.1875) q[1], q[2]
#pragma kronket noise pauli("XI": 0.1) q[1], q[2]
#pragma braket noise kraus([[1.0, 0.0], [0.0, 0.36787944117144233]], [[0.0, 0.6272713450233213], [0.0, 0.0]], [[0.0, 0.0], [0.0, 0.6864367243060504]]) q[3]
#pragma braket noise phase_damping(0.36) q[4]
#pragma kronket noise joint_depolarizing(0.5) q[0], q[3], q[4]
