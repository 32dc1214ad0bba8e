// The two instances of the pass kernel.

KERNEL pass(STATE_PARAMETERS, CONSTANT const PassLaunch* launch, LOCAL amplitude* shared) {
    run_pass(STATE, launch, (LOCAL char*)shared, false);
}

KERNEL dense_pass(STATE_PARAMETERS, CONSTANT const PassLaunch* launch, LOCAL amplitude* shared) {
    run_pass(STATE, launch, (LOCAL char*)shared, true);
}
