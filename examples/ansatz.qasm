// A circuit with inputs, for --param, --sweep and --gradient. The expectation of Z0 is cos(theta).
OPENQASM 3.0;
include "stdgates.inc";
input float theta;
input float phi;
qubit[2] q;
ry(theta) q[0];
cx q[0], q[1];
rx(phi) q[1];
