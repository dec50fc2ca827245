; A phi is divergent after a divergent branch, but not where only a uniform branch within that one joins.
; expect 1: i32 = phi divergent
; expect 2: i32 = phi
define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 7
  br i1 %low, label %inside, label %outer_join
inside:
  %small = icmp ult i32 %n, 3
  br i1 %small, label %work, label %inner_join
work:
  store volatile i32 0, ptr addrspace(1) %out
  br label %inner_join
inner_join:
  %inner = phi i32 [ 1, %inside ], [ 2, %work ]
  br label %outer_join
outer_join:
  %outer = phi i32 [ 3, %entry ], [ %inner, %inner_join ]
  store i32 %outer, ptr addrspace(1) %out
  ret void
}
