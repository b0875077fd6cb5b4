"""Measuring, tuning, and stopping those."""

import _thread
import os
import runpy
import sys
import threading
import unittest
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from tempfile import NamedTemporaryFile
from unittest import mock

import espalier
from support import DIAGONAL, MATMUL, ROOT, load

# A search that nothing stopped would outlast the test's own time limit.
ENDLESS = 1e6


class Running(unittest.TestCase):
    def setUp(self) -> None:
        self.s = espalier.load(MATMUL)
        self.s.configure(sizes={"n": 48}, seconds=0, threads=1, flags=["-O1"])

    def test_a_legal_schedule_is_verified_and_timed(self) -> None:
        self.s.interchange("j", "k")
        activities: list[str] = []
        result = self.s.measure(sizes={"n": 50}, progress=lambda doing, _: activities.append(doing))
        self.assertTrue(result.verified, result.verification)
        self.assertEqual(result.sizes, {"n": 50})
        self.assertGreater(min(result.speedup, result.original_seconds), 0)
        self.assertTrue(activities)

    def test_a_forced_schedule_fails_to_verify(self) -> None:
        s = load(DIAGONAL)
        s.interchange("i", "j", force=True)
        result = s.measure({"n": 40}, flags=["-O1"], verify_only=True)
        self.assertEqual((result.verified, result.speedup), (False, 0))

    def test_a_callback_ends_the_search_with_its_best(self) -> None:
        result = self.s.tune(ENDLESS, lambda progress: len(progress.trials) > 0)
        self.assertTrue(result.measurement.verified)
        self.assertTrue(result.trials)
        self.assertEqual(self.s.steps, result.recipe)
        self.s.undo()
        self.assertEqual(self.s.steps, [])

    def test_what_a_callback_raises_reaches_the_caller(self) -> None:
        with self.assertRaises(ZeroDivisionError):
            self.s.tune(ENDLESS, lambda _: 1 // 0)
        with self.assertRaisesRegex(espalier.Error, "a callback cannot use"):
            self.s.tune(ENDLESS, lambda _: self.s.undo())
        self.assertEqual(self.s.steps, [])

    def test_ctrl_c_stops_a_call(self) -> None:
        once = iter([_thread.interrupt_main])
        with self.assertRaises(KeyboardInterrupt):
            self.s.tune(ENDLESS, lambda _: next(once, lambda: None)())
        self.assertTrue(self.s.interchange("j", "k").legal)

    def test_another_thread_runs_and_can_cancel(self) -> None:
        started = threading.Event()

        def cancel() -> None:
            started.wait()
            self.s.cancel()

        other = threading.Thread(target=cancel)
        other.start()
        with self.assertRaises(espalier.Cancelled):
            self.s.tune(ENDLESS, lambda _: started.set())
        other.join()

    def test_a_forked_process_gets_an_error_and_does_not_hang(self) -> None:
        child = os.fork()
        if child == 0:
            try:
                self.s.undo()
            except espalier.Error:
                del self.s
                os._exit(0)
            os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_the_example_times_only_what_is_legal(self) -> None:
        configure = espalier.Schedule.configure
        out, errors = StringIO(), StringIO()
        with NamedTemporaryFile("w", suffix=".c") as source:
            source.write(DIAGONAL)
            source.flush()
            with mock.patch.object(sys, "argv", ["search.py", source.name]), mock.patch.object(
                espalier.Schedule, "configure",
                lambda s, **_: configure(s, sizes={"n": 40}, seconds=0, flags=["-O1"]),
            ), redirect_stdout(out), redirect_stderr(errors):
                runpy.run_path(str(ROOT / "examples/search.py"))
        self.assertEqual([line.split(maxsplit=1)[1] for line in errors.getvalue().splitlines()],
                         ["permute i j"])
        self.assertIn("as fast as the original", out.getvalue())
