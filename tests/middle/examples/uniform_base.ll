; The uniform part of an index joins the base, and what is left fits in 32 bits.
; expect 0: i64 = add
; expect 1: ptradd divergent
; expect 1: i32 = shl divergent
define amdgpu_kernel void @test(ptr addrspace(1) %out, i64 %start) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %index = add i64 %start, %wide
  %element = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 0, ptr addrspace(1) %element
  ret void
}
