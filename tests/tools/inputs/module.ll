; Kernel arguments of many kinds, variables of each section, an alias and a call.
@constants = protected addrspace(4) constant [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@pointer = addrspace(1) global ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @constants, i32 2)
@zeros = hidden addrspace(1) global [8 x i32] zeroinitializer
@shared = internal addrspace(3) global [64 x i32] poison
@other_name = alias i32 (i32), ptr @look_up

define i32 @look_up(i32 %index) noinline {
  %base = load ptr addrspace(4), ptr addrspace(1) @pointer
  %address = getelementptr i32, ptr addrspace(4) %base, i32 %index
  %value = load i32, ptr addrspace(4) %address
  ret i32 %value
}

define amdgpu_kernel void @calls(ptr addrspace(1) %out, i32 %index) {
  %value = call i32 @look_up(i32 %index)
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @arguments(ptr addrspace(1) noalias writeonly %out, i8 %true, <3 x i16> %"12",
                                     ptr addrspace(3) align 16 %local, ptr addrspace(4) byref([5 x i64]) %"a: b",
                                     ptr %flat) #0 !reqd_work_group_size !0 {
  %slot = getelementptr i32, ptr addrspace(3) @shared, i8 %true
  store volatile i32 1, ptr addrspace(3) %slot
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-heap-ptr" "uniform-work-group-size"="true" }
!0 = !{i32 64, i32 1, i32 1}
