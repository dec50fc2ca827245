; Every kind of instruction, in the syntax that LLVM 15 to 22 have in common.
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-n32:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

%pair = type { i8, [3 x i32] }

@table = protected addrspace(4) constant [2 x %pair] [%pair { i8 1, [3 x i32] [i32 2, i32 -3, i32 4] }, %pair zeroinitializer]
@text = private addrspace(4) constant [4 x i8] c"a\22b\00", align 1
@inner = addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4)
@wide = weak addrspace(1) global i128 -18446744073709551617, section "mine"
@shared = internal addrspace(3) global [64 x float] undef, align 16
@other = alias i32 (i32, ...), ptr @callee

define i32 @callee(i32 inreg %first, ...) noinline {
  ret i32 %first
}

define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %out, i32 %n, <2 x half> %halves) #0 !dbg !4 !reqd_work_group_size !7 {
entry:
  %slot = alloca %pair, align 8, addrspace(5)
  %many = alloca i32, i32 %n, align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !range !8, !dbg !6
  switch i32 %id, label %loop [ i32 1, label %done
                                i32 -2, label %done ]
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = phi ptr addrspace(3) [ getelementptr (i8, ptr addrspace(3) @shared, i32 8), %entry ], [ null, %loop ]
  %field = getelementptr inbounds %pair, ptr addrspace(1) %out, i32 %i, i32 1, i32 2
  %word = load volatile i32, ptr addrspace(1) %field, align 4, !tbaa !9
  %float = sitofp i32 %word to float
  %third = fdiv arcp contract float %float, 3.0, !fpmath !12
  %minus = fneg nnan float %third
  %less = fcmp olt float %minus, 0x3FB99999A0000000
  %chosen = select i1 %less, float %minus, float -0.0
  store atomic float %chosen, ptr addrspace(3) %place syncscope("workgroup") release, align 4
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %old = atomicrmw umax ptr addrspace(1) %out, i32 %id syncscope("agent-one-as") monotonic, align 4
  %swap = cmpxchg ptr addrspace(1) %out, i32 %old, i32 7 release acquire, align 4
  %seen = extractvalue { i32, i1 } %swap, 0
  fence syncscope("wavefront") acq_rel
  %whole = insertvalue %pair undef, i32 %seen, 1, 2
  store %pair %whole, ptr addrspace(5) %slot, align 8
  %low = extractelement <2 x half> %halves, i32 0
  %both = insertelement <2 x half> <half 0xH3C00, half undef>, half %low, i32 %n
  %four = shufflevector <2 x half> %both, <2 x half> zeroinitializer, <4 x i32> <i32 1, i32 undef, i32 0, i32 3>
  %bits = bitcast <4 x half> %four to i64
  %fixed = freeze i64 %bits
  %kept = call i64 asm sideeffect "; $0", "=v,0"(i64 %fixed)
  %answer = tail call i32 (i32, ...) @callee(i32 inreg 5, i64 %kept)
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) align 4 %many, ptr addrspace(4) align 1 @text, i32 4, i1 false)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memcpy.p5.p4.i32(ptr addrspace(5), ptr addrspace(4), i32, i1)

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="64,128" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.cl", directory: "/source")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "kernel", scope: !1, file: !1, line: 3, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocation(line: 12, column: 5, scope: !4)
!7 = !{i32 64, i32 2, i32 1}
!8 = !{i32 0, i32 64}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"root"}
!12 = !{float 2.5}
