; LLVM takes an unknown llvm.* name for an external function.
define void @stop() {
  call void @llvm.trp()
  ret void
}

declare void @llvm.trp()
