OPENQASM 2.0;
include "qelib1.inc";
// @kronket named "my pair"
gate fixed_my_pair q0, q1 {
  ry(1.0) q0;
  cx q0, q1;
}
// @kronket equals ctrl @ fixed_my_pair
gate modified_my_pair q0, q1, q2 {
  rx(pi/2) q1;
  crz(1.0) q0, q1;
  rx(-pi/2) q1;
  ccx q1, q0, q2;
}
// @kronket global_phase
gate gphase(p0) q0 {
  u1(2*p0) q0;
  rz(-2*p0) q0;
}
// @kronket named "turn"
gate fixed_turn q0 {
  rz(0.5) q0;
}
// @kronket equals inv @ pow(3) @ fixed_turn
gate modified_turn q0 {
  u1(-0.5) q0;
  gphase(0.25) q0;
  u1(-0.5) q0;
  gphase(0.25) q0;
  u1(-0.5) q0;
  gphase(0.25) q0;
}
// @kronket stands_for "rzz"
gate rzz(p0) q0, q1 {
  cx q0, q1;
  rz(p0) q1;
  cx q0, q1;
}
qreg q[3];
gphase(0.25) q[0];
x q[0];
modified_my_pair q[0], q[1], q[2];
modified_turn q[0];
rzz(pi/2) q[1], q[2];
