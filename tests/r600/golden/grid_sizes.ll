; The nine sizes of the grid are the first nine words of the argument buffer.
; cpu: cypress
define amdgpu_kernel void @sizes() {
  %ngroups.x = call i32 @llvm.r600.read.ngroups.x()
  store volatile i32 %ngroups.x, ptr addrspace(3) null
  %ngroups.y = call i32 @llvm.r600.read.ngroups.y()
  store volatile i32 %ngroups.y, ptr addrspace(3) null
  %ngroups.z = call i32 @llvm.r600.read.ngroups.z()
  store volatile i32 %ngroups.z, ptr addrspace(3) null
  %global.size.x = call i32 @llvm.r600.read.global.size.x()
  store volatile i32 %global.size.x, ptr addrspace(3) null
  %global.size.y = call i32 @llvm.r600.read.global.size.y()
  store volatile i32 %global.size.y, ptr addrspace(3) null
  %global.size.z = call i32 @llvm.r600.read.global.size.z()
  store volatile i32 %global.size.z, ptr addrspace(3) null
  %local.size.x = call i32 @llvm.r600.read.local.size.x()
  store volatile i32 %local.size.x, ptr addrspace(3) null
  %local.size.y = call i32 @llvm.r600.read.local.size.y()
  store volatile i32 %local.size.y, ptr addrspace(3) null
  %local.size.z = call i32 @llvm.r600.read.local.size.z()
  store volatile i32 %local.size.z, ptr addrspace(3) null
  ret void
}
; expect: ALU 8, @2, KC0[CB0:0-32], KC1[]
; expect: CF_END
; expect: ALU clause starting at 2:
; expect:   LDS_WRITE * 0.0, KC0[0].X,
; expect:   LDS_WRITE * 0.0, KC0[0].Y,
; expect:   LDS_WRITE * 0.0, KC0[0].Z,
; expect:   LDS_WRITE * 0.0, KC0[0].W,
; expect:   LDS_WRITE * 0.0, KC0[1].X,
; expect:   LDS_WRITE * 0.0, KC0[1].Y,
; expect:   LDS_WRITE * 0.0, KC0[1].Z,
; expect:   LDS_WRITE * 0.0, KC0[1].W,
; expect:   LDS_WRITE * 0.0, KC0[2].X,
