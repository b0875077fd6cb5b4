; Matrix product as IR: matmul.c from clang -O0 -g, with the source's names recovered.
; ModuleID = 'matmul.c'
source_filename = "matmul.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @matmul(i32 noundef %n, ptr noundef %C, ptr noundef %A, ptr noundef %B) #0 !dbg !10 {
entry:
  %n.addr = alloca i32, align 4
  %C.addr = alloca ptr, align 8
  %A.addr = alloca ptr, align 8
  %B.addr = alloca ptr, align 8
  %i = alloca i32, align 4
  %j = alloca i32, align 4
  %k = alloca i32, align 4
  store i32 %n, ptr %n.addr, align 4
    #dbg_declare(ptr %n.addr, !20, !DIExpression(), !21)
  store ptr %C, ptr %C.addr, align 8
    #dbg_declare(ptr %C.addr, !22, !DIExpression(), !23)
  store ptr %A, ptr %A.addr, align 8
    #dbg_declare(ptr %A.addr, !24, !DIExpression(), !25)
  store ptr %B, ptr %B.addr, align 8
    #dbg_declare(ptr %B.addr, !26, !DIExpression(), !27)
  %0 = load i32, ptr %n.addr, align 4, !dbg !28
  %1 = zext i32 %0 to i64
  %2 = load i32, ptr %n.addr, align 4, !dbg !29
  %3 = zext i32 %2 to i64
  %4 = load i32, ptr %n.addr, align 4, !dbg !30
  %5 = zext i32 %4 to i64
  %6 = load i32, ptr %n.addr, align 4, !dbg !31
  %7 = zext i32 %6 to i64
  %8 = load i32, ptr %n.addr, align 4, !dbg !32
  %9 = zext i32 %8 to i64
  %10 = load i32, ptr %n.addr, align 4, !dbg !33
  %11 = zext i32 %10 to i64
    #dbg_declare(ptr %i, !34, !DIExpression(), !36)
  store i32 0, ptr %i, align 4, !dbg !36
  br label %for.cond, !dbg !37

for.cond:                                         ; preds = %for.inc20, %entry
  %12 = load i32, ptr %i, align 4, !dbg !38
  %13 = load i32, ptr %n.addr, align 4, !dbg !40
  %cmp = icmp slt i32 %12, %13, !dbg !41
  br i1 %cmp, label %for.body, label %for.end22, !dbg !42

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %j, !43, !DIExpression(), !45)
  store i32 0, ptr %j, align 4, !dbg !45
  br label %for.cond1, !dbg !46

for.cond1:                                        ; preds = %for.inc17, %for.body
  %14 = load i32, ptr %j, align 4, !dbg !47
  %15 = load i32, ptr %n.addr, align 4, !dbg !49
  %cmp2 = icmp slt i32 %14, %15, !dbg !50
  br i1 %cmp2, label %for.body3, label %for.end19, !dbg !51

for.body3:                                        ; preds = %for.cond1
    #dbg_declare(ptr %k, !52, !DIExpression(), !54)
  store i32 0, ptr %k, align 4, !dbg !54
  br label %for.cond4, !dbg !55

for.cond4:                                        ; preds = %for.inc, %for.body3
  %16 = load i32, ptr %k, align 4, !dbg !56
  %17 = load i32, ptr %n.addr, align 4, !dbg !58
  %cmp5 = icmp slt i32 %16, %17, !dbg !59
  br i1 %cmp5, label %for.body6, label %for.end, !dbg !60

for.body6:                                        ; preds = %for.cond4
  %18 = load ptr, ptr %A.addr, align 8, !dbg !61
  %19 = load i32, ptr %i, align 4, !dbg !62
  %idxprom = sext i32 %19 to i64, !dbg !61
  %20 = mul nsw i64 %idxprom, %7, !dbg !61
  %arrayidx = getelementptr inbounds double, ptr %18, i64 %20, !dbg !61
  %21 = load i32, ptr %k, align 4, !dbg !63
  %idxprom7 = sext i32 %21 to i64, !dbg !61
  %arrayidx8 = getelementptr inbounds double, ptr %arrayidx, i64 %idxprom7, !dbg !61
  %22 = load double, ptr %arrayidx8, align 8, !dbg !61
  %23 = load ptr, ptr %B.addr, align 8, !dbg !64
  %24 = load i32, ptr %k, align 4, !dbg !65
  %idxprom9 = sext i32 %24 to i64, !dbg !64
  %25 = mul nsw i64 %idxprom9, %11, !dbg !64
  %arrayidx10 = getelementptr inbounds double, ptr %23, i64 %25, !dbg !64
  %26 = load i32, ptr %j, align 4, !dbg !66
  %idxprom11 = sext i32 %26 to i64, !dbg !64
  %arrayidx12 = getelementptr inbounds double, ptr %arrayidx10, i64 %idxprom11, !dbg !64
  %27 = load double, ptr %arrayidx12, align 8, !dbg !64
  %28 = load ptr, ptr %C.addr, align 8, !dbg !67
  %29 = load i32, ptr %i, align 4, !dbg !68
  %idxprom13 = sext i32 %29 to i64, !dbg !67
  %30 = mul nsw i64 %idxprom13, %3, !dbg !67
  %arrayidx14 = getelementptr inbounds double, ptr %28, i64 %30, !dbg !67
  %31 = load i32, ptr %j, align 4, !dbg !69
  %idxprom15 = sext i32 %31 to i64, !dbg !67
  %arrayidx16 = getelementptr inbounds double, ptr %arrayidx14, i64 %idxprom15, !dbg !67
  %32 = load double, ptr %arrayidx16, align 8, !dbg !70
  %33 = call double @llvm.fmuladd.f64(double %22, double %27, double %32), !dbg !70
  store double %33, ptr %arrayidx16, align 8, !dbg !70
  br label %for.inc, !dbg !67

for.inc:                                          ; preds = %for.body6
  %34 = load i32, ptr %k, align 4, !dbg !71
  %inc = add nsw i32 %34, 1, !dbg !71
  store i32 %inc, ptr %k, align 4, !dbg !71
  br label %for.cond4, !dbg !72, !llvm.loop !73

for.end:                                          ; preds = %for.cond4
  br label %for.inc17, !dbg !74

for.inc17:                                        ; preds = %for.end
  %35 = load i32, ptr %j, align 4, !dbg !76
  %inc18 = add nsw i32 %35, 1, !dbg !76
  store i32 %inc18, ptr %j, align 4, !dbg !76
  br label %for.cond1, !dbg !77, !llvm.loop !78

for.end19:                                        ; preds = %for.cond1
  br label %for.inc20, !dbg !79

for.inc20:                                        ; preds = %for.end19
  %36 = load i32, ptr %i, align 4, !dbg !80
  %inc21 = add nsw i32 %36, 1, !dbg !80
  store i32 %inc21, ptr %i, align 4, !dbg !80
  br label %for.cond, !dbg !81, !llvm.loop !82

for.end22:                                        ; preds = %for.cond
  ret void, !dbg !84
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #1

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}
!llvm.ident = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "matmul.c", directory: ".", checksumkind: CSK_MD5, checksum: "a99814afceb2dd58351a6cd4d3d01975")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!10 = distinct !DISubprogram(name: "matmul", scope: !1, file: !1, line: 2, type: !11, scopeLine: 2, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !19)
!11 = !DISubroutineType(types: !12)
!12 = !{null, !13, !14, !14, !14}
!13 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!15 = !DICompositeType(tag: DW_TAG_array_type, baseType: !16, elements: !17)
!16 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!17 = !{!18}
!18 = !DISubrange(count: -1)
!19 = !{}
!20 = !DILocalVariable(name: "n", arg: 1, scope: !10, file: !1, line: 2, type: !13)
!21 = !DILocation(line: 2, column: 17, scope: !10)
!22 = !DILocalVariable(name: "C", arg: 2, scope: !10, file: !1, line: 2, type: !14)
!23 = !DILocation(line: 2, column: 27, scope: !10)
!24 = !DILocalVariable(name: "A", arg: 3, scope: !10, file: !1, line: 2, type: !14)
!25 = !DILocation(line: 2, column: 43, scope: !10)
!26 = !DILocalVariable(name: "B", arg: 4, scope: !10, file: !1, line: 2, type: !14)
!27 = !DILocation(line: 2, column: 59, scope: !10)
!28 = !DILocation(line: 2, column: 29, scope: !10)
!29 = !DILocation(line: 2, column: 32, scope: !10)
!30 = !DILocation(line: 2, column: 45, scope: !10)
!31 = !DILocation(line: 2, column: 48, scope: !10)
!32 = !DILocation(line: 2, column: 61, scope: !10)
!33 = !DILocation(line: 2, column: 64, scope: !10)
!34 = !DILocalVariable(name: "i", scope: !35, file: !1, line: 3, type: !13)
!35 = distinct !DILexicalBlock(scope: !10, file: !1, line: 3, column: 3)
!36 = !DILocation(line: 3, column: 12, scope: !35)
!37 = !DILocation(line: 3, column: 8, scope: !35)
!38 = !DILocation(line: 3, column: 19, scope: !39)
!39 = distinct !DILexicalBlock(scope: !35, file: !1, line: 3, column: 3)
!40 = !DILocation(line: 3, column: 23, scope: !39)
!41 = !DILocation(line: 3, column: 21, scope: !39)
!42 = !DILocation(line: 3, column: 3, scope: !35)
!43 = !DILocalVariable(name: "j", scope: !44, file: !1, line: 4, type: !13)
!44 = distinct !DILexicalBlock(scope: !39, file: !1, line: 4, column: 5)
!45 = !DILocation(line: 4, column: 14, scope: !44)
!46 = !DILocation(line: 4, column: 10, scope: !44)
!47 = !DILocation(line: 4, column: 21, scope: !48)
!48 = distinct !DILexicalBlock(scope: !44, file: !1, line: 4, column: 5)
!49 = !DILocation(line: 4, column: 25, scope: !48)
!50 = !DILocation(line: 4, column: 23, scope: !48)
!51 = !DILocation(line: 4, column: 5, scope: !44)
!52 = !DILocalVariable(name: "k", scope: !53, file: !1, line: 5, type: !13)
!53 = distinct !DILexicalBlock(scope: !48, file: !1, line: 5, column: 7)
!54 = !DILocation(line: 5, column: 16, scope: !53)
!55 = !DILocation(line: 5, column: 12, scope: !53)
!56 = !DILocation(line: 5, column: 23, scope: !57)
!57 = distinct !DILexicalBlock(scope: !53, file: !1, line: 5, column: 7)
!58 = !DILocation(line: 5, column: 27, scope: !57)
!59 = !DILocation(line: 5, column: 25, scope: !57)
!60 = !DILocation(line: 5, column: 7, scope: !53)
!61 = !DILocation(line: 6, column: 20, scope: !57)
!62 = !DILocation(line: 6, column: 22, scope: !57)
!63 = !DILocation(line: 6, column: 25, scope: !57)
!64 = !DILocation(line: 6, column: 30, scope: !57)
!65 = !DILocation(line: 6, column: 32, scope: !57)
!66 = !DILocation(line: 6, column: 35, scope: !57)
!67 = !DILocation(line: 6, column: 9, scope: !57)
!68 = !DILocation(line: 6, column: 11, scope: !57)
!69 = !DILocation(line: 6, column: 14, scope: !57)
!70 = !DILocation(line: 6, column: 17, scope: !57)
!71 = !DILocation(line: 5, column: 31, scope: !57)
!72 = !DILocation(line: 5, column: 7, scope: !57)
!73 = distinct !{!73, !60, !74, !75}
!74 = !DILocation(line: 6, column: 36, scope: !53)
!75 = !{!"llvm.loop.mustprogress"}
!76 = !DILocation(line: 4, column: 29, scope: !48)
!77 = !DILocation(line: 4, column: 5, scope: !48)
!78 = distinct !{!78, !51, !79, !75}
!79 = !DILocation(line: 6, column: 36, scope: !44)
!80 = !DILocation(line: 3, column: 27, scope: !39)
!81 = !DILocation(line: 3, column: 3, scope: !39)
!82 = distinct !{!82, !42, !83, !75}
!83 = !DILocation(line: 6, column: 36, scope: !35)
!84 = !DILocation(line: 7, column: 1, scope: !10)
