; Counts the steps that the Collatz sequence takes from each of 1 to 256 down to 1. Lanes leave the
; loop at different times, and take different sides of the branch inside it.
;
; s[0:3]  the V# of the results
; s4      the workgroup
; v0      the thread

    s_lshl_b32 s4, s4, 6
    v_add_i32 v0, vcc, s4, v0           ; index
    v_add_i32 v1, vcc, 1, v0            ; n
    v_mov_b32 v2, 0                     ; steps
    s_mov_b64 s[6:7], exec
step:
    v_cmp_ne_u32 vcc, 1, v1
    s_and_b64 exec, exec, vcc
    s_cbranch_execz store
    v_and_b32 v3, 1, v1
    v_cmp_eq_u32 vcc, 1, v3
    s_and_saveexec_b64 s[8:9], vcc
    s_cbranch_execz even
    v_mul_lo_u32 v1, v1, 3
    v_add_i32 v1, vcc, 1, v1
even:
    s_andn2_b64 exec, s[8:9], exec
    v_lshrrev_b32 v1, 1, v1
    s_mov_b64 exec, s[8:9]
    v_add_i32 v2, vcc, 1, v2
    s_branch step
store:
    s_mov_b64 exec, s[6:7]
    buffer_store_dword v2, v0, s[0:3], 0 idxen
    s_endpgm
