OPENQASM 3.0;
include "stdgates.inc";
input float[64] theta;
qubit[2] q;
bit[2] c;
ry(theta) q[0];
c[0] = measure q[0];
int n = 0;
def flip(qubit a) {
  x a;
}
while (c[0] && n < 3) {
  flip(q[1]);
  n = n + 1;
}
c[1] = measure q[1];
