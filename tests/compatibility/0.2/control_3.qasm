OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
bit[2] c;
bit[2] tries;
int total = 0;
for int turn in {1, 2, 4} {
  if (turn == 2) {
    continue;
  }
  total = total + turn;
}
while (!c[0]) {
  h q[0];
  c[0] = measure q[0];
  tries = tries + 1;
  if (tries == 3) {
    break;
  }
}
if (total == 5 && c[0]) {
  for int turn_1 in [1:3] {
    rx(pi/3) q[1];
  }
} else {
  h q[1];
}
c[1] = measure q[1];
