"""Cases of any size, in the shapes that tempt an analysis to take quadratic time."""

import struct

CODE, OUTPUT, INPUT, TABLE, BUFFERS = (0x1000000 * n for n in (16, 2, 3, 4, 5))
RAW_WORDS = 0x24fac
MANY_REGISTERS = 0x2c033f
WORK = "v_mul_lo_u32 v3, v3, v2\n v_xor_b32 v3, v0, v3\n"
CALL = """
  s_getpc_b64 s[20:21]
1:
  s_add_u32 s20, s20, callee - 1b
  s_addc_u32 s21, s21, 0
  s_swappc_b64 s[30:31], s[20:21]
"""


def each(count, text):
    return "".join(text(i) for i in range(count))


def exits(count):
    return each(count, lambda i: f"""
      v_cmp_ne_u32 vcc, {100 + i}, v3
      s_and_b64 exec, exec, vcc
      s_cbranch_execz end
      {WORK}""")


def guarded(number, text):
    return f"""
      v_cmp_lt_u32 vcc, {number % 60}, v3
      s_and_saveexec_b64 s[22:23], vcc
      s_cbranch_execz 2f
      {text}
    2:
      s_or_b64 exec, exec, s[22:23]
    """


def switch(count):
    """In runs of 1,600 tests, so that each branch reaches its arm."""
    def run(first):
        tests = range(first, min(count, first + 1600))
        return ("".join(f"s_cmp_eq_u32 s10, {i}\n s_cbranch_scc1 arm{i}\n" for i in tests) +
                "".join(f"arm{i}: v_mul_u32_u24 v3, {i % 60}, v3\n s_branch past{first}\n"
                        for i in tests) + f"past{first}:\n")
    return "".join(map(run, range(0, count, 1600)))


def lds_reads(count):
    return "ds_write_b32 v1, v3\n s_barrier\n" + each(
        count, lambda i: f"ds_read_b32 v4, v1 offset:{4 * i}\n v_mac_f32 v3, v4, v2\n") + "s_barrier\n"


# By name, the usual size and the body of a compute shader.
BODIES = {
    "early exits": (300, lambda n: exits(n) + "end: s_mov_b64 exec, -1\n"),
    "breaks of a loop": (150, lambda n: f"""
        v_and_b32 v4, 3, v3
      top:
        {exits(n)}
        v_add_i32 v4, vcc, -1, v4
        v_cmpx_lt_i32 vcc, 0, v4
        s_cbranch_execnz top
      end:
        s_mov_b64 exec, -1
      """),
    "guarded stores": (300, lambda n: each(n, lambda i: guarded(i, f"""
        s_mov_b32 s24, {256 * (i + 1)}
        buffer_store_dword v3, v1, s[0:3], s24 offen
        {WORK}"""))),
    "reads of LDS": (300, lambda n: 2 * lds_reads(n)),
    "reads of LDS in a loop": (400, lambda n: f"""
        s_mov_b32 s20, 0
      top:
        {lds_reads(n)}
        s_add_u32 s20, s20, 1
        s_cmp_lt_u32 s20, s10
        s_cbranch_scc1 top
      """),
    "calls": (400, lambda n: n * CALL),
    "calls between long branches": (200, lambda n: each(n, lambda i: CALL + guarded(i, 58 * WORK))),
    "descriptors": (4000, lambda n: each(n, lambda i: f"""
        s_load_dwordx4 s[20:23], s[8:9], {4 * i}
        buffer_load_dword v4, v1, s[20:23], 0 offen
        v_xor_b32 v3, v4, v3
      """)),
    "arms of a switch": (1600, switch),
}


def buffer_at(address, size):
    return [address, 0, size, RAW_WORDS]


def dispatch(assemble, body, descriptors):
    code = assemble(f"""
        s_mov_b32 m0, -1
        v_lshlrev_b32 v1, 2, v0
        buffer_load_dword v2, v1, s[4:7], 0 offen
        v_mov_b32 v3, v0
        {body}
        buffer_store_dword v3, v1, s[0:3], 0 offen
        s_endpgm
      callee:
        {WORK}
        s_setpc_b64 s[30:31]
      """)
    user_data = [*buffer_at(OUTPUT, 1 << 20), *buffer_at(INPUT, 256), TABLE, 0, 3, 5]
    table = b"".join(struct.pack("<4I", *buffer_at(BUFFERS + 256 * i, 256)) for i in range(descriptors))
    registers = {"COMPUTE_PGM_LO": CODE >> 8, "COMPUTE_PGM_RSRC1": MANY_REGISTERS,
                 "COMPUTE_PGM_RSRC2": 64 << 15 | len(user_data) << 1, "COMPUTE_NUM_THREAD_X": 64,
                 "COMPUTE_NUM_THREAD_Y": 1, "COMPUTE_NUM_THREAD_Z": 1}
    registers |= {f"COMPUTE_USER_DATA_{i}": word for i, word in enumerate(user_data)}
    return {"format": 1, "registers": registers, "dispatch": [1, 1, 1],
            "memory": [{"address": hex(CODE), "hex": code.hex()},
                       {"address": hex(TABLE), "hex": table.hex()}]}


def patch(assemble, count):
    """A hull shader with early exits, between two stages that do next to nothing."""
    programs = {
        "LS": "v_lshlrev_b32 v1, 4, v1\n ds_write_b32 v1, v0",
        "HS": f"""
            v_bfe_u32 v2, v1, 8, 5
            v_lshlrev_b32 v6, 4, v2
            ds_read_b32 v3, v6
            v_mov_b32 v4, 1.0
            v_mov_b32 v5, 1.0
            buffer_store_dwordx2 v[4:5], off, s[0:3], s5
            s_mov_b64 s[20:21], exec
            {exits(count)}
          end:
            s_mov_b64 exec, s[20:21]
            ds_write_b32 v6, v3 offset:8""",
        "VS": "ds_read_b32 v4, v2 offset:8\n exp pos0 v4, v0, v0, v0 done",
    }
    registers = {"VGT_SHADER_STAGES_EN": 0x45, "VGT_LS_HS_CONFIG": 16 << 14 | 16 << 8,
                 "VGT_TF_PARAM": 32, "SPI_SHADER_PGM_RSRC2_HS": 5 << 1, "SPI_SHADER_POS_FORMAT": 4}
    memory = []
    for number, (stage, text) in enumerate(programs.items()):
        address = CODE + (number << 24)
        registers |= {f"SPI_SHADER_PGM_LO_{stage}": address >> 8,
                      f"SPI_SHADER_PGM_RSRC1_{stage}": MANY_REGISTERS}
        memory.append({"address": hex(address),
                       "hex": assemble(f"s_mov_b32 m0, -1\n{text}\ns_endpgm\n").hex()})
    return {"format": 1, "registers": registers, "memory": memory,
            "draw": {"topology": "patch_list", "vertices": 16, "width": 8, "height": 8, "targets": []}}


def cases(assemble, scale):
    """The name, the count and the case of each shape, at `scale` times its usual size."""
    for name, (size, body) in BODIES.items():
        count = size * scale
        yield name, count, dispatch(assemble, body(count), count if name == "descriptors" else 1)
    yield "early exits of a hull shader", 200 * scale, patch(assemble, 200 * scale)
