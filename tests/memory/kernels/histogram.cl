// Counts in LDS, and merges the workgroups' counts with atomics.
kernel void run(global const uint* in, global uint* out) {
  local uint counts[16];
  const uint thread = get_local_id(0);
  if (thread < 16) {
    counts[thread] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[in[get_global_id(0)] & 15]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (thread < 16) {
    atomic_add(&out[thread], counts[thread]);
  }
}
