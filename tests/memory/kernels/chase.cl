// Each thread follows its own chain for as long as the data says, with pointers that go backwards.
kernel void run(global const uint* in, global uint* out) {
  global const uint* last = in + get_global_size(0) - 1;
  uint value = in[get_global_id(0)];
  for (uint steps = value & 7; steps > 0; --steps) {
    value += *(last - value % 256);
  }
  out[get_global_id(0)] = value;
}
