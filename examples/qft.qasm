// The quantum Fourier transform finds the frequency of a wave: here always 5, or 0101.
OPENQASM 3.0;
include "stdgates.inc";
const int n = 4;
qubit[n] q;
bit[n] frequency;

h q;
for int j in [0:n - 1] {
    p(-2 * pi * 5 * 2**j / 2**n) q[j];
}

for int j in [n - 1:-1:0] {
    h q[j];
    for int k in [0:j - 1] {
        cp(pi / 2**(j - k)) q[k], q[j];
    }
}
swap q[0], q[3];
swap q[1], q[2];
frequency = measure q;
