; Loads behind short branches, whose uses are put off: on one side, on both, in the blocks between, and up to a load
; that needs an earlier one for its address.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %has.first = icmp ult i32 %id, 40
  br i1 %has.first, label %first, label %after.first
first:
  %a = load i8, ptr addrspace(1) %own
  %with.a = insertelement <4 x i8> <i8 1, i8 2, i8 3, i8 4>, i8 %a, i32 2
  br label %after.first
after.first:
  %bytes = phi <4 x i8> [ %with.a, %first ], [ splat (i8 9), %entry ]
  %word = bitcast <4 x i8> %bytes to i32
  %is.odd = trunc i32 %id to i1
  br i1 %is.odd, label %odd, label %even
odd:
  %b.at = getelementptr i32, ptr addrspace(1) %own, i32 100
  %b = load i64, ptr addrspace(1) %b.at, align 4
  %b.high = lshr i64 %b, 40
  %b.word = trunc i64 %b.high to i32
  %weight = mul i32 %id, %id
  %from.odd = mul i32 %b.word, %weight
  br label %after.second
even:
  %c.at = getelementptr i32, ptr addrspace(1) %own, i32 200
  %c = load i32, ptr addrspace(1) %c.at
  %from.even = xor i32 %c, %word
  br label %after.second
after.second:
  %second = phi i32 [ %from.odd, %odd ], [ %from.even, %even ]
  %sum = add i32 %second, %word
  %has.third = icmp ugt i32 %id, 50
  br i1 %has.third, label %third, label %after.third
third:
  %d.at = getelementptr i32, ptr addrspace(1) %own, i32 300
  %d = load i64, ptr addrspace(1) %d.at, align 4
  br label %after.third
after.third:
  %wide = phi i64 [ %d, %third ], [ 5, %after.second ]
  %low = trunc i64 %wide to i32
  %total = sub i32 %sum, %low
  %has.fourth = icmp ne i32 %id, 7
  br i1 %has.fourth, label %fourth, label %done
fourth:
  %index = and i32 %total, 1023
  %e.at = getelementptr i32, ptr addrspace(1) %in, i32 %index
  %e = load i32, ptr addrspace(1) %e.at
  %mixed = add i32 %e, %total
  br label %done
done:
  %result = phi i32 [ %mixed, %fourth ], [ %total, %after.third ]
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}
