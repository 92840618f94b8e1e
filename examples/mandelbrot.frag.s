; Colours each pixel by how soon z = z * z + c escapes. The wave loops until its last pixel has
; escaped, or 64 times.
;
; s0      the size of a pixel
; s1, s2  c at the top left corner
; v2, v3  the pixel's centre

    v_mul_f32 v2, s0, v2
    v_mul_f32 v3, s0, v3
    v_add_f32 v2, s1, v2                ; c
    v_add_f32 v3, s2, v3
    v_mov_b32 v4, 0                     ; z
    v_mov_b32 v5, 0
    v_mov_b32 v6, 0                     ; rounds survived
    s_mov_b64 s[4:5], exec
    s_mov_b32 s6, 0
round:
    v_mul_f32 v7, v4, v4
    v_mul_f32 v8, v5, v5
    v_add_f32 v9, v7, v8
    v_cmp_gt_f32 vcc, 4.0, v9
    s_and_b64 exec, exec, vcc
    s_cbranch_execz shade
    v_mul_f32 v5, v4, v5
    v_mad_f32 v5, v5, 2.0, v3
    v_sub_f32 v4, v7, v8
    v_add_f32 v4, v4, v2
    v_add_f32 v6, 1.0, v6
    s_add_u32 s6, s6, 1
    s_cmp_lt_u32 s6, 64
    s_cbranch_scc1 round
shade:
    s_mov_b64 exec, s[4:5]
    v_mul_f32 v6, 0x3c800000, v6        ; t = rounds / 64
    v_sub_f32 v7, 1.0, v6               ; u = 1 - t
    v_mul_f32 v8, v6, v7
    v_mul_f32 v0, v6, v6
    v_mul_f32 v0, v0, v8
    v_mul_f32 v0, 0x41100000, v0        ; red = 9 t t t u
    v_mul_f32 v1, v8, v8
    v_mul_f32 v1, 0x41700000, v1        ; green = 15 t t u u
    v_mul_f32 v2, v7, v7
    v_mul_f32 v2, v2, v8
    v_mul_f32 v2, 0x41080000, v2        ; blue = 8.5 t u u u
    v_mov_b32 v3, 1.0
    exp mrt0 v0, v1, v2, v3 done vm
    s_endpgm
