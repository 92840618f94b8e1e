// Neighbouring threads store bytes and shorts of the same words, looked up in a constant table.
constant uchar primes[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};

kernel void run(global const uint* in, global uint* out) {
  const uint i = get_global_id(0);
  ((global uchar*)out)[i] = primes[in[i] & 15];
  ((global short*)out)[get_global_size(0) / 2 + i] = ((global const char*)in)[i];
}
