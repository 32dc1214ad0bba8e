// One instance of the pass kernel, of the kind that the host defines as PASS_KIND.

KERNEL pass(STATE_PARAMETERS, CONSTANT const PassLaunch* launch, LOCAL amplitude* shared, GLOBAL wide2* sums,
            GLOBAL const amplitude* restrict tables) {
    run_pass(STATE, launch, (LOCAL char*)shared, sums, tables, PASS_KIND);
}
