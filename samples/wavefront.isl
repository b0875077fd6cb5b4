# Wavefront: an isl schedule tree of a sweep that reads the cells above and to the left.
domain: "[n, m] -> { S[i, j] : 1 <= i < n and 1 <= j < m }"
reads: "{ S[i, j] -> A[i - 1, j]; S[i, j] -> A[i, j - 1] }"
writes: "{ S[i, j] -> A[i, j] }"
statements:
  S: "A[i][j] = 0.5 * (A[i - 1][j] + A[i][j - 1]);"
child:
  schedule: "[{ S[i, j] -> [(i)] }, { S[i, j] -> [(j)] }]"
