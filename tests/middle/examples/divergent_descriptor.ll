; Only the word of a descriptor that differs between lanes is read from a lane, in a loop.
; expect 1: readfirstlane
; expect 2: br divergent
define float @test(i32 %address) {
  %descriptor = insertelement <4 x i32> <i32 0, i32 0, i32 64, i32 0>, i32 %address, i32 0
  %value = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %descriptor, i32 0, i32 0, i32 0)
  ret float %value
}
