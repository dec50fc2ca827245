; Written in the manner of GPUCompiler.jl's output: typed pointers, non-integral address spaces, an array's shape
; that is passed by reference and read through a flat pointer, indices from 1, and a bounds check that traps.
source_filename = "start"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:10:11:12:13"
target triple = "amdgcn-amd-amdhsa"

%array = type { [1 x i64], i64 }

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.trap()

define internal fastcc void @julia__throw_boundserror() noinline noreturn {
top:
  call void @llvm.trap()
  unreachable
}

define amdgpu_kernel void @_Z6scale_14ROCDeviceArray({ i64, i32 } %state, %array addrspace(4)* byref(%array) %given,
                                                     i8 addrspace(1)* %bytes, float %factor) {
conversion:
  %array = addrspacecast %array addrspace(4)* %given to %array*
  %lane = call i32 @llvm.amdgcn.workitem.id.x(), !range !0
  %from_one = add nuw nsw i32 %lane, 1
  %index = zext i32 %from_one to i64
  %length.place = getelementptr inbounds %array, %array* %array, i64 0, i32 1
  %length = load i64, i64* %length.place, align 8
  %is_outside = icmp slt i64 %length, %index
  br i1 %is_outside, label %fail, label %pass

fail:
  call fastcc void @julia__throw_boundserror()
  unreachable

pass:
  %data = bitcast i8 addrspace(1)* %bytes to float addrspace(1)*
  %place = getelementptr inbounds float, float addrspace(1)* %data, i32 %lane
  %old = load float, float addrspace(1)* %place, align 4
  %new = fmul float %old, %factor
  store float %new, float addrspace(1)* %place, align 4
  ret void
}

!0 = !{i32 0, i32 1024}
