"""Compiled regions. NumPy, or a loop in Python, gives each expected result."""

import array
import unittest
from typing import Any

import espalier
from support import DIAGONAL, MATMUL, load

try:
    import numpy as np
except ImportError:
    raise unittest.SkipTest("NumPy is not installed")


def compiled(text: str, *steps: str) -> espalier.Kernel:
    s = load(text)
    assert all(s.apply(step).legal for step in steps)
    return s.compile(flags=["-O1"])


def integers(*shape: int) -> Any:
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(sum(shape)).integers(-3, 4, shape).astype(float)


class Matmul(unittest.TestCase):
    kernel: espalier.Kernel

    @classmethod
    def setUpClass(cls) -> None:
        s = espalier.load(MATMUL)
        assert s.interchange("j", "k") and s.tile("i", 4, 4, 4) and s.parallel(s.loops[0])
        cls.kernel = s.compile(threads=2, flags=["-O1"])

    def test_it_computes_the_product(self) -> None:
        (a, b), c = integers(2, 11, 11), np.ones((11, 11))
        a.flags.writeable = False
        self.kernel(11, c, a, b)
        self.kernel(np.int64(11), B=b, A=a, C=c)
        np.testing.assert_array_equal(c, 1 + 2 * a @ b)
        self.kernel(0, np.ones((0, 0)), np.ones((0, 0)), np.ones((0, 0)))

    def test_overlapping_arrays_give_what_the_source_gives(self) -> None:
        n = 5
        for offset in (0, 3):
            memory, b = integers(n * n + 3), integers(n, n) / 4
            expected = memory.copy()
            for i, j, k in np.ndindex(n, n, n):
                expected[offset + i * n + j] += expected[i * n + k] * b[k, j]
            self.kernel(n, memory[offset:offset + n * n].reshape(n, n),
                        memory[:n * n].reshape(n, n), b)
            np.testing.assert_array_equal(memory, expected)

    def test_wrong_arguments_are_refused_before_anything_is_written(self) -> None:
        c, good = np.zeros((4, 4)), np.ones((4, 4))
        frozen = np.ones((4, 4))
        frozen.flags.writeable = False
        misaligned = np.frombuffer(bytearray(129), offset=1).reshape(4, 4)
        for expected, arguments in [
            (r"takes the arguments \(n, C, A, B\)", (4, c, good)),
            ("n must be a number that int32 holds, not 4.0", (4.0, c, good, good)),
            ("n must be a number that int32 holds", (2**32 + 4, c, good, good)),
            ("n must be a number, not ndarray", (good, c, good, good)),
            ("B must be an array of float64, not list", (4, c, good, good.tolist())),
            ("not an array of float32", (4, c, good, good.astype("f4"))),
            ("not an array of int64", (4, c, good, good.astype("i8"))),
            ("format '>d'", (4, c, good, good.astype(">f8"))),
            ("B must have 2 dimensions", (4, c, good, good.ravel())),
            ("needs 4 elements on axis 1", (4, c, good, np.ones((4, 5)))),
            ("uses its index 3 on axis 0", (4, c, good, np.ones((3, 4)))),
            ("needs -4 elements", (-4, c, good, good)),
            ("must be contiguous", (4, c, good, good.T)),
            ("must be contiguous", (4, c, good, np.ones((8, 4))[::2])),
            ("must be aligned", (4, c, good, misaligned)),
            ("writes C, which is read-only", (4, frozen, good, good)),
        ]:
            with self.subTest(expected), self.assertRaisesRegex(espalier.Error, expected):
                self.kernel(*arguments)
        self.assertFalse(c.any())


class OtherRegions(unittest.TestCase):
    def test_a_flat_array_must_hold_its_last_element(self) -> None:
        kernel = compiled("""void scale(int m, int n, int ld, float by, float *x) {
          for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++)
              x[i * ld + j] *= by;
        }""", "interchange i j")
        x = array.array("f", [1] * 7)
        kernel(2, 3, 4, 2, x)
        self.assertEqual(list(x), [2, 2, 2, 1, 2, 2, 2])
        kernel(2, 3, 4, 2, np.ones((2, 4), "f4"))
        for expected, arguments in [("index 7", (2, 3, 5, 2, x)), ("index -4", (2, 3, -4, 2, x)),
                                    ("step on axis 0", (2, 3, 4, 2, np.ones((4, 2), "f4")))]:
            with self.subTest(expected), self.assertRaisesRegex(espalier.Error, expected):
                kernel(*arguments)

    def test_scalars_go_in_where_they_are_read_and_come_out_where_they_are_used(self) -> None:
        kernel = compiled("""long sum(const int *n, short **x, long total) {
          int i, j;
          long square;
          for (i = 0; i < n[0]; i++)
            for (j = 0; j < n[1]; j++) {
              square = x[i][j] * x[i][j];
              total += square;
            }
          return total;
        }""")
        self.assertEqual([one.name for one in kernel.parameters], ["n", "x", "total"])
        x = np.arange(6, dtype="i2").reshape(2, 3)
        self.assertEqual(kernel(np.array([2, 3], "i4"), x, 100), {"total": 155})
        for expected, n in [("index 3 on axis 1", [2, 4]), (r"reads n\[1\]", [2])]:
            with self.subTest(expected), self.assertRaisesRegex(espalier.Error, expected):
                kernel(np.array(n, "i4"), x, 0)

    def test_arrays_that_the_source_keeps_apart_may_not_overlap(self) -> None:
        text = """void shift(int n, double *restrict y, double *restrict x) {
          for (int i = 0; i < n; i++)
            y[i] = x[i + 1];
        }"""
        for kernel in (compiled(text, "reverse i"),
                       compiled(text.replace("restrict", ""), "assume distinct x y", "reverse i")):
            x = np.arange(9.0)
            with self.assertRaisesRegex(espalier.Error, "y and x overlap"):
                kernel(4, x, x)
            kernel(4, x[:4], x[4:])
            self.assertEqual(list(x[:4]), [5, 6, 7, 8])

    def test_subscripts_from_data_are_checked_before_anything_is_changed(self) -> None:
        s = load("""void product(int n, int *start, int *column, double *x, double *y) {
          for (int i = 0; i < n; i++)
            for (int at = start[i]; at < start[i + 1]; at++)
              y[i] += x[column[at]];
        }""")
        checking = s.compile(flags=["-O1"])
        trusting = s.compile(flags=["-O1"], check_indices=False)
        self.assertTrue(all(one.checked for one in checking.parameters))
        self.assertEqual([one.name for one in trusting.parameters if not one.checked],
                         ["column", "x"])
        start, column = np.array([0, 1, 3], "i4"), np.array([1, 0, 1], "i4")
        x, y = np.array([1.0, 10.0]), np.zeros(2)
        checking(2, start, column, x, y)
        trusting(2, start, column, x, y)
        for expected, arguments in [
            ("start has the shape", (start[:2], column)),
            ("column has the shape .* index 2", (start, column[:2])),
            ("x has the shape .* index 2", (start, np.array([1, 0, 2], "i4"))),
            ("x has the shape .* index -99999999", (start, np.array([1, 0, -99999999], "i4"))),
        ]:
            with self.subTest(expected), self.assertRaisesRegex(espalier.Error, expected):
                checking(2, *arguments, x, y)
        self.assertEqual(list(y), [20, 22])

    def test_an_array_need_hold_only_what_the_data_reach(self) -> None:
        kernel = compiled("""void count(int n, unsigned char *x, long *bins, long *marks) {
          for (int i = 0; i < n; i++) {
            bins[x[i]]++;
            if (x[i] > 1)
              marks[i] = 1;
          }
        }""")
        bins, marks = np.zeros(4, "i8"), np.zeros(2, "i8")
        kernel(3, bytes([1, 3, 1]), bins, marks)
        with self.assertRaisesRegex(espalier.Error, "marks has the shape .* index 2"):
            kernel(3, bytes([1, 1, 3]), bins, marks)
        self.assertEqual((list(bins), list(marks)), ([0, 2, 0, 1], [0, 1]))

    def test_a_bound_that_wraps_around_does_not_run_off_the_array(self) -> None:
        kernel = compiled("""void differences(unsigned long n, double *x) {
          for (unsigned long i = 0; i < n - 1; i++)
            x[i] -= x[i + 1];
        }""")
        x = np.array([1.0, 3.0, 7.0])
        kernel(3, x)
        with self.assertRaisesRegex(espalier.Error, "x has the shape .* index 3"):
            kernel(0, x)
        self.assertEqual(list(x), [-2, -4, 7])

    def test_a_subscript_from_data_must_keep_to_its_row(self) -> None:
        kernel = compiled("""void count(int n, int **pick, double table[n][4]) {
          for (int i = 0; i < n; i++)
            table[i][pick[i][0]] += 1;
        }""")
        table = np.zeros((2, 4))
        kernel(2, np.array([[3], [0]], "i4"), table)
        with self.assertRaisesRegex(espalier.Error, "table has the shape .* index 4"):
            kernel(2, np.array([[4], [0]], "i4"), table)
        self.assertEqual(table.tolist(), [[0, 0, 0, 1], [1, 0, 0, 0]])

    def test_structs_and_illegal_schedules_are_not_compiled(self) -> None:
        with self.assertRaisesRegex(espalier.Error, "struct point"):
            compiled("""struct point { double x, y; };
            void clear(int n, struct point *p) { for (int i = 0; i < n; i++) p[i].x = 0; }""")
        s = load(DIAGONAL)
        s.interchange("i", "j", force=True)
        with self.assertRaisesRegex(espalier.Error, "illegal"):
            s.compile()
