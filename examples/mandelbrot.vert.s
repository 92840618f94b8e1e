; One triangle that covers the target: (-1, -1), (3, -1) and (-1, 3).
;
; v0  the vertex

    v_cmp_eq_u32 vcc, 1, v0
    v_mov_b32 v3, 0x40400000            ; 3.0
    v_cndmask_b32 v1, -1.0, v3, vcc
    v_cmp_eq_u32 vcc, 2, v0
    v_cndmask_b32 v2, -1.0, v3, vcc
    v_mov_b32 v3, 0
    v_mov_b32 v4, 1.0
    exp pos0 v1, v2, v3, v4 done
    s_endpgm
