"""Loading, looking and taking steps."""

import inspect
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import espalier
from espalier import stubs
from support import DIAGONAL, MATMUL, load

SEARCH = """\
void search(int n, double *x) {
  for (int i = 0; i < n; i++) {
    if (x[i] < 0)
      return;
    x[i] = 0;
  }
}
"""

TWO_STATEMENTS = """\
void two(int n, int b, double x[n], double y[n]) {
  for (int i = 0; i < n; i++) {
    x[i] = 1;
    y[i] = x[i] <b ? 1 : 0;
  }
}
"""


class Looking(unittest.TestCase):
    def test_a_file_lists_its_regions_and_rejected_loops(self) -> None:
        contents = espalier.scan("k.c", text=DIAGONAL + SEARCH)
        self.assertEqual(contents.regions, [espalier.Region("diagonal", 2, 4, 2, 2, 1, "")])
        self.assertEqual([(loop.function, loop.line, loop.cause) for loop in contents.rejected],
                         [("search", 7, "early-exit")])
        self.assertEqual(load(DIAGONAL + SEARCH).rejected, contents.rejected)
        self.assertEqual(espalier.scan("k.c", text=SEARCH).regions, [])

    def test_the_tree_can_be_walked(self) -> None:
        s = espalier.load(MATMUL, function="matmul", flags=["-DNDEBUG"])
        self.assertEqual([(node.type, node.name) for node in s.tree.walk()],
                         [("region", ""), ("loop", "i"), ("loop", "j"), ("loop", "k"),
                          ("statement", "S0")])
        self.assertEqual([loop.can_be_parallel for loop in s.loops], [True, True, False])
        self.assertEqual([loop.line for loop in s.loops], [3, 4, 5])
        self.assertEqual((s.isl_tree.type, s.isl_tree.children[0].type), ("domain", "band"))
        self.assertEqual(s.model.parameters, ["n"])
        self.assertEqual({array.name: array.rank for array in s.model.arrays},
                         {"A": 2, "B": 2, "C": 2})

    def test_dependences_have_their_distances(self) -> None:
        s = load(DIAGONAL)
        [flow] = s.dependences
        self.assertEqual((flow.kind, flow.array, flow.distance, flow.carried_by, flow.broken),
                         ("flow", "A", ["1", "-1"], "i", False))
        s.interchange("i", "j", force=True)
        self.assertTrue(s.dependences[0].broken)

    def test_pictures_are_well_formed_and_keep_the_source_as_text(self) -> None:
        s = load(TWO_STATEMENTS)
        for picture in (s.tree, s.loops[0], s.isl_tree, s.figure("space")):
            self.assertTrue(ElementTree.fromstring(picture._repr_svg_()).tag.endswith("svg"))
        self.assertIn("x[i] = 1", s.tree._repr_svg_())
        self.assertNotIn("<b ", s._repr_html_())
        self.assertIn("x[i] &lt;b ?", s._repr_html_())

    def test_bytes_that_are_not_utf8_come_back(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source, copy = Path(folder, "k.c"), Path(folder, "out.c")
            source.write_bytes(b"// caf\xe9\n" + DIAGONAL.encode())
            s = espalier.load(source)
            s.export_to(copy, "source")
            self.assertIn(b"// caf\xe9\n", copy.read_bytes())
            self.assertEqual(s.export("source").encode(errors="surrogateescape"), copy.read_bytes())


class Stepping(unittest.TestCase):
    def test_a_refused_step_has_a_witness_and_is_not_taken(self) -> None:
        s = load(DIAGONAL)
        verdict = s.apply("interchange i j")
        self.assertFalse(verdict or verdict.legal)
        self.assertEqual(s.steps, [])
        witness = verdict.witness
        assert witness is not None
        self.assertEqual((witness.kind, witness.cause, witness.array), ("flow", "reversed", "A"))
        i, j = witness.source.iteration
        self.assertEqual((witness.element, witness.sink.iteration), ([i, j], [i + 1, j - 1]))
        self.assertEqual(witness.params, {"n": 3})
        self.assertTrue(all(s.apply(step).legal for step in verdict.repairs[0]))
        self.assertEqual(s.steps, ["skew j i 1", "interchange i j"])

    def test_methods_put_their_arguments_into_words(self) -> None:
        s = load(TWO_STATEMENTS)
        s.shift(s.loops[0], "n - 1")
        s.distribute("i", [s.model.statements[0]], ["S1"])
        s.set_coincident(s.loops[1], on=False)
        s.assume("n >= 8")
        s.tile("S0:i", 8)
        self.assertEqual(s.steps, ["shift i n-1", "distribute i S0 S1", "set-coincident S1:i off",
                                   "assume n >= 8", "tile S0:i 8"])

    def test_each_step_of_the_catalog_is_a_method_with_a_stub(self) -> None:
        own = set(vars(espalier.Schedule))
        for step in espalier.catalog():
            self.assertNotIn(step.method, own)
            self.assertIn(step.usage, inspect.getdoc(getattr(espalier.Schedule, step.method)) or "")
        shipped = Path(espalier.__file__).with_name("step_methods.pyi").read_text()
        self.assertEqual(shipped, stubs.stub(), "make it again, as its first lines say")
        self.assertIn("def tile(self, loop: str | Node, *sizes: int, force: bool = ...)", shipped)

    def test_a_copy_goes_its_own_way_and_a_check_takes_no_step(self) -> None:
        s = espalier.load(MATMUL)
        s.interchange("j", "k")
        twin = s.copy()
        twin.undo()
        self.assertTrue(twin.check("tile i 8 8").legal)
        self.assertFalse(twin.check("parallel k").legal)
        self.assertEqual([loop.name for loop in s.loops], ["i", "k", "j"])
        self.assertEqual(twin.steps, [])

    def test_bad_input_raises_error_and_changes_nothing(self) -> None:
        s: Any = espalier.load(MATMUL)
        for expected, call in [
            ("no-such.c", lambda: espalier.load("no-such.c")),
            ("matmul", lambda: espalier.load(MATMUL, function="other")),
            ("flags must be a list", lambda: espalier.load(MATMUL, flags="-DN=1")),
            ("Did you mean tile", lambda: s.apply("tilt i 8")),
            ("a step must be a string", lambda: s.apply(None)),
            ("tile LOOP SIZE", lambda: s.tile("i")),
            ("2.5 will not do for sizes", lambda: s.tile("i", 2.5)),
            ("'i 8' will not do for loop", lambda: s.tile("i 8", 8)),
            ("interchange LOOP LOOP", lambda: s.interchange("i")),
            ("no such parameter", lambda: s.measure(sizes={"m": 5})),
            ("must be an integer", lambda: s.measure(sizes={"n": "5"})),
            ("no format", lambda: s.export("fortran")),
            ("no figure", lambda: s.figure("sketch")),
        ]:
            with self.subTest(expected), self.assertRaisesRegex(espalier.Error, expected):
                call()
        self.assertEqual(s.steps, [])
