; Jacobi stencil as IR: jacobi2d.c from clang -O0 -g, with two statements in a time loop.
; ModuleID = 'jacobi2d.c'
source_filename = "jacobi2d.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @jacobi2d(i32 noundef %steps, i32 noundef %n, ptr noundef %U, ptr noundef %V) #0 !dbg !10 {
entry:
  %steps.addr = alloca i32, align 4
  %n.addr = alloca i32, align 4
  %U.addr = alloca ptr, align 8
  %V.addr = alloca ptr, align 8
  %t = alloca i32, align 4
  %i = alloca i32, align 4
  %j = alloca i32, align 4
  %k = alloca i32, align 4
  %l = alloca i32, align 4
  store i32 %steps, ptr %steps.addr, align 4
    #dbg_declare(ptr %steps.addr, !20, !DIExpression(), !21)
  store i32 %n, ptr %n.addr, align 4
    #dbg_declare(ptr %n.addr, !22, !DIExpression(), !23)
  store ptr %U, ptr %U.addr, align 8
    #dbg_declare(ptr %U.addr, !24, !DIExpression(), !25)
  store ptr %V, ptr %V.addr, align 8
    #dbg_declare(ptr %V.addr, !26, !DIExpression(), !27)
  %0 = load i32, ptr %n.addr, align 4, !dbg !28
  %1 = zext i32 %0 to i64
  %2 = load i32, ptr %n.addr, align 4, !dbg !29
  %3 = zext i32 %2 to i64
  %4 = load i32, ptr %n.addr, align 4, !dbg !30
  %5 = zext i32 %4 to i64
  %6 = load i32, ptr %n.addr, align 4, !dbg !31
  %7 = zext i32 %6 to i64
    #dbg_declare(ptr %t, !32, !DIExpression(), !34)
  store i32 0, ptr %t, align 4, !dbg !34
  br label %for.cond, !dbg !35

for.cond:                                         ; preds = %for.inc77, %entry
  %8 = load i32, ptr %t, align 4, !dbg !36
  %9 = load i32, ptr %steps.addr, align 4, !dbg !38
  %cmp = icmp slt i32 %8, %9, !dbg !39
  br i1 %cmp, label %for.body, label %for.end79, !dbg !40

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %i, !41, !DIExpression(), !44)
  store i32 1, ptr %i, align 4, !dbg !44
  br label %for.cond1, !dbg !45

for.cond1:                                        ; preds = %for.inc32, %for.body
  %10 = load i32, ptr %i, align 4, !dbg !46
  %11 = load i32, ptr %n.addr, align 4, !dbg !48
  %sub = sub nsw i32 %11, 1, !dbg !49
  %cmp2 = icmp slt i32 %10, %sub, !dbg !50
  br i1 %cmp2, label %for.body3, label %for.end34, !dbg !51

for.body3:                                        ; preds = %for.cond1
    #dbg_declare(ptr %j, !52, !DIExpression(), !54)
  store i32 1, ptr %j, align 4, !dbg !54
  br label %for.cond4, !dbg !55

for.cond4:                                        ; preds = %for.inc, %for.body3
  %12 = load i32, ptr %j, align 4, !dbg !56
  %13 = load i32, ptr %n.addr, align 4, !dbg !58
  %sub5 = sub nsw i32 %13, 1, !dbg !59
  %cmp6 = icmp slt i32 %12, %sub5, !dbg !60
  br i1 %cmp6, label %for.body7, label %for.end, !dbg !61

for.body7:                                        ; preds = %for.cond4
  %14 = load ptr, ptr %U.addr, align 8, !dbg !62
  %15 = load i32, ptr %i, align 4, !dbg !63
  %sub8 = sub nsw i32 %15, 1, !dbg !64
  %idxprom = sext i32 %sub8 to i64, !dbg !62
  %16 = mul nsw i64 %idxprom, %3, !dbg !62
  %arrayidx = getelementptr inbounds double, ptr %14, i64 %16, !dbg !62
  %17 = load i32, ptr %j, align 4, !dbg !65
  %idxprom9 = sext i32 %17 to i64, !dbg !62
  %arrayidx10 = getelementptr inbounds double, ptr %arrayidx, i64 %idxprom9, !dbg !62
  %18 = load double, ptr %arrayidx10, align 8, !dbg !62
  %19 = load ptr, ptr %U.addr, align 8, !dbg !66
  %20 = load i32, ptr %i, align 4, !dbg !67
  %add = add nsw i32 %20, 1, !dbg !68
  %idxprom11 = sext i32 %add to i64, !dbg !66
  %21 = mul nsw i64 %idxprom11, %3, !dbg !66
  %arrayidx12 = getelementptr inbounds double, ptr %19, i64 %21, !dbg !66
  %22 = load i32, ptr %j, align 4, !dbg !69
  %idxprom13 = sext i32 %22 to i64, !dbg !66
  %arrayidx14 = getelementptr inbounds double, ptr %arrayidx12, i64 %idxprom13, !dbg !66
  %23 = load double, ptr %arrayidx14, align 8, !dbg !66
  %add15 = fadd double %18, %23, !dbg !70
  %24 = load ptr, ptr %U.addr, align 8, !dbg !71
  %25 = load i32, ptr %i, align 4, !dbg !72
  %idxprom16 = sext i32 %25 to i64, !dbg !71
  %26 = mul nsw i64 %idxprom16, %3, !dbg !71
  %arrayidx17 = getelementptr inbounds double, ptr %24, i64 %26, !dbg !71
  %27 = load i32, ptr %j, align 4, !dbg !73
  %sub18 = sub nsw i32 %27, 1, !dbg !74
  %idxprom19 = sext i32 %sub18 to i64, !dbg !71
  %arrayidx20 = getelementptr inbounds double, ptr %arrayidx17, i64 %idxprom19, !dbg !71
  %28 = load double, ptr %arrayidx20, align 8, !dbg !71
  %add21 = fadd double %add15, %28, !dbg !75
  %29 = load ptr, ptr %U.addr, align 8, !dbg !76
  %30 = load i32, ptr %i, align 4, !dbg !77
  %idxprom22 = sext i32 %30 to i64, !dbg !76
  %31 = mul nsw i64 %idxprom22, %3, !dbg !76
  %arrayidx23 = getelementptr inbounds double, ptr %29, i64 %31, !dbg !76
  %32 = load i32, ptr %j, align 4, !dbg !78
  %add24 = add nsw i32 %32, 1, !dbg !79
  %idxprom25 = sext i32 %add24 to i64, !dbg !76
  %arrayidx26 = getelementptr inbounds double, ptr %arrayidx23, i64 %idxprom25, !dbg !76
  %33 = load double, ptr %arrayidx26, align 8, !dbg !76
  %add27 = fadd double %add21, %33, !dbg !80
  %mul = fmul double 2.500000e-01, %add27, !dbg !81
  %34 = load ptr, ptr %V.addr, align 8, !dbg !82
  %35 = load i32, ptr %i, align 4, !dbg !83
  %idxprom28 = sext i32 %35 to i64, !dbg !82
  %36 = mul nsw i64 %idxprom28, %7, !dbg !82
  %arrayidx29 = getelementptr inbounds double, ptr %34, i64 %36, !dbg !82
  %37 = load i32, ptr %j, align 4, !dbg !84
  %idxprom30 = sext i32 %37 to i64, !dbg !82
  %arrayidx31 = getelementptr inbounds double, ptr %arrayidx29, i64 %idxprom30, !dbg !82
  store double %mul, ptr %arrayidx31, align 8, !dbg !85
  br label %for.inc, !dbg !82

for.inc:                                          ; preds = %for.body7
  %38 = load i32, ptr %j, align 4, !dbg !86
  %inc = add nsw i32 %38, 1, !dbg !86
  store i32 %inc, ptr %j, align 4, !dbg !86
  br label %for.cond4, !dbg !87, !llvm.loop !88

for.end:                                          ; preds = %for.cond4
  br label %for.inc32, !dbg !89

for.inc32:                                        ; preds = %for.end
  %39 = load i32, ptr %i, align 4, !dbg !91
  %inc33 = add nsw i32 %39, 1, !dbg !91
  store i32 %inc33, ptr %i, align 4, !dbg !91
  br label %for.cond1, !dbg !92, !llvm.loop !93

for.end34:                                        ; preds = %for.cond1
    #dbg_declare(ptr %k, !95, !DIExpression(), !97)
  store i32 1, ptr %k, align 4, !dbg !97
  br label %for.cond35, !dbg !98

for.cond35:                                       ; preds = %for.inc74, %for.end34
  %40 = load i32, ptr %k, align 4, !dbg !99
  %41 = load i32, ptr %n.addr, align 4, !dbg !101
  %sub36 = sub nsw i32 %41, 1, !dbg !102
  %cmp37 = icmp slt i32 %40, %sub36, !dbg !103
  br i1 %cmp37, label %for.body38, label %for.end76, !dbg !104

for.body38:                                       ; preds = %for.cond35
    #dbg_declare(ptr %l, !105, !DIExpression(), !107)
  store i32 1, ptr %l, align 4, !dbg !107
  br label %for.cond39, !dbg !108

for.cond39:                                       ; preds = %for.inc71, %for.body38
  %42 = load i32, ptr %l, align 4, !dbg !109
  %43 = load i32, ptr %n.addr, align 4, !dbg !111
  %sub40 = sub nsw i32 %43, 1, !dbg !112
  %cmp41 = icmp slt i32 %42, %sub40, !dbg !113
  br i1 %cmp41, label %for.body42, label %for.end73, !dbg !114

for.body42:                                       ; preds = %for.cond39
  %44 = load ptr, ptr %V.addr, align 8, !dbg !115
  %45 = load i32, ptr %k, align 4, !dbg !116
  %sub43 = sub nsw i32 %45, 1, !dbg !117
  %idxprom44 = sext i32 %sub43 to i64, !dbg !115
  %46 = mul nsw i64 %idxprom44, %7, !dbg !115
  %arrayidx45 = getelementptr inbounds double, ptr %44, i64 %46, !dbg !115
  %47 = load i32, ptr %l, align 4, !dbg !118
  %idxprom46 = sext i32 %47 to i64, !dbg !115
  %arrayidx47 = getelementptr inbounds double, ptr %arrayidx45, i64 %idxprom46, !dbg !115
  %48 = load double, ptr %arrayidx47, align 8, !dbg !115
  %49 = load ptr, ptr %V.addr, align 8, !dbg !119
  %50 = load i32, ptr %k, align 4, !dbg !120
  %add48 = add nsw i32 %50, 1, !dbg !121
  %idxprom49 = sext i32 %add48 to i64, !dbg !119
  %51 = mul nsw i64 %idxprom49, %7, !dbg !119
  %arrayidx50 = getelementptr inbounds double, ptr %49, i64 %51, !dbg !119
  %52 = load i32, ptr %l, align 4, !dbg !122
  %idxprom51 = sext i32 %52 to i64, !dbg !119
  %arrayidx52 = getelementptr inbounds double, ptr %arrayidx50, i64 %idxprom51, !dbg !119
  %53 = load double, ptr %arrayidx52, align 8, !dbg !119
  %add53 = fadd double %48, %53, !dbg !123
  %54 = load ptr, ptr %V.addr, align 8, !dbg !124
  %55 = load i32, ptr %k, align 4, !dbg !125
  %idxprom54 = sext i32 %55 to i64, !dbg !124
  %56 = mul nsw i64 %idxprom54, %7, !dbg !124
  %arrayidx55 = getelementptr inbounds double, ptr %54, i64 %56, !dbg !124
  %57 = load i32, ptr %l, align 4, !dbg !126
  %sub56 = sub nsw i32 %57, 1, !dbg !127
  %idxprom57 = sext i32 %sub56 to i64, !dbg !124
  %arrayidx58 = getelementptr inbounds double, ptr %arrayidx55, i64 %idxprom57, !dbg !124
  %58 = load double, ptr %arrayidx58, align 8, !dbg !124
  %add59 = fadd double %add53, %58, !dbg !128
  %59 = load ptr, ptr %V.addr, align 8, !dbg !129
  %60 = load i32, ptr %k, align 4, !dbg !130
  %idxprom60 = sext i32 %60 to i64, !dbg !129
  %61 = mul nsw i64 %idxprom60, %7, !dbg !129
  %arrayidx61 = getelementptr inbounds double, ptr %59, i64 %61, !dbg !129
  %62 = load i32, ptr %l, align 4, !dbg !131
  %add62 = add nsw i32 %62, 1, !dbg !132
  %idxprom63 = sext i32 %add62 to i64, !dbg !129
  %arrayidx64 = getelementptr inbounds double, ptr %arrayidx61, i64 %idxprom63, !dbg !129
  %63 = load double, ptr %arrayidx64, align 8, !dbg !129
  %add65 = fadd double %add59, %63, !dbg !133
  %mul66 = fmul double 2.500000e-01, %add65, !dbg !134
  %64 = load ptr, ptr %U.addr, align 8, !dbg !135
  %65 = load i32, ptr %k, align 4, !dbg !136
  %idxprom67 = sext i32 %65 to i64, !dbg !135
  %66 = mul nsw i64 %idxprom67, %3, !dbg !135
  %arrayidx68 = getelementptr inbounds double, ptr %64, i64 %66, !dbg !135
  %67 = load i32, ptr %l, align 4, !dbg !137
  %idxprom69 = sext i32 %67 to i64, !dbg !135
  %arrayidx70 = getelementptr inbounds double, ptr %arrayidx68, i64 %idxprom69, !dbg !135
  store double %mul66, ptr %arrayidx70, align 8, !dbg !138
  br label %for.inc71, !dbg !135

for.inc71:                                        ; preds = %for.body42
  %68 = load i32, ptr %l, align 4, !dbg !139
  %inc72 = add nsw i32 %68, 1, !dbg !139
  store i32 %inc72, ptr %l, align 4, !dbg !139
  br label %for.cond39, !dbg !140, !llvm.loop !141

for.end73:                                        ; preds = %for.cond39
  br label %for.inc74, !dbg !142

for.inc74:                                        ; preds = %for.end73
  %69 = load i32, ptr %k, align 4, !dbg !143
  %inc75 = add nsw i32 %69, 1, !dbg !143
  store i32 %inc75, ptr %k, align 4, !dbg !143
  br label %for.cond35, !dbg !144, !llvm.loop !145

for.end76:                                        ; preds = %for.cond35
  br label %for.inc77, !dbg !147

for.inc77:                                        ; preds = %for.end76
  %70 = load i32, ptr %t, align 4, !dbg !148
  %inc78 = add nsw i32 %70, 1, !dbg !148
  store i32 %inc78, ptr %t, align 4, !dbg !148
  br label %for.cond, !dbg !149, !llvm.loop !150

for.end79:                                        ; preds = %for.cond
  ret void, !dbg !152
}

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}
!llvm.ident = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "jacobi2d.c", directory: ".", checksumkind: CSK_MD5, checksum: "30baa1f4bf545fc309f96ff93427b4cd")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!10 = distinct !DISubprogram(name: "jacobi2d", scope: !1, file: !1, line: 2, type: !11, scopeLine: 2, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !19)
!11 = !DISubroutineType(types: !12)
!12 = !{null, !13, !13, !14, !14}
!13 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!15 = !DICompositeType(tag: DW_TAG_array_type, baseType: !16, elements: !17)
!16 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!17 = !{!18}
!18 = !DISubrange(count: -1)
!19 = !{}
!20 = !DILocalVariable(name: "steps", arg: 1, scope: !10, file: !1, line: 2, type: !13)
!21 = !DILocation(line: 2, column: 19, scope: !10)
!22 = !DILocalVariable(name: "n", arg: 2, scope: !10, file: !1, line: 2, type: !13)
!23 = !DILocation(line: 2, column: 30, scope: !10)
!24 = !DILocalVariable(name: "U", arg: 3, scope: !10, file: !1, line: 2, type: !14)
!25 = !DILocation(line: 2, column: 40, scope: !10)
!26 = !DILocalVariable(name: "V", arg: 4, scope: !10, file: !1, line: 2, type: !14)
!27 = !DILocation(line: 2, column: 56, scope: !10)
!28 = !DILocation(line: 2, column: 42, scope: !10)
!29 = !DILocation(line: 2, column: 45, scope: !10)
!30 = !DILocation(line: 2, column: 58, scope: !10)
!31 = !DILocation(line: 2, column: 61, scope: !10)
!32 = !DILocalVariable(name: "t", scope: !33, file: !1, line: 3, type: !13)
!33 = distinct !DILexicalBlock(scope: !10, file: !1, line: 3, column: 3)
!34 = !DILocation(line: 3, column: 12, scope: !33)
!35 = !DILocation(line: 3, column: 8, scope: !33)
!36 = !DILocation(line: 3, column: 19, scope: !37)
!37 = distinct !DILexicalBlock(scope: !33, file: !1, line: 3, column: 3)
!38 = !DILocation(line: 3, column: 23, scope: !37)
!39 = !DILocation(line: 3, column: 21, scope: !37)
!40 = !DILocation(line: 3, column: 3, scope: !33)
!41 = !DILocalVariable(name: "i", scope: !42, file: !1, line: 4, type: !13)
!42 = distinct !DILexicalBlock(scope: !43, file: !1, line: 4, column: 5)
!43 = distinct !DILexicalBlock(scope: !37, file: !1, line: 3, column: 35)
!44 = !DILocation(line: 4, column: 14, scope: !42)
!45 = !DILocation(line: 4, column: 10, scope: !42)
!46 = !DILocation(line: 4, column: 21, scope: !47)
!47 = distinct !DILexicalBlock(scope: !42, file: !1, line: 4, column: 5)
!48 = !DILocation(line: 4, column: 25, scope: !47)
!49 = !DILocation(line: 4, column: 27, scope: !47)
!50 = !DILocation(line: 4, column: 23, scope: !47)
!51 = !DILocation(line: 4, column: 5, scope: !42)
!52 = !DILocalVariable(name: "j", scope: !53, file: !1, line: 5, type: !13)
!53 = distinct !DILexicalBlock(scope: !47, file: !1, line: 5, column: 7)
!54 = !DILocation(line: 5, column: 16, scope: !53)
!55 = !DILocation(line: 5, column: 12, scope: !53)
!56 = !DILocation(line: 5, column: 23, scope: !57)
!57 = distinct !DILexicalBlock(scope: !53, file: !1, line: 5, column: 7)
!58 = !DILocation(line: 5, column: 27, scope: !57)
!59 = !DILocation(line: 5, column: 29, scope: !57)
!60 = !DILocation(line: 5, column: 25, scope: !57)
!61 = !DILocation(line: 5, column: 7, scope: !53)
!62 = !DILocation(line: 6, column: 27, scope: !57)
!63 = !DILocation(line: 6, column: 29, scope: !57)
!64 = !DILocation(line: 6, column: 31, scope: !57)
!65 = !DILocation(line: 6, column: 36, scope: !57)
!66 = !DILocation(line: 6, column: 41, scope: !57)
!67 = !DILocation(line: 6, column: 43, scope: !57)
!68 = !DILocation(line: 6, column: 45, scope: !57)
!69 = !DILocation(line: 6, column: 50, scope: !57)
!70 = !DILocation(line: 6, column: 39, scope: !57)
!71 = !DILocation(line: 6, column: 55, scope: !57)
!72 = !DILocation(line: 6, column: 57, scope: !57)
!73 = !DILocation(line: 6, column: 60, scope: !57)
!74 = !DILocation(line: 6, column: 62, scope: !57)
!75 = !DILocation(line: 6, column: 53, scope: !57)
!76 = !DILocation(line: 6, column: 69, scope: !57)
!77 = !DILocation(line: 6, column: 71, scope: !57)
!78 = !DILocation(line: 6, column: 74, scope: !57)
!79 = !DILocation(line: 6, column: 76, scope: !57)
!80 = !DILocation(line: 6, column: 67, scope: !57)
!81 = !DILocation(line: 6, column: 24, scope: !57)
!82 = !DILocation(line: 6, column: 9, scope: !57)
!83 = !DILocation(line: 6, column: 11, scope: !57)
!84 = !DILocation(line: 6, column: 14, scope: !57)
!85 = !DILocation(line: 6, column: 17, scope: !57)
!86 = !DILocation(line: 5, column: 35, scope: !57)
!87 = !DILocation(line: 5, column: 7, scope: !57)
!88 = distinct !{!88, !61, !89, !90}
!89 = !DILocation(line: 6, column: 80, scope: !53)
!90 = !{!"llvm.loop.mustprogress"}
!91 = !DILocation(line: 4, column: 33, scope: !47)
!92 = !DILocation(line: 4, column: 5, scope: !47)
!93 = distinct !{!93, !51, !94, !90}
!94 = !DILocation(line: 6, column: 80, scope: !42)
!95 = !DILocalVariable(name: "k", scope: !96, file: !1, line: 7, type: !13)
!96 = distinct !DILexicalBlock(scope: !43, file: !1, line: 7, column: 5)
!97 = !DILocation(line: 7, column: 14, scope: !96)
!98 = !DILocation(line: 7, column: 10, scope: !96)
!99 = !DILocation(line: 7, column: 21, scope: !100)
!100 = distinct !DILexicalBlock(scope: !96, file: !1, line: 7, column: 5)
!101 = !DILocation(line: 7, column: 25, scope: !100)
!102 = !DILocation(line: 7, column: 27, scope: !100)
!103 = !DILocation(line: 7, column: 23, scope: !100)
!104 = !DILocation(line: 7, column: 5, scope: !96)
!105 = !DILocalVariable(name: "l", scope: !106, file: !1, line: 8, type: !13)
!106 = distinct !DILexicalBlock(scope: !100, file: !1, line: 8, column: 7)
!107 = !DILocation(line: 8, column: 16, scope: !106)
!108 = !DILocation(line: 8, column: 12, scope: !106)
!109 = !DILocation(line: 8, column: 23, scope: !110)
!110 = distinct !DILexicalBlock(scope: !106, file: !1, line: 8, column: 7)
!111 = !DILocation(line: 8, column: 27, scope: !110)
!112 = !DILocation(line: 8, column: 29, scope: !110)
!113 = !DILocation(line: 8, column: 25, scope: !110)
!114 = !DILocation(line: 8, column: 7, scope: !106)
!115 = !DILocation(line: 9, column: 27, scope: !110)
!116 = !DILocation(line: 9, column: 29, scope: !110)
!117 = !DILocation(line: 9, column: 31, scope: !110)
!118 = !DILocation(line: 9, column: 36, scope: !110)
!119 = !DILocation(line: 9, column: 41, scope: !110)
!120 = !DILocation(line: 9, column: 43, scope: !110)
!121 = !DILocation(line: 9, column: 45, scope: !110)
!122 = !DILocation(line: 9, column: 50, scope: !110)
!123 = !DILocation(line: 9, column: 39, scope: !110)
!124 = !DILocation(line: 9, column: 55, scope: !110)
!125 = !DILocation(line: 9, column: 57, scope: !110)
!126 = !DILocation(line: 9, column: 60, scope: !110)
!127 = !DILocation(line: 9, column: 62, scope: !110)
!128 = !DILocation(line: 9, column: 53, scope: !110)
!129 = !DILocation(line: 9, column: 69, scope: !110)
!130 = !DILocation(line: 9, column: 71, scope: !110)
!131 = !DILocation(line: 9, column: 74, scope: !110)
!132 = !DILocation(line: 9, column: 76, scope: !110)
!133 = !DILocation(line: 9, column: 67, scope: !110)
!134 = !DILocation(line: 9, column: 24, scope: !110)
!135 = !DILocation(line: 9, column: 9, scope: !110)
!136 = !DILocation(line: 9, column: 11, scope: !110)
!137 = !DILocation(line: 9, column: 14, scope: !110)
!138 = !DILocation(line: 9, column: 17, scope: !110)
!139 = !DILocation(line: 8, column: 35, scope: !110)
!140 = !DILocation(line: 8, column: 7, scope: !110)
!141 = distinct !{!141, !114, !142, !90}
!142 = !DILocation(line: 9, column: 80, scope: !106)
!143 = !DILocation(line: 7, column: 33, scope: !100)
!144 = !DILocation(line: 7, column: 5, scope: !100)
!145 = distinct !{!145, !104, !146, !90}
!146 = !DILocation(line: 9, column: 80, scope: !96)
!147 = !DILocation(line: 10, column: 3, scope: !43)
!148 = !DILocation(line: 3, column: 31, scope: !37)
!149 = !DILocation(line: 3, column: 3, scope: !37)
!150 = distinct !{!150, !40, !151, !90}
!151 = !DILocation(line: 10, column: 3, scope: !33)
!152 = !DILocation(line: 11, column: 1, scope: !10)
