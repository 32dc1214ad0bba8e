OPENQASM 3.0;
include "stdgates.inc";
input int n;
qubit[1] q;
rx(n / 2) q[0];
