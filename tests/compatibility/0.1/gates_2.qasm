OPENQASM 2.0;
include "qelib1.inc";
gate swap q0, q1 {
  cx q0, q1;
  cx q1, q0;
  cx q0, q1;
}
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
  cx q0, q2;
  rz(p0) q2;
  cx q0, q2;
  h q2;
}
qreg q[3];
u1(2*(0.4)) q[0];
rz(-2*(0.4)) q[0];
h q[0];
iswap q[0], q[1];
u(0.1, 0.2, 0.3) q[2];
pauli_rotation(0.5) q[0], q[1], q[2];
x q[2];
cu1(pi/2) q[2], q[0];
x q[2];
x q[2];
rx(pi/2) q[0];
crz(pi/2) q[2], q[0];
rx(-pi/2) q[0];
x q[2];
x q[2];
cu1(-pi/2) q[2], q[0];
x q[2];
x q[2];
u1(pi/4) q[2];
x q[2];
