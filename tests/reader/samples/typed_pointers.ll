; LLVM 15's typed pointers, and intrinsics that have since become instructions.
target triple = "amdgcn-amd-amdhsa"

%node = type { i32, %node addrspace(1)*, void (%node addrspace(1)*)* }

define i32 @visit(%node addrspace(1)* nocapture readonly %node, i32 addrspace(3)* %count) {
  %link = getelementptr %node, %node addrspace(1)* %node, i64 0, i32 2
  %action = load void (%node addrspace(1)*)*, void (%node addrspace(1)*)* addrspace(1)* %link, align 8
  call void %action(%node addrspace(1)* %node)
  %first = bitcast %node addrspace(1)* %node to i32 addrspace(1)*
  %limit = load i32, i32 addrspace(1)* %first, align 4
  %old = call i32 @llvm.amdgcn.atomic.inc.i32.p3i32(i32 addrspace(3)* %count, i32 %limit, i32 2, i32 0, i1 false)
  ret i32 %old
}

declare i32 @llvm.amdgcn.atomic.inc.i32.p3i32(i32 addrspace(3)*, i32, i32, i32, i1)
