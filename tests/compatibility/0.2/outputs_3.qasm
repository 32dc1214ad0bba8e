OPENQASM 3.0;
include "stdgates.inc";
input float[64] theta;
input bool flip;
qubit[2] q;
bit[1] c;
int n;
if (flip) {
  x q[1];
}
c[0] = measure q[1];
ry(theta) q[0];
n = 5 + int(c[0]);
// @kronket output "n" = n
