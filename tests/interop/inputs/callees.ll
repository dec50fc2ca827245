; The parts of the convention that C does not reach.
target triple = "amdgcn-amd-amdhsa"

define i32 @by_value(<31 x i32> %fill, i8 signext %byte, ptr addrspace(5) byval([3 x i8]) align 1 %bytes,
                     ptr addrspace(5) byval([5 x i32]) align 16 %words, i16 %half, i1 %flag) {
  %last = getelementptr i8, ptr addrspace(5) %bytes, i32 2
  %a = load i8, ptr addrspace(5) %last
  %fifth = getelementptr i32, ptr addrspace(5) %words, i32 4
  %b = load volatile i32, ptr addrspace(5) %fifth
  store volatile i32 0, ptr addrspace(5) %fifth
  %c = extractelement <31 x i32> %fill, i32 30
  %a32 = zext i8 %a to i32
  %d = sext i8 %byte to i32
  %e = zext i16 %half to i32
  %f = zext i1 %flag to i32
  %s1 = add i32 %a32, %b
  %s2 = add i32 %s1, %c
  %s3 = add i32 %s2, %d
  %s4 = add i32 %s3, %e
  %s5 = add i32 %s4, %f
  ret i32 %s5
}

define i32 @in_registers(i32 inreg %a, i32 %b, <5 x i32> inreg %c, i64 inreg %d, i16 inreg %e) {
  %c4 = extractelement <5 x i32> %c, i32 4
  %shifted = lshr i64 %d, 32
  %high = trunc i64 %shifted to i32
  %e32 = zext i16 %e to i32
  %s1 = mul i32 %a, %b
  %s2 = add i32 %s1, %c4
  %s3 = add i32 %s2, %high
  %s4 = add i32 %s3, %e32
  ret i32 %s4
}

define { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> } @odd_types({ <3 x i1>, <2 x bfloat>, i48, <3 x i8>, i1 } %in) {
  %e = extractvalue { <3 x i1>, <2 x bfloat>, i48, <3 x i8>, i1 } %in, 0
  %d = extractvalue { <3 x i1>, <2 x bfloat>, i48, <3 x i8>, i1 } %in, 1
  %c = extractvalue { <3 x i1>, <2 x bfloat>, i48, <3 x i8>, i1 } %in, 2
  %b = extractvalue { <3 x i1>, <2 x bfloat>, i48, <3 x i8>, i1 } %in, 3
  %a = extractvalue { <3 x i1>, <2 x bfloat>, i48, <3 x i8>, i1 } %in, 4
  %r0 = insertvalue { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> } poison, i1 %a, 0
  %r1 = insertvalue { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> } %r0, <3 x i8> %b, 1
  %r2 = insertvalue { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> } %r1, i48 %c, 2
  %r3 = insertvalue { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> } %r2, <2 x bfloat> %d, 3
  %r4 = insertvalue { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> } %r3, <3 x i1> %e, 4
  ret { i1, <3 x i8>, i48, <2 x bfloat>, <3 x i1> } %r4
}
