; Each kernel writes one word for each work-item. The answers are in test_calls.py.
target triple = "amdgcn-amd-amdhsa"

%In = type { <3 x i1>, <2 x bfloat>, i48, <3 x i8>, i1 }
%Out = type { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> }

declare i32 @by_value(<31 x i32>, i8 signext, ptr addrspace(5) byval([3 x i8]) align 1,
                      ptr addrspace(5) byval([5 x i32]) align 16, i16, i1)
declare i32 @in_registers(i32 inreg, i32, <5 x i32> inreg, i64 inreg, i16 inreg)
declare %Out @odd_types(%In)

define amdgpu_kernel void @passes_by_value(ptr addrspace(1) %out) {
  call void asm sideeffect "", "~{v63},~{s95}"()
  %bytes = alloca [3 x i8], align 1, addrspace(5)
  %words = alloca [5 x i32], align 16, addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %last = getelementptr i8, ptr addrspace(5) %bytes, i32 2
  store i8 200, ptr addrspace(5) %last
  %fifth = getelementptr i32, ptr addrspace(5) %words, i32 4
  store i32 %x, ptr addrspace(5) %fifth
  %fill = insertelement <31 x i32> zeroinitializer, i32 1000, i32 30
  %odd = trunc i32 %x to i1
  %result = call i32 @by_value(<31 x i32> %fill, i8 signext -3, ptr addrspace(5) byval([3 x i8]) align 1 %bytes,
                               ptr addrspace(5) byval([5 x i32]) align 16 %words, i16 40000, i1 %odd)
  %kept = load volatile i32, ptr addrspace(5) %fifth
  %sum = add i32 %result, %kept
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @passes_in_registers(ptr addrspace(1) %out) {
  call void asm sideeffect "", "~{v63},~{s95}"()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @in_registers(i32 inreg 7, i32 %x, <5 x i32> inreg <i32 1, i32 2, i32 3, i32 4, i32 500>,
                                   i64 inreg u0x3000000001, i16 inreg 9000)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %result, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @passes_odd_types(ptr addrspace(1) %out) {
  call void asm sideeffect "", "~{v63},~{s95}"()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %x to i1
  %in = insertvalue %In { <3 x i1> <i1 0, i1 0, i1 1>, <2 x bfloat> <bfloat 1.0, bfloat 2.0>, i48 u0x500000000,
                          <3 x i8> <i8 1, i8 2, i8 30>, i1 0 }, i1 %odd, 4
  %result = call %Out @odd_types(%In %in)
  %flag = extractvalue %Out %result, 0
  %bytes = extractvalue %Out %result, 1
  %wide = extractvalue %Out %result, 2
  %pair = extractvalue %Out %result, 3
  %flags = extractvalue %Out %result, 4
  %byte = extractelement <3 x i8> %bytes, i32 2
  %high = lshr i48 %wide, 32
  %bits = bitcast <3 x i1> %flags to i3
  %a = zext i1 %flag to i32
  %b = zext i8 %byte to i32
  %c = trunc i48 %high to i32
  %d = bitcast <2 x bfloat> %pair to i32
  %e = zext i3 %bits to i32
  %s1 = add i32 %a, %b
  %s2 = add i32 %s1, %c
  %s3 = add i32 %s2, %d
  %s4 = add i32 %s3, %e
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %s4, ptr addrspace(1) %place
  ret void
}
