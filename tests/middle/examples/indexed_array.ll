; A small array with a variable index is read by selects.
; expect 0: alloca
; expect 0: load
; expect 3: select
define float @test(<4 x float> %values, i32 %index) {
  %array = alloca [4 x float], align 16, addrspace(5)
  store <4 x float> %values, ptr addrspace(5) %array
  %element = getelementptr inbounds float, ptr addrspace(5) %array, i32 %index
  %value = load float, ptr addrspace(5) %element
  ret float %value
}
