OPENQASM 3;
include "stdgates.inc";
qubit[10] q;
for int step in [0:39] {
    u3(step + 1, 0.3, step + 2) q[step % 10];
    cx q[step % 10], q[(step + 1 + step / 10) % 10];
    crz(step) q[(step + 5) % 10], q[step % 10];
}
