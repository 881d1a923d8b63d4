"""Python exits as usual, whatever its daemon threads are doing with the engine."""

import subprocess
import sys

import pytest

PROGRAM = """
import copy, sys, threading, time
import numpy as np, tetrefine

context = tetrefine.Context(sys.argv[1])
points = np.random.default_rng(0).random((300, 3))
mesh = tetrefine.delaunay(points, context=context)
started = threading.Semaphore(0)

def spin(*_):
    started.release()
    while True:
        pass

def work(job):
    while True:
        try:
            job()
        except tetrefine.InvalidInput:
            pass
        started.release()

class SlowExit:
    # Lets the threads ask for the GIL, once Python has begun to end them.
    def __del__(self, sleep=time.sleep):
        sleep(0.1)

sys.modules["slow_exit"] = SlowExit()
sys.setswitchinterval(1e-5)
for _ in range(3):
    threading.Thread(target=work, args=[lambda: {job}], daemon=True).start()
started.acquire()
"""

JOBS = {
    "stepping": "tetrefine.delaunay(points, context=tetrefine.Context(context.backend))",
    "in a long step": (
        "(started.release(), copy.copy(mesh).refine_to_size(max_volume=1e-7, max_cells=1e7))"
    ),
    "in a callback": "mesh.refine_uniformly(on_round=spin)",
    "in project": "mesh.curve(project=spin)",
    "projecting": "(mesh.curve(project=lambda points, *_: points), mesh.surface_fit())",
    "reading": "mesh.vertices()",
    "failing": "mesh.mark_where('typo')",
}


@pytest.mark.parametrize("job", JOBS)
def test_a_daemon_thread_does_not_spoil_the_exit(context, job):
    program = PROGRAM.format(job=JOBS[job])
    ended = subprocess.run(
        [sys.executable, "-c", program, context.backend], capture_output=True, timeout=120
    )
    assert (ended.returncode, ended.stderr) == (0, b"")
