"""Kernels that several tests use."""

from pathlib import Path

import espalier

ROOT = Path(__file__).resolve().parents[2]
MATMUL = ROOT / "samples/matmul.c"

DIAGONAL = """\
void diagonal(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1] + 1;
}
"""


def load(text: str) -> espalier.Schedule:
    return espalier.load("kernel.c", text=text)
