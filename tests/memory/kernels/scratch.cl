// An array that is too large for registers, indexed by data.
kernel void run(global const uint* in, global uint* out) {
  const uint i = get_global_id(0);
  uint tally[80];
  for (uint k = 0; k < 80; ++k) {
    tally[k] = k * i;
  }
  for (uint k = 0; k < 4; ++k) {
    tally[(in[i] >> 8 * k) % 80] += in[i];
  }
  out[i] = tally[in[i] % 80] ^ tally[i % 80];
}
