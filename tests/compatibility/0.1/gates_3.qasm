OPENQASM 3.0;
include "stdgates.inc";
gate iswap q0, q1 {
  s q0;
  s q1;
  cz q0, q1;
  swap q0, q1;
}
gate u(p0, p1, p2) q0 {
  u1(p2) q0;
  ry(p0) q0;
  u1(p1) q0;
}
gate pauli_rotation(p0) q0, q1, q2 {
  h q2;
  ctrl @ x q0, q2;
  rz(p0) q2;
  ctrl @ x q0, q2;
  h q2;
}
qubit[3] q;
h q[0];
iswap q[0], q[1];
u(0.1, 0.2, 0.3) q[2];
gphase(0.4);
pauli_rotation(0.5) q[0], q[1], q[2];
negctrl @ u1(pi/2) q[2], q[0];
negctrl @ ry(pi/2) q[2], q[0];
negctrl @ u1(-pi/2) q[2], q[0];
negctrl @ gphase(pi/4) q[2];
