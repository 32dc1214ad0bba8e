// Teleports a state from q[0] to q[2], then undoes its preparation there: `check` is always 0.
OPENQASM 2.0;
include "qelib1.inc";
qreg q[3];
creg phase[1];
creg flip[1];
creg check[1];

u3(1.1, 0.4, 0) q[0];
h q[1];
cx q[1], q[2];

cx q[0], q[1];
h q[0];
measure q[0] -> phase[0];
measure q[1] -> flip[0];
if (flip == 1) x q[2];
if (phase == 1) z q[2];

u3(-1.1, 0, -0.4) q[2];
measure q[2] -> check[0];
