# An example of each step. The window's tooltips and `espalier steps --markdown` are made from it,
# and tests/ui/help_test.cpp checks that each `before` and `after` is what Espalier prints.
#
#   use      When one wants the step, in Markdown. It follows the step's own help.
#   kernel   C, as the body of the function below.
#   options  For `espalier show`.
#   first    Steps that prepare the example.
#   step     The step itself. A step that only permits something is followed by what it permits.
#   view     code (the default); nodes, the tree of `show --raw` without the rows of loops and
#            leaves; or isl, the export without its comments.
#   before   The view after `first`. The default is the kernel itself.
#   after    The view after `step`. It must be the same on every machine. In both, a line of more
#            than 80 characters is cut to 72, and ends in "...".
#   halide, tvm, pluto   The nearest thing in that tool, in Markdown, if it has one.

function: >-
  void example(int n, int m, double a, double x[n], double y[n], double z[n],
  double A[n][n], double B[n][n], double C[n][n], float rgba[n][4])

groups:
  Loops:
    title: Reshaping loops
    text: These steps change which loops there are, and how they nest.
  Values:
    title: Changing what a loop counts
    text: >-
      A loop runs its instances in the order of its [value](#names). These steps change that value,
      mostly to make another step legal.
  Hoist:
    title: Moving work out of loops
    text: To *hoist* something is to move it out of a loop, so that it is done less often.
  Parallel:
    title: Threads and vectors
    text: >-
      These steps run iterations at the same time, or give the permission that this needs. The loop
      that runs so must not carry a [dependence](glossary.md#dependence).
  Code:
    title: Shaping the code
    text: >-
      These steps change how a loop is written out. Only `unroll-jam` changes the order of the
      instances.
  Storage:
    title: Changing the storage
    text: >-
      These steps put values in other places, to remove a dependence or to improve
      [locality](glossary.md#locality). Several need a [scratch array](glossary.md#pipeline), or one
      that is dead afterwards. [Techniques](techniques.md) shows them at work.
  Nodes:
    title: Editing nodes
    text: >-
      These steps edit the [schedule tree](glossary.md#schedule-tree) node by node, as isl's own
      functions do. You need them only to study or reproduce such trees. The examples show the tree
      as `show --raw` prints it, less the rows for loops and leaves.
  Automatic:
    title: Letting Espalier choose
    text: >-
      Each of these turns into plain steps, which get verdicts and can be edited.
      [Tuning](tuning.md) and [Starting points](starting-points.md) say more.

kernels:
  line: &line |
    for (int i = 0; i < n; i++)
      y[i] = 2 * x[i];
  hundred: &hundred |
    for (int i = 0; i < 100; i++)
      y[i] = 2 * x[i];
  grid: &grid |
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        A[i][j] = B[j][i];
  square: &square |
    for (int i = 0; i < 512; i++)
      for (int j = 0; j < 512; j++)
        A[i][j] = B[j][i];
  narrow: &narrow |
    for (int i = 0; i < 16; i++)
      for (int j = 0; j < 8; j++)
        A[i][j] = B[j][i];
  columns: &columns |
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        A[i][j] = 2 * B[i][j];
  twoLoops: &twoLoops |
    for (int i = 0; i < n; i++)
      y[i] = 2 * x[i];
    for (int j = 0; j < n; j++)
      z[j] = y[j] + 1;
  twoStatements: &twoStatements |
    for (int i = 0; i < n; i++) {
      y[i] = 0;
      z[i] = 1;
    }
  rowSums: &rowSums |
    for (int i = 0; i < n; i++) {
      y[i] = 0;
      for (int j = 0; j < n; j++)
        y[i] += A[i][j];
    }
  outerProduct: &outerProduct |
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        A[i][j] += a * x[i] * y[j];
  overlapping: &overlapping |
    for (int i = 0; i < 100; i++) {
      y[i] = 0;
      if (i >= 50)
        z[i] = 1;
    }
  temporary: &temporary |
    double t;
    for (int i = 0; i < n; i++) {
      t = x[i] + 1;
      y[i] = t * t;
    }
  pipeline: &pipeline |
    double T[513];
    for (int i = 0; i < 513; i++)
      T[i] = x[i] + 1;
    for (int j = 0; j < 512; j++)
      y[j] = T[j] + T[j + 1];

steps:
  tile:
    use: Use it when the loops come back to data that has left the cache by then; see [tile](glossary.md#tile).
    kernel: *square
    step: tile i 32 32
    after: |
      for (long i_tile = 0; i_tile < 512; i_tile += 32)
        for (long j_tile = 0; j_tile < 512; j_tile += 32)
          for (long i = i_tile; i < i_tile + 32; i++)
            for (long j = j_tile; j < j_tile + 32; j++)
              A[i][j] = B[j][i];
    halide: "`tile`, or `split` for one loop"
    tvm: "`split`, then `reorder`"
    pluto: "`--tile`"
  diamond:
    use: Use it to tile the time loop of a [stencil](glossary.md#stencil) that is to run on threads.
    kernel: |
      for (int t = 1; t < 64; t++)
        for (int i = 1; i < 64; i++)
          A[t][i] = A[t - 1][i - 1] + A[t - 1][i + 1];
    step: diamond t 8
    after: |
      for (long t_tile = -64; t_tile < 63; t_tile += 8)
        for (long i_tile = ESPALIER_MAX(-t_tile - 8, t_tile); i_tile < ESPALIE...
          for (long t = ESPALIER_MAX(ESPALIER_MAX(1, t_tile + 1), ESPALIER_MAX...
            for (long i = ESPALIER_MAX(1, ESPALIER_MAX(t - t_tile - 7, i_tile ...
              A[t][i] = A[t - 1][i - 1] + A[t - 1][i + 1];
    pluto: "`--diamond-tile`"
  split:
    use: It makes a place between two loops for another node. It is not the `split` of Halide and TVM, which is `tile` here.
    kernel: *grid
    step: split j
    view: nodes
    before: |
      /     domain { S0[i, j] : 0 <= i < n and 0 <= j < n }
      /0      band [i, j]
      /0/0        S0: A[i][j] = B[j][i];
    after: |
      /       domain { S0[i, j] : 0 <= i < n and 0 <= j < n }
      /0        band [i]
      /0/0        band [j]
      /0/0/0          S0: A[i][j] = B[j][i];
  merge:
    use: It undoes `split`. It is not TVM's `merge`, which is `fuse` here.
    kernel: *grid
    first: split j
    step: merge i
    view: nodes
    before: |
      /       domain { S0[i, j] : 0 <= i < n and 0 <= j < n }
      /0        band [i]
      /0/0        band [j]
      /0/0/0          S0: A[i][j] = B[j][i];
    after: |
      /     domain { S0[i, j] : 0 <= i < n and 0 <= j < n }
      /0      band [i, j]
      /0/0        S0: A[i][j] = B[j][i];
  distribute:
    use: This is also called fission. It makes [perfect nests](glossary.md#loop-nest), which tiling and interchange need.
    kernel: *rowSums
    step: distribute i
    after: |
      for (int i = 0; i < n; i++)
        y[i] = 0;
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          y[i] += A[i][j];
    tvm: "`decompose_reduction`, for the start of a sum"
    pluto: "`--nofuse`"
  cut:
    use: Later steps can then treat the two parts differently.
    kernel: *hundred
    step: cut i 30
    after: |
      for (int i = 0; i < 30; i++)
        y[i] = 2 * x[i];
      for (int i = 30; i < 100; i++)
        y[i] = 2 * x[i];
    tvm: "`loop_partition`"
    pluto: "`--iss`, which chooses the place itself"
  peel:
    use: Use it when the first or last iteration is a special case.
    kernel: *hundred
    step: peel i
    after: |
      y[0] = 2 * x[0];
      for (int i = 1; i < 100; i++)
        y[i] = 2 * x[i];
    tvm: "`loop_partition`"
  split-edges:
    use: The interior can then run in vectors; see [edges](techniques.md#edges).
    kernel: |
      for (int i = 0; i < 100; i++)
        y[i] = x[i > 0 ? i - 1 : 0];
    step: split-edges i
    after: |
      y[0] = x[0];
      for (int i = 1; i < 100; i++)
        y[i] = x[i - 1];
    halide: "`partition`"
    tvm: "the pass `LoopPartition`"
  detach:
    use: Use it when only some instances of a statement stand in the way of a step. The last line here is the new statement, `S0_2`.
    kernel: *grid
    step: detach S0 j > i
    after: |
      for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
          A[i][j] = B[j][i];
        for (int j = i + 1; j < n; j++)
          A[i][j] = B[j][i];
      }
  specialize:
    use: Each version can then get the steps that suit its sizes.
    kernel: *line
    step: specialize i n >= 64
    after: |
      if (n >= 64) {
        for (int i = 0; i < n; i++)
          y[i] = 2 * x[i];
      } else {
        for (int i = 0; i < n; i++)
          y[i] = 2 * x[i];
      }
    halide: "`specialize`"
  collapse:
    use: Use it when one of the loops alone is too short for the vectors or the threads.
    kernel: |
      for (int i = 0; i < n; i++)
        for (int c = 0; c < 3; c++)
          x[3 * i + c] *= a;
    step: collapse i
    after: |
      for (long i_new = 0; i_new < 3L * n; i_new++)
        x[i_new] *= a;
    halide: "`fuse`"
    tvm: "`fuse`"
  fuse:
    use: The second body then uses a value while it is still in the cache; see [fusion](glossary.md#fusion).
    kernel: *twoLoops
    step: fuse i j
    after: |
      for (int i = 0; i < n; i++) {
        y[i] = 2 * x[i];
        z[i] = y[i] + 1;
      }
    halide: "`compute_with`, for stages that do not depend on each other"
    tvm: "`merge`, or `reverse_compute_at` for a consumer"
    pluto: "`--maxfuse`"
  embed:
    use: It is the other way to a perfect nest, where `distribute` is illegal. Here it allows an interchange.
    kernel: |
      for (int i = 0; i < n; i++) {
        y[i] = 0;
        for (int j = 0; j < 100; j++)
          y[i] += A[i][j];
      }
    step: embed S0 j 0; interchange i j
    after: |
      for (int j = 0; j < 100; j++) {
        for (int i = 0; i < n; i++) {
          if (j == 0)
            y[i] = 0;
          y[i] += A[i][j];
        }
      }
  interchange:
    use: Put the loop that walks along the rows innermost, so that its [stride](glossary.md#stride) is 1.
    kernel: *columns
    step: interchange j i
    after: |
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          A[i][j] = 2 * B[i][j];
    halide: "`reorder`"
    tvm: "`reorder`"
    pluto: "`--intratileopt`, within a tile"
  permute:
    use: It stands for several interchanges.
    kernel: |
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++)
            C[i][j] += A[i][k] * B[k][j];
    step: permute k i j
    after: |
      for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            C[i][j] += A[i][k] * B[k][j];
    halide: "`reorder`, which lists the innermost loop first"
    tvm: "`reorder`"
    pluto: "`--intratileopt`, within a tile"
  sink:
    use: Use it to bring a loop without dependences to where it can run in vectors.
    kernel: *rowSums
    step: sink i
    after: |
      for (int i = 0; i < n; i++)
        y[i] = 0;
      for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
          y[i] += A[i][j];
    halide: "`reorder`"
    tvm: "`reorder`"
  swap:
    use: Use it to make neighbours of two loops that you want to fuse.
    kernel: *twoStatements
    step: swap S0 S1
    after: |
      for (int i = 0; i < n; i++) {
        z[i] = 1;
        y[i] = 0;
      }
  skew:
    use: The order stays the same, but the loops can become tileable; see [skew](glossary.md#skew).
    kernel: |
      for (int i = 1; i < 9; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] = A[i - 1][j + 1];
    step: skew j i 1
    after: |
      for (int i = 1; i < 9; i++) {
        for (long j_new = i; j_new < i + 8; j_new++) {
          const long j = j_new - i;
          A[i][j] = A[i - 1][j + 1];
        }
      }
    pluto: its scheduler skews where that allows tiling
  shift:
    use: Shifting one statement lets it lag behind another, which can make a fusion legal.
    kernel: |
      for (int i = 0; i < 100; i++) {
        y[i] = 0;
        z[i] = 1;
      }
    step: shift i 1 S1
    after: |
      for (long i_new = 0; i_new < 101; i_new++) {
        if (i_new <= 99)
          y[i_new] = 0;
        if (i_new >= 1)
          z[i_new - 1] = 1;
      }
    halide: "the `LoopAlignStrategy` of `compute_with`"
    pluto: its scheduler shifts where that allows fusion
  reverse:
    use: It is legal if the loop carries no dependence.
    kernel: *line
    step: reverse i
    after: |
      for (long i = n - 1L; i >= 0; i--)
        y[i] = 2 * x[i];
  scale:
    use: Use it to line up two loops that advance at different rates before you fuse them. The example shows the `isl` export, since the order stays the same.
    kernel: *hundred
    step: scale i 2
    view: isl
    before: |
      domain: "{ S0[i] : 0 <= i <= 99 }"
      child:
        schedule: "[{ S0[i0] -> [(i0)] }]"
    after: |
      domain: "{ S0[i] : 0 <= i <= 99 }"
      child:
        schedule: "[{ S0[i0] -> [(2i0)] }]"
  scale-down:
    use: Iterations that now share a value run in a loop inside, in their first order.
    kernel: *hundred
    step: scale-down i 4
    after: |
      for (long i_new = 0; i_new < 25; i_new++)
        for (long c1 = 4 * i_new; c1 < 4 * i_new + 4; c1++)
          y[c1] = 2 * x[c1];
  mod:
    use: Here the even iterations run first, and then the odd ones.
    kernel: *hundred
    step: mod i 2
    after: |
      for (long i_new = 0; i_new < 2; i_new++)
        for (long c1 = i_new; c1 < 100; c1 += 2)
          y[c1] = 2 * x[c1];
  hoist:
    use: For a loop, it is an interchange that needs no perfect nest.
    kernel: |
      for (int i = 0; i < 100; i++) {
        y[0] = a * a;
        z[i] = x[i] + y[0];
      }
    step: hoist S0
    after: |
      y[0] = a * a;
      for (int i = 0; i < 100; i++)
        z[i] = x[i] + y[0];
    halide: "`reorder` for a loop, and `compute_at` an outer loop for a statement"
    tvm: "`reorder` for a loop, and `compute_at` an outer loop for a statement"
  hoist-conditions:
    use: Compilers call this unswitching.
    kernel: |
      for (int i = 0; i < n; i++) {
        y[i] = 0;
        if (m > 0)
          z[i] = 1;
      }
    step: hoist-conditions i
    after: |
      if (m >= 1) {
        for (int i = 0; i < n; i++) {
          y[i] = 0;
          z[i] = 1;
        }
      } else {
        for (int i = 0; i < n; i++)
          y[i] = 0;
      }
    tvm: "the pass `HoistIfThenElse`"
  hoist-extensions:
    use: Most steps then apply to the added statements too.
    kernel: *line
    first: graft-before /0/0 { [c0] -> T[c0] }
    step: hoist-extensions
    view: nodes
    before: |
      /           domain { S0[i] : 0 <= i < n }
      /0            band [i]
      /0/0            extension { [c0] -> T[c0] }
      /0/0/0            sequence
      /0/0/0/0            filter { T[i0] }
      /0/0/0/0/0              T
      /0/0/0/1            filter { S0[i] }
      /0/0/0/1/0              S0: y[i] = 2 * x[i];
    after: |
      /         domain { T[i0] : 0 <= i0 < n; S0[i] : 0 <= i < n }
      /0          band [i]
      /0/0          sequence
      /0/0/0          filter { T[i0] }
      /0/0/0/0            T
      /0/0/1          filter { S0[i] }
      /0/0/1/0            S0: y[i] = 2 * x[i];
  hoist-loads:
    use: A compiler often cannot do this, since it must allow for arrays that overlap.
    kernel: *outerProduct
    step: hoist-loads j
    after: |
      for (int i = 0; i < n; i++) {
        double x_value = x[i];
        for (int j = 0; j < n; j++)
          A[i][j] += a * x_value * y[j];
      }
  hoist-invariants:
    use: It never reorders operations, so the results keep their bits.
    kernel: *outerProduct
    step: hoist-invariants j
    after: |
      for (int i = 0; i < n; i++) {
        double invariant = a * x[i];
        for (int j = 0; j < n; j++)
          A[i][j] += invariant * y[j];
      }
  hoist-into:
    use: The operation then runs once for each element, and not once for each read.
    kernel: |
      for (int i = 0; i < n; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] += a * x[j];
    first: pack x i
    step: hoist-into x_pack
    before: |
      double x_pack[8];
      for (long pack_x_0 = 0; pack_x_0 < 8; pack_x_0++)
        x_pack[pack_x_0] = x[pack_x_0];
      for (int i = 0; i < n; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] += a * x_pack[j];
    after: |
      double x_pack[8];
      for (long pack_x_0 = 0; pack_x_0 < 8; pack_x_0++)
        x_pack[pack_x_0] = a * x[pack_x_0];
      for (int i = 0; i < n; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] += x_pack[j];
  wavefront:
    use: Use it when every loop carries a dependence; see [wavefront](glossary.md#wavefront).
    kernel: |
      for (int i = 1; i < 9; i++)
        for (int j = 1; j < 9; j++)
          A[i][j] = A[i - 1][j] + A[i][j - 1];
    step: wavefront i
    after: |
      for (long i_new = 2; i_new < 17; i_new++) {
        #pragma omp parallel for
        for (long j = ESPALIER_MAX(1, i_new - 8); j < ESPALIER_MIN(9, i_new); j++) {
          const long i = i_new - j;
          A[i][j] = A[i - 1][j] + A[i][j - 1];
        }
      }
    pluto: "`--parallel`, where no loop of a band is parallel"
  parallel:
    use: Choose an outer loop, since starting the threads takes time.
    kernel: *line
    step: parallel i
    after: |
      #pragma omp parallel for
      for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
    halide: "`parallel`"
    tvm: "`parallel`"
    pluto: "`--parallel`"
  vectorize:
    use: Here a vector holds four floats; a longer loop gets the widest [vectors](techniques.md#vectors) that your compiler uses.
    kernel: |
      for (int i = 0; i < n; i++)
        for (int c = 0; c < 4; c++)
          rgba[i][c] *= 2;
    step: vectorize c
    after: |
      for (int i = 0; i < n; i++)
        for (int c = 0; c < 1; c += 4)
          *(espalier_f32x4_u *)&rgba[i][c] *= 2;
    halide: "`vectorize`"
    tvm: "`vectorize`"
    pluto: "`--prevector`, which leaves the vectors to the compiler"
  hold:
    use: Use it on a loop around a sum; see [register tiles](techniques.md#register-tiles).
    kernel: |
      for (int j = 0; j < 100; j++)
        for (int i = 0; i < 100; i++)
          y[j] += A[i][j];
    step: hold j 2
    after: |
      for (int j = 0; j < 99; j += 2) {
        {
          espalier_f64x2 y_held_j0 = *(espalier_f64x2_u *)&y[j];
          for (int i = 0; i < 100; i++)
            y_held_j0 += *(espalier_f64x2_u *)&A[i][j];
          *(espalier_f64x2_u *)&y[j] = y_held_j0;
        }
      }
    halide: "`split`, then `vectorize` or `unroll`, with the sum computed at that block"
    tvm: "`split`, `cache_write`, then `vectorize` or `unroll`"
    pluto: "`--unrolljam` comes nearest"
  sequential:
    use: It also takes off the marks that come from the source's OpenMP directives.
    kernel: *line
    first: parallel i
    step: sequential i
    before: |
      #pragma omp parallel for
      for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
    after: |
      for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
    halide: "`serial`"
    pluto: "`--noparallel`"
  reassociate:
    use: It changes no code by itself, but here it makes `parallel` legal; see [reduction](glossary.md#reduction).
    kernel: |
      for (int i = 0; i < 1000; i++)
        y[0] += x[i];
    step: reassociate S0; parallel i
    after: |
      {
        double y_total = y[0];
        #pragma omp parallel for reduction(+ : y_total)
        for (int i = 0; i < 1000; i++)
          y_total += x[i];
        y[0] = y_total;
      }
    halide: "`rfactor` or `atomic`"
    tvm: "`rfactor`"
  assume:
    use: Here `parallel` is legal only if the writes lie beyond all the reads.
    kernel: |
      for (int i = 0; i < n; i++)
        x[i + m] = x[i];
    step: assume m >= n; parallel i
    after: |
      #pragma omp parallel for
      for (int i = 0; i < n; i++)
        x[i + m] = x[i];
    halide: "`bound`, which fails where the condition does not hold"
    pluto: "`--codegen-context`, for a least size"
  unroll:
    use: The loop then tests its bound less often.
    kernel: *hundred
    step: unroll i 2
    after: |
      for (long i_tile = 0; i_tile < 100; i_tile += 2) {
        y[i_tile] = 2 * x[i_tile];
        y[i_tile + 1] = 2 * x[i_tile + 1];
      }
    halide: "`unroll`"
    tvm: "`unroll`, after `split` for a factor"
  unroll-jam:
    use: The copies can share what they load, as they share `x[j]` here.
    kernel: |
      for (int i = 0; i < 100; i++)
        for (int j = 0; j < n; j++)
          y[i] += A[i][j] * x[j];
    step: unroll-jam i 2
    after: |
      for (long i_tile = 0; i_tile < 100; i_tile += 2) {
        for (int j = 0; j < n; j++) {
          y[i_tile] += A[i_tile][j] * x[j];
          y[i_tile + 1] += A[i_tile + 1][j] * x[j];
        }
      }
    halide: "`split`, `reorder`, then `unroll`"
    tvm: "`split`, `reorder`, then `unroll`"
    pluto: "`--unrolljam`"
  atomic:
    use: That gives the shortest code. The name is isl's, and has nothing to do with atomic operations.
    kernel: *overlapping
    first: separate i
    step: atomic i
    before: |
      for (int i = 0; i < 50; i++)
        y[i] = 0;
      for (int i = 50; i < 100; i++) {
        y[i] = 0;
        z[i] = 1;
      }
    after: |
      for (int i = 0; i < 100; i++) {
        y[i] = 0;
        if (i >= 50)
          z[i] = 1;
      }
    halide: "`never_partition`"
  separate:
    use: That gives longer code with plainer loops.
    kernel: *overlapping
    step: separate i
    after: |
      for (int i = 0; i < 50; i++)
        y[i] = 0;
      for (int i = 50; i < 100; i++) {
        y[i] = 0;
        z[i] = 1;
      }
    halide: "`always_partition`"
    tvm: "the pass `LoopPartition`"
  loop-type:
    use: With `default`, it undoes `atomic`, `separate` or a whole `unroll`.
    kernel: |
      for (int i = 0; i < 3; i++)
        y[i] = 2 * x[i];
    step: loop-type i unroll
    after: |
      y[0] = 2 * x[0];
      y[1] = 2 * x[1];
      y[2] = 2 * x[2];
  isolate:
    use: A compiler can then unroll the full tiles, and keep them in registers.
    kernel: *hundred
    first: tile i 8
    step: isolate i_tile
    before: |
      for (long i_tile = 0; i_tile < 100; i_tile += 8)
        for (long i = i_tile; i < ESPALIER_MIN(100, i_tile + 8); i++)
          y[i] = 2 * x[i];
    after: |
      for (long i_tile = 0; i_tile < 93; i_tile += 8)
        for (long i = i_tile; i < i_tile + 8; i++)
          y[i] = 2 * x[i];
      for (int i = 96; i < 100; i++)
        y[i] = 2 * x[i];
    halide: "`TailStrategy::GuardWithIf`, whose tail becomes a loop of its own"
    tvm: "the pass `LoopPartition`"
  privatize:
    use: The iterations then no longer depend on each other through that variable.
    kernel: *temporary
    step: privatize t i
    after: |
      for (int i = 0; i < n; i++) {
        double t_own = x[i] + 1;
        y[i] = t_own * t_own;
      }
    halide: "`store_at`"
  contract:
    use: Use it after a fusion, when a whole array only passes a value from one statement to the next.
    kernel: |
      double T[n];
      for (int i = 0; i < n; i++) {
        T[i] = x[i] + 1;
        y[i] = T[i] * T[i];
      }
    step: contract T i
    after: |
      for (int i = 0; i < n; i++) {
        double T_own = x[i] + 1;
        y[i] = T_own * T_own;
      }
    halide: "`store_at`"
    tvm: "the pass `CompactBufferAllocation`"
  expand:
    use: The loop can then be distributed between the write and the read.
    kernel: |
      double t;
      for (int i = 0; i < 100; i++) {
        t = x[i] + 1;
        y[i] = t * t;
      }
    step: expand t i
    after: |
      double t_all[100];
      for (int i = 0; i < 100; i++) {
        t_all[i] = x[i] + 1;
        y[i] = t_all[i] * t_all[i];
      }
    halide: "`store_at` an outer loop, or `store_root`"
  inline:
    use: It saves the array, and repeats the work; see [pipelines](techniques.md#pipelines).
    kernel: *pipeline
    step: inline T
    after: |
      for (int j = 0; j < 512; j++)
        y[j] = (x[j] + 1) + (x[j + 1] + 1);
    halide: "`compute_inline`"
    tvm: "`compute_inline`"
  compute-at:
    use: The buffer stays in the cache, and the tiles can run on threads.
    kernel: *pipeline
    first: tile j 64
    step: compute-at T j_tile
    before: |
      for (int i = 0; i < 513; i++)
        T[i] = x[i] + 1;
      for (long j_tile = 0; j_tile < 512; j_tile += 64)
        for (long j = j_tile; j < j_tile + 64; j++)
          y[j] = T[j] + T[j + 1];
    after: |
      for (long j_tile = 0; j_tile < 512; j_tile += 64) {
        double T_tile[65];
        for (long i = j_tile; i < j_tile + 65; i++)
          T_tile[i - j_tile] = x[i] + 1;
        for (long j = j_tile; j < j_tile + 64; j++)
          y[j] = T_tile[j - j_tile] + T_tile[j - j_tile + 1];
      }
    halide: "`compute_at`"
    tvm: "`compute_at`"
  fold:
    use: It repeats no work, but the iterations must then run in order.
    kernel: |
      double T[n];
      for (int i = 0; i < n; i++) {
        T[i] = x[i] + 1;
        if (i >= 1)
          y[i] = T[i] - T[i - 1];
      }
    step: fold T i
    after: |
      double T_window[2];
      for (int i = 0; i < n; i++) {
        T_window[i % 2] = x[i] + 1;
        if (i >= 1)
          y[i] = T_window[i % 2] - T_window[1 - i % 2];
      }
    halide: "`fold_storage`"
    tvm: "`rolling_buffer`"
  pack:
    use: Use it when a loop reads scattered elements many times; see [packed copies](techniques.md#packed-copies-and-invariants).
    kernel: |
      for (int i = 0; i < n; i++)
        for (int j = 0; j < 64; j++)
          A[i][j] *= B[j][0];
    step: pack B i
    after: |
      double B_pack[64];
      for (long pack_B_0 = 0; pack_B_0 < 64; pack_B_0++)
        B_pack[pack_B_0] = B[pack_B_0][0];
      for (int i = 0; i < n; i++)
        for (int j = 0; j < 64; j++)
          A[i][j] *= B_pack[j];
    halide: "`in`, then `compute_at`"
    tvm: "`cache_read` or `cache_write`, then `compute_at`"
  transpose:
    use: Make the last dimension the one that the innermost loop walks.
    kernel: *narrow
    first: pack B i
    step: transpose B_pack
    before: |
      double B_pack[8][16] __attribute__((aligned(64)));
      for (long pack_B_0 = 0; pack_B_0 < 8; pack_B_0++)
        for (long pack_B_1 = 0; pack_B_1 < 16; pack_B_1++)
          B_pack[pack_B_0][pack_B_1] = B[pack_B_0][pack_B_1];
      for (int i = 0; i < 16; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] = B_pack[j][i];
    after: |
      double B_pack[16][8] __attribute__((aligned(64)));
      for (long pack_B_0 = 0; pack_B_0 < 8; pack_B_0++)
        for (long pack_B_1 = 0; pack_B_1 < 16; pack_B_1++)
          B_pack[pack_B_1][pack_B_0] = B[pack_B_0][pack_B_1];
      for (int i = 0; i < 16; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] = B_pack[i][j];
    halide: "`reorder_storage`"
    tvm: "`transform_layout`"
  pad:
    use: Use it when the length of a row is a large power of two.
    kernel: *narrow
    first: pack B i
    step: pad B_pack 4
    before: |
      double B_pack[8][16] __attribute__((aligned(64)));
      for (long pack_B_0 = 0; pack_B_0 < 8; pack_B_0++)
        for (long pack_B_1 = 0; pack_B_1 < 16; pack_B_1++)
          B_pack[pack_B_0][pack_B_1] = B[pack_B_0][pack_B_1];
      for (int i = 0; i < 16; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] = B_pack[j][i];
    after: |
      double B_pack[8][20] __attribute__((aligned(64)));
      for (long pack_B_0 = 0; pack_B_0 < 8; pack_B_0++)
        for (long pack_B_1 = 0; pack_B_1 < 16; pack_B_1++)
          B_pack[pack_B_0][pack_B_1] = B[pack_B_0][pack_B_1];
      for (int i = 0; i < 16; i++)
        for (int j = 0; j < 8; j++)
          A[i][j] = B_pack[j][i];
    halide: "`align_storage` or `bound_storage`"
    tvm: "`storage_align`"
  graft-before:
    use: The new statement has no body, so the code shows it as a call.
    kernel: *line
    step: graft-before /0/0 { [c0] -> T[c0] }
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /           domain { S0[i] : 0 <= i < n }
      /0            band [i]
      /0/0            extension { [c0] -> T[c0] }
      /0/0/0            sequence
      /0/0/0/0            filter { T[i0] }
      /0/0/0/0/0              T
      /0/0/0/1            filter { S0[i] }
      /0/0/0/1/0              S0: y[i] = 2 * x[i];
  graft-after:
    use: Tools use the two to place copies and barriers.
    kernel: *line
    step: graft-after /0/0 { [c0] -> T[c0] }
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /           domain { S0[i] : 0 <= i < n }
      /0            band [i]
      /0/0            extension { [c0] -> T[c0] }
      /0/0/0            sequence
      /0/0/0/0            filter { S0[i] }
      /0/0/0/0/0              S0: y[i] = 2 * x[i];
      /0/0/0/1            filter { T[i0] }
      /0/0/0/1/0              T
  group:
    use: The nodes above then treat a whole row as one instance.
    kernel: *grid
    first: split j
    step: group /0/0 Row
    view: nodes
    before: |
      /       domain { S0[i, j] : 0 <= i < n and 0 <= j < n }
      /0        band [i]
      /0/0        band [j]
      /0/0/0          S0: A[i][j] = B[j][i];
    after: |
      /         domain { Row[i0] : 0 <= i0 < n }
      /0          band [i]
      /0/0          expansion { Row[i0] -> S0[i = i0, j] : 0 <= i0 < n and 0 <...
      /0/0/0          band [j]
      /0/0/0/0            S0: A[i][j] = B[j][i];
    tvm: "`blockize`"
  insert-expansion:
    use: It is `group` with groups of your own choice.
    kernel: *line
    step: insert-expansion /0/0 { G[i] -> S0[i] }
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /       domain { G[i] : 0 <= i < n }
      /0        band [i]
      /0/0        expansion { G[i] -> S0[i' = i] : 0 <= i < n }
      /0/0/0          S0: y[i] = 2 * x[i];
  insert-band:
    use: Here the new loop runs the even iterations, and then the odd ones.
    kernel: *line
    step: insert-band /0 [{ S0[i] -> [(i mod 2)] }]
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /       domain { S0[i] : 0 <= i < n }
      /0        band [c0]
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
  insert-filter:
    use: A filter lets only the instances in its set reach the nodes below.
    kernel: *line
    step: "insert-filter /0 { S0[i] : i >= 0 }"
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /       domain { S0[i] : 0 <= i < n }
      /0        filter { S0[i] : i >= 0 }
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
  insert-context:
    use: The code below may then leave out tests that the context makes needless.
    kernel: *line
    step: "insert-context /0 { [] : n >= 0 }"
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /       domain { S0[i] : 0 <= i < n }
      /0        context { [] : n >= 0 }
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
  insert-guard:
    use: It becomes an `if`. It is not the [guard of an export](glossary.md#guard).
    kernel: *line
    step: "insert-guard /0 { [] : n > 0 }"
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /       domain { S0[i] : 0 <= i < n }
      /0        guard { [] : n > 0 }
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
  insert-mark:
    use: Such a node is a label for other tools, and changes no order.
    kernel: *line
    step: insert-mark /0 kernel
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /       domain { S0[i] : 0 <= i < n }
      /0        mark "kernel"
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
    tvm: "`annotate`"
  insert-sequence:
    use: Each instance must be in exactly one of the sets.
    kernel: *line
    step: "insert-sequence /0 { S0[i] : i < 4 } { S0[i] : i >= 4 }"
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /         domain { S0[i] : 0 <= i < n }
      /0          sequence
      /0/0          filter { S0[i] : i <= 3 }
      /0/0/0          band [i]
      /0/0/0/0            S0: y[i] = 2 * x[i];
      /0/1          filter { S0[i] : i >= 4 }
      /0/1/0          band [i]
      /0/1/0/0            S0: y[i] = 2 * x[i];
  insert-set:
    use: So no dependence may lead from one child to another.
    kernel: *line
    step: "insert-set /0 { S0[i] : i < 4 } { S0[i] : i >= 4 }"
    view: nodes
    before: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
    after: |
      /         domain { S0[i] : 0 <= i < n }
      /0          set
      /0/0          filter { S0[i] : i <= 3 }
      /0/0/0          band [i]
      /0/0/0/0            S0: y[i] = 2 * x[i];
      /0/1          filter { S0[i] : i >= 4 }
      /0/1/0          band [i]
      /0/1/0/0            S0: y[i] = 2 * x[i];
  delete:
    use: Use it on a node that is in the way of another step.
    kernel: *line
    first: "insert-guard /0 { [] : n > 0 }"
    step: delete /0
    view: nodes
    before: |
      /       domain { S0[i] : 0 <= i < n }
      /0        guard { [] : n > 0 }
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
    after: |
      /     domain { S0[i] : 0 <= i < n }
      /0      band [i]
      /0/0        S0: y[i] = 2 * x[i];
  splice:
    use: The order stays the same.
    kernel: |
      for (int i = 0; i < n; i++) {
        x[i] = 0;
        y[i] = 1;
        z[i] = 2;
      }
    first: insert-sequence /0/0 { S0[i]; S1[i] } { S2[i] }
    step: splice /0/0
    view: nodes
    before: |
      /             domain { S1[i] : 0 <= i < n; S2[i] : 0 <= i < n; S0[i] : 0...
      /0              band [i]
      /0/0              sequence
      /0/0/0              filter { S1[i]; S0[i] }
      /0/0/0/0              sequence
      /0/0/0/0/0              filter { S0[i0] }
      /0/0/0/0/0/0                S0: x[i] = 0;
      /0/0/0/0/1              filter { S1[i0] }
      /0/0/0/0/1/0                S1: y[i] = 1;
      /0/0/1              filter { S2[i] }
      /0/0/1/0                S2: z[i] = 2;
    after: |
      /         domain { S1[i] : 0 <= i < n; S2[i] : 0 <= i < n; S0[i] : 0 <= i < n }
      /0          band [i]
      /0/0          sequence
      /0/0/0          filter { S0[i0] }
      /0/0/0/0            S0: x[i] = 0;
      /0/0/1          filter { S1[i0] }
      /0/0/1/0            S1: y[i] = 1;
      /0/0/2          filter { S2[i] }
      /0/0/2/0            S2: z[i] = 2;
  gist:
    use: The order stays the same.
    kernel: *line
    first: "insert-filter /0 { S0[i] : i >= 0 }"
    step: gist /0
    view: nodes
    before: |
      /       domain { S0[i] : 0 <= i < n }
      /0        filter { S0[i] : i >= 0 }
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
    after: |
      /       domain { S0[i] : 0 <= i < n }
      /0        filter { S0[i] }
      /0/0        band [i]
      /0/0/0          S0: y[i] = 2 * x[i];
  set-schedule:
    use: Use it for an order that no other step gives. This one is a reversal.
    kernel: *line
    step: set-schedule /0 [{ S0[i] -> [(-i)] }]
    after: |
      for (long i = n - 1L; i >= 0; i--)
        y[i] = 2 * x[i];
  set-permutable:
    use: The claim is written to the `isl` export, which the example shows.
    kernel: *grid
    step: set-permutable /0
    view: isl
    before: |
      domain: "[n] -> { S0[i, j] : 0 <= i < n and 0 <= j < n }"
      child:
        schedule: "[{ S0[i0, i1] -> [(i0)] }, { S0[i0, i1] -> [(i1)] }]"
    after: |
      domain: "[n] -> { S0[i, j] : 0 <= i < n and 0 <= j < n }"
      child:
        schedule: "[{ S0[i0, i1] -> [(i0)] }, { S0[i0, i1] -> [(i1)] }]"
        permutable: 1
  set-coincident:
    use: The claim is written to the `isl` export, which the example shows.
    kernel: *grid
    step: set-coincident j
    view: isl
    before: |
      domain: "[n] -> { S0[i, j] : 0 <= i < n and 0 <= j < n }"
      child:
        schedule: "[{ S0[i0, i1] -> [(i0)] }, { S0[i0, i1] -> [(i1)] }]"
    after: |
      domain: "[n] -> { S0[i, j] : 0 <= i < n and 0 <= j < n }"
      child:
        schedule: "[{ S0[i0, i1] -> [(i0)] }, { S0[i0, i1] -> [(i1)] }]"
        coincident: [ 0, 1 ]
  set-tree:
    use: The steps `auto` and `polly` turn into this one.
    kernel: *line
    step: 'set-tree { schedule: "[{ S0[i] -> [(-i)] }]" }'
    after: |
      for (long i = n - 1L; i >= 0; i--)
        y[i] = 2 * x[i];
  auto:
    use: It looks for tileable bands, but tiles nothing.
    kernel: |
      for (int i = 0; i < 100; i++)
        y[i] = 2 * x[i];
      for (int j = 0; j < 99; j++)
        z[j] = y[j + 1];
    step: auto fusion=max
    after: |
      for (int i = 0; i < 100; i++) {
        y[i] = 2 * x[i];
        if (i >= 1)
          z[i - 1] = y[i];
      }
    pluto: its scheduler, of which isl's is a variant
  polly:
    use: Give `--ir` to load C that way.
    kernel: *square
    options: --ir
    step: polly
    after: |
      for (long i_tile = 0; i_tile < 16; i_tile++) {
        for (long j_tile = 0; j_tile < 16; j_tile++) {
          for (long i_new = 0; i_new < 32; i_new++) {
            const long i = 32 * i_tile + i_new;
            for (long j_new = 0; j_new < 32; j_new++) {
              const long j = 32 * j_tile + j_new;
              A[i][j] = B[j][i];
            }
          }
        }
      }
  fuse-greedy:
    use: It shifts nothing, so loops that need a shift stay apart.
    kernel: *twoLoops
    step: fuse-greedy
    after: |
      for (int i = 0; i < n; i++) {
        y[i] = 2 * x[i];
        z[i] = y[i] + 1;
      }
    pluto: "`--maxfuse`, which also shifts"
  optimize:
    use: Try it first. Its plan depends on the machine, the compiler and the sizes. Here it interchanges the loops.
    kernel: *columns
    options: --threads 1
    step: optimize
    view: nodes
    before: |
      /     domain { S0[j, i] : 0 <= j < n and 0 <= i < n }
      /0      band [j, i]
      /0/0        S0: A[i][j] = 2 * B[i][j];
    after: |
      /     domain { S0[j, i] : 0 <= j < n and 0 <= i < n }
      /0      band [i, j]
      /0/0        S0: A[i][j] = 2 * B[i][j];
    halide: an autoscheduler, such as Adams2019
    tvm: MetaSchedule, which measures as `espalier tune` does
    pluto: "`--tile --parallel`"
  pragmas:
    use: Use it to find out whether an OpenMP directive races.
    kernel: |
      #pragma unroll 2
      for (int i = 0; i < 100; i++)
        y[i] = 2 * x[i];
    step: pragmas
    after: |
      for (long i_tile = 0; i_tile < 100; i_tile += 2) {
        y[i_tile] = 2 * x[i_tile];
        y[i_tile + 1] = 2 * x[i_tile + 1];
      }
