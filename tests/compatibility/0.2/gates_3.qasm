OPENQASM 3.0;
include "stdgates.inc";
// @kronket named "w[0]"
input float[64] w_0_;
// @kronket named "w[1]"
input float[64] w_1_;
// @kronket named "my pair"
gate my_pair(p0) q0, q1 {
  ry(p0) q0;
  cx q0, q1;
}
gate turn(p0) q0 {
  rz(p0) q0;
}
// @kronket stands_for "rzz"
gate rzz(p0) q0, q1 {
  cx q0, q1;
  rz(p0) q1;
  cx q0, q1;
}
qubit[3] q;
x q[0];
ctrl @ my_pair(w_0_) q[0], q[1], q[2];
inv @ pow(3) @ turn(w_1_) q[0];
rzz(pi/2) q[1], q[2];
gphase(0.25);
