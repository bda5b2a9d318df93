// Each work-item counts the steps that the Collatz sequence takes from its own number down to 1.
kernel void collatz(global unsigned *steps) {
    unsigned item = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    unsigned count = 0;
    for (unsigned n = item + 1; n != 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[item] = count;
}
