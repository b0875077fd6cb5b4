# Column sums: an isl schedule tree with a sequence, whose inner loop strides through the rows.
domain: "[n, m] -> { Clear[j] : 0 <= j < m; Add[j, i] : 0 <= j < m and 0 <= i < n }"
reads: "{ Add[j, i] -> sum[j]; Add[j, i] -> A[i, j] }"
writes: "{ Clear[j] -> sum[j]; Add[j, i] -> sum[j] }"
statements:
  Clear: "sum[j] = 0;"
  Add: "sum[j] += A[i][j];"
child:
  schedule: "[{ Clear[j] -> [(j)]; Add[j, i] -> [(j)] }]"
  child:
    sequence:
    - filter: "{ Clear[j] }"
    - filter: "{ Add[j, i] }"
      child:
        schedule: "[{ Add[j, i] -> [(i)] }]"
