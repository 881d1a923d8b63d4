"""CuPy and PyTorch on the GPU."""

import copy
import gc
import json
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tetrefine
from shapes import kuhn, linear, random_points

pytestmark = pytest.mark.gpu

#: The most that one copy to the host may carry and still be counters: a few for each round.
COUNTER_BYTES = 16384
#: About 0.2 s.
SLOW_CYCLES = 400_000_000


class CuPy:
    def __init__(self):
        self.module = cupy = pytest.importorskip("cupy")
        self.put = cupy.asarray
        self.spin = cupy.RawKernel(
            """extern "C" __global__ void spin(long long cycles) {
                 for (const long long end = clock64() + cycles; clock64() < end;) {}
               }""",
            "spin",
        )
        self.spin.compile()

    def get(self, array):
        assert isinstance(array, self.module.ndarray)
        return array.get()

    def stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def on(self, stream):
        return stream

    def stall(self):
        self.spin((1,), (1,), (np.int64(SLOW_CYCLES),))

    def is_busy(self):
        return not self.module.cuda.get_current_stream().done

    def synchronize(self):
        self.module.cuda.Device().synchronize()


class PyTorch:
    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        self.stream = torch.cuda.Stream
        self.on = torch.cuda.stream
        self.synchronize = torch.cuda.synchronize

    def put(self, array):
        return self.module.from_numpy(np.ascontiguousarray(array)).cuda()

    def get(self, array):
        assert array.is_cuda
        return array.cpu().numpy()

    def stall(self):
        self.module.cuda._sleep(SLOW_CYCLES)

    def is_busy(self):
        return not self.module.cuda.current_stream().query()


@pytest.fixture(params=[CuPy, PyTorch])
def gpu(request):
    return request.param()


def adapt(vertices, cells, points, stress, context=None):
    """Every kind of call. Its own arithmetic rounds alike in all libraries."""
    mesh = tetrefine.Mesh(vertices, cells, cell_fields={"stress": stress}, context=context)
    inserted = mesh.insert(points, delaunay=True)
    stress = inserted.transfer.cell_values(stress)
    u = inserted.transfer.vertex_values(vertices[:, 0])
    marks = mesh.mark_bulk(mesh.cell_volumes(), 0.3)
    u = mesh.refine_marked(marks).transfer.vertex_values(u)
    sized = mesh.refine_to_size(u + 0.0625)
    mesh.move_vertices(2 * mesh.vertices())
    found = mesh.locate(points)
    faces = mesh.surface_faces()
    return {
        "receipts": inserted.vertices,
        "statuses": inserted.statuses,
        "distances": inserted.distances,
        "stress": stress,
        "marks": marks,
        "parents": sized.transfer.cell_parents(),
        "corners": mesh.vertices()[mesh.cells()],
        "neighbours": mesh.neighbours(),
        "faces": faces.vertices,
        "located": found.cells,
        "sampled": mesh.sample(found, "vertices", sized.transfer.vertex_values(u)),
        "means": mesh.mean_at_vertices(mesh.field("cells", "stress"), mesh.cell_volumes()),
        "sums": mesh.context.statistics_by_key(found.cells, points).sum,
        "cloud": tetrefine.delaunay(points, context=mesh.context).cells(),
    }


def inputs(n=24):
    vertices, cells = kuhn(n)
    stress = np.random.default_rng(1).random((len(cells), 3, 3))
    return vertices, cells, random_points(20_000), stress


def test_results_equal_those_of_the_cpu(gpu):
    expected = adapt(*inputs(8))
    for name, array in adapt(*map(gpu.put, inputs(8))).items():
        assert_array_equal(gpu.get(array), expected[name], err_msg=name, strict=True)


def remesh(vertices, cells, points, regions):
    mesh = tetrefine.Mesh(vertices, cells)
    u = mesh.insert(points).transfer.vertex_values(vertices[:, 0])
    volumes = mesh.cell_volumes()
    coarsened = mesh.coarsen(u + 0.25, pin=u > 0.75)
    u = coarsened.transfer.vertex_values(u)
    improved = mesh.improve(size=u + 0.25, pin=u > 0.75, pin_inserted=False)
    return {
        "kept": coarsened.transfer.vertex_map(),
        "unmet": improved.unmet_cells,
        "u": improved.transfer.vertex_values(u),
        "carried": improved.transfer.cell_values(coarsened.transfer.cell_values(volumes)),
        "pinned": mesh.coarsen(9, pin_regions=regions).transfer.vertex_map(),
        "corners": mesh.vertices()[mesh.cells()],
    }


def test_remeshing_equals_that_of_the_cpu(gpu):
    arrays = (*kuhn(8), random_points(200), np.array([0]))
    expected = remesh(*arrays)
    for name, array in remesh(*map(gpu.put, arrays)).items():
        assert_array_equal(gpu.get(array), expected[name], err_msg=name, strict=True)


def follow_error(vertices, cells, u, tensors):
    mesh = tetrefine.Mesh(vertices, cells, point_fields={"u": u})
    u = mesh.adapt(metric=tensors).transfer.vertex_values(u)
    metric = mesh.error_metric(u, vertices=500)
    adapted = mesh.adapt(metric=metric, pin=u > 10, record_metric=True)
    return {
        "metric": metric,
        "recorded": adapted.metrics,
        "qualities": adapted.qualities,
        "u": adapted.transfer.vertex_values(u),
        "of the field": mesh.error_metric("u"),
        "corners": mesh.vertices()[mesh.cells()],
    }


def test_adaptation_equals_that_of_the_cpu(gpu):
    vertices, cells = kuhn(6)
    tensors = np.tile(np.diag([100.0, 25, 25]), (len(vertices), 1, 1))
    arrays = (vertices, cells, vertices**2 @ [10, 1, 1], tensors)
    expected = follow_error(*arrays)
    for name, array in follow_error(*map(gpu.put, arrays)).items():
        assert_array_equal(gpu.get(array), expected[name], err_msg=name, strict=True)


@pytest.mark.parametrize("dtype", ["?", "i2", "i4", "i8", "f2", "f4", "c8", "c16"])
def test_types_and_strides(gpu, dtype):
    mesh = tetrefine.Mesh(*map(gpu.put, kuhn(2)))
    transfer = mesh.refine_uniformly().transfer
    old = ((np.arange(48 * 6) % 7) * (1 + 2j if "c" in dtype else 1)).reshape(6, 48).astype(dtype)
    new = transfer.cell_values(gpu.put(old).T[:, 1::2])
    parents = gpu.get(transfer.cell_parents())
    assert_array_equal(gpu.get(new), old.T[parents, 1::2], strict=True)


def test_negative_strides_and_empty_arrays_of_cupy():
    cupy = pytest.importorskip("cupy")
    points = random_points(100)
    mesh = tetrefine.delaunay(cupy.asarray(points)[::-1, ::-1])
    assert_array_equal(mesh.vertices().get(), points[::-1, ::-1])
    assert mesh.insert(cupy.empty((0, 3))).vertices.shape == (0,)


def test_tensors_with_gradients_and_on_the_host():
    torch = pytest.importorskip("torch")
    points = torch.from_numpy(random_points(100))
    for given in (points, points.pin_memory(), points.cuda().requires_grad_()):
        mesh = tetrefine.delaunay(given)
        assert mesh.context.backend == given.device.type
        assert torch.equal(mesh.vertices(), given)


def test_the_back_end_follows_the_arrays_and_never_falls_back(gpu):
    vertices, cells = kuhn(2)
    mesh = tetrefine.Mesh(vertices, gpu.put(cells))
    assert mesh.context.backend == "cuda"
    assert_array_equal(gpu.get(mesh.vertices()), vertices)
    assert isinstance(mesh.insert(random_points(5)).vertices, np.ndarray)
    with pytest.raises(tetrefine.InvalidInput, match="context is on the CPU"):
        tetrefine.Mesh(vertices, cells).insert(gpu.put(random_points(5)))


@pytest.mark.parametrize("engine_stream", ["own", "same", "other", "default"])
def test_a_slow_producer_on_a_side_stream_is_waited_for(gpu, engine_stream):
    side = gpu.stream()
    streams = {"own": None, "same": side, "other": gpu.stream(), "default": 0}
    context = tetrefine.Context("cuda", stream=streams[engine_stream])
    mesh = tetrefine.Mesh(*kuhn(4), context=context)
    transfer = mesh.refine_uniformly().transfer
    u = linear(kuhn(4)[0])
    source, late = gpu.put(u), gpu.put(np.zeros_like(u))
    gpu.synchronize()
    with gpu.on(side):
        # A first allocation or launch may wait for the whole device, and would hide a race.
        gpu.get(transfer.vertex_values(late))
        late += source
        late -= source
        gpu.stall()
        late += source
        assert gpu.is_busy()
        new = gpu.get(transfer.vertex_values(late))
    assert_array_equal(new, linear(mesh.vertices()))


def test_a_result_waits_for_the_last_user_of_its_memory(gpu):
    vertices, cells = kuhn(8)
    mesh = tetrefine.Mesh(gpu.put(vertices), gpu.put(cells))
    side = gpu.stream()
    gpu.synchronize()
    with gpu.on(side):
        scratch = mesh.vertices()
        scratch += 1
        gpu.stall()
        scratch += 1
        del scratch  # Its library hands the memory out again at once.
        assert gpu.is_busy()
        assert_array_equal(gpu.get(mesh.vertices()), vertices)


def test_a_stream_lives_as_long_as_what_is_freed_on_it():
    cupy = pytest.importorskip("cupy")

    class Stream:
        def __init__(self):
            self.stream = cupy.cuda.Stream()
            self.ptr = self.stream.ptr

    stream = Stream()
    watched = weakref.ref(stream)
    mesh = tetrefine.Mesh(*kuhn(2), context=tetrefine.Context("cuda", stream=stream))
    transfer = mesh.refine_uniformly().transfer
    del stream, mesh
    gc.collect()
    assert watched() is not None and len(transfer.cell_parents()) == 384
    del transfer
    gc.collect()
    assert watched() is None


def test_only_counters_reach_the_host(gpu, tmp_path):
    torch = pytest.importorskip("torch")
    context = tetrefine.Context("cuda")
    arrays = [gpu.put(array) for array in inputs()]
    torch.cuda.init()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        results = adapt(*arrays, context)
        gpu.synchronize()
    profile.export_chrome_trace(str(tmp_path / "trace.json"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    copies = [event for event in events if event.get("cat") == "gpu_memcpy"]
    to_host = [each["args"]["bytes"] for each in copies if "DtoH" in each["name"]]

    # The smallest of the arrays would stand out.
    assert min(gpu.get(array).nbytes for array in results.values()) > COUNTER_BYTES
    assert to_host, "the profiler must see the engine's counters"
    assert max(to_host) <= COUNTER_BYTES
    # A short scan writes its total, of 8 bytes, straight to the host.
    kernels = [event["name"] for event in events if event.get("cat") == "kernel"]
    scans = sum("select_kernel" in name or "lay_out_kernel" in name for name in kernels)
    assert context.memory_use().downloaded <= sum(to_host) + 8 * scans


def test_a_thousand_calls_leave_the_pool_no_larger(gpu):
    context = tetrefine.Context("cuda")
    vertices, cells, points = map(gpu.put, (*kuhn(8), random_points(5000)))

    def job():
        mesh = tetrefine.Mesh(vertices, cells, context=context)
        return mesh.insert(points).transfer.vertex_values(vertices)

    for _ in range(3):
        first = job()
    before = context.memory_use()
    for _ in range(1000):
        last = job()
    after = context.memory_use()
    assert 0 < after.reserved <= before.reserved
    assert after.held == before.held
    assert_array_equal(gpu.get(last), gpu.get(first))


def test_the_cuda_array_interface_is_refused_with_advice_that_works(gpu):
    class NumbaLike:
        def __init__(self, array):
            self.__cuda_array_interface__ = array.__cuda_array_interface__

        def __array__(self, *_, **__):
            return random_points(100)

    points = gpu.put(random_points(100))
    for context in (None, tetrefine.Context("cuda")):
        with pytest.raises(tetrefine.InvalidInput, match=r"cupy\.asarray or torch\.as_tensor"):
            tetrefine.delaunay(NumbaLike(points), context=context)
    with pytest.raises(tetrefine.InvalidInput, match="stack them"):
        tetrefine.delaunay(list(points))

    convert = gpu.module.asarray if isinstance(gpu, CuPy) else gpu.module.as_tensor
    converted = convert(NumbaLike(points))
    assert converted.__cuda_array_interface__["data"] == points.__cuda_array_interface__["data"]
    assert_array_equal(gpu.get(tetrefine.delaunay(converted).vertices()), random_points(100))


def test_copies_stay_on_the_gpu_and_in_their_library(gpu):
    vertices, cells = map(gpu.put, kuhn(2))
    mesh = tetrefine.Mesh(
        vertices, cells, point_fields={"u": vertices}, inserted_vertices=gpu.put(np.array([13]))
    )
    for twin in (copy.copy(mesh), copy.deepcopy(mesh), pickle.loads(pickle.dumps(mesh))):
        twin.refine_uniformly()
        assert (twin.context.backend, mesh.cell_count) == ("cuda", 48)
        assert_array_equal(gpu.get(twin.field("vertices", "u")), gpu.get(twin.vertices()))
        assert gpu.get(twin.inserted_vertices()).tolist() == [13]
