#!/usr/bin/python3 -S
"""cuda_calls.py MODULES CASE... uses CUDA in the ways that are hard to record."""
import _thread
import os
import sys
import time
from ctypes import CDLL, CFUNCTYPE, byref, c_float, c_size_t, c_uint, c_uint64, c_void_p
from ctypes import addressof, create_string_buffer, memset

LEGACY, PER_THREAD, NON_BLOCKING, NOT_READY = 1, 2, 1, 600
HOST, DEVICE = 1, 2
SIZE = 256
HostFunction = CFUNCTYPE(None, c_void_p)


class Driver:
    def __init__(self, path):
        self.library = CDLL(path)

    def status(self, name, *values):
        words = [c_uint64(value) if isinstance(value, int) else value for value in values]
        return getattr(self.library, name)(*words)

    def __getattr__(self, name):
        def call(*values):
            status = self.status(name, *values)
            if status:
                sys.exit(f"{name} gave {status}")

        return call

    def new(self, name, *values):
        result = c_uint64()
        getattr(self, name)(byref(result), *values)
        return result.value


cuda = Driver("libcuda.so.1")


def unseen():
    """Gives the driver itself, as a runtime reaches it through its private tables."""
    return Driver(os.environ["BOINC_REPLAY_CUDA_DRIVER"])


def image(name="kernels.fatbin"):
    with open(f"{sys.argv[1]}/{name}", "rb") as file:
        return create_string_buffer(file.read())


def kernel(name="scramble", module=None):
    module = module or cuda.new("cuModuleLoadData", image())
    return cuda.new("cuModuleGetFunction", module, name.encode())


def launch(function, *values, stream=0, driver=cuda.status):
    words = [c_uint64(value) for value in values]
    pointers = (c_void_p * len(words))(*map(addressof, words))
    return driver("cuLaunchKernel", function, 2, 1, 1, 32, 1, 1, 0, stream, pointers, 0)


def filled(byte=1, size=SIZE):
    buffer = cuda.new("cuMemAlloc_v2", size)
    cuda.cuMemsetD8_v2(buffer, byte, size)
    return buffer


def read(buffer, size=SIZE):
    cuda.cuMemcpyDtoH_v2(create_string_buffer(size), buffer, size)


def new_stream(flags=NON_BLOCKING):
    return cuda.new("cuStreamCreate", flags)


def new_pinned():
    return cuda.new("cuMemAllocHost_v2", SIZE)


def modules():
    cuda.new("cuModuleLoadData", image("texture.ptx"))
    freed = image("kernels.cubin")
    loaded = [
        cuda.new("cuModuleLoadDataEx", freed, 0, 0, 0),
        cuda.new("cuModuleLoad", f"{sys.argv[1]}/kernels.ptx".encode()),
        cuda.new("cuModuleLoadFatBinary", image()),
    ]
    memset(freed, 0, len(freed))
    buffer = filled()
    cuda.cuCtxSetLimit(0, 4096)
    for module in loaded:
        function = unseen().new("cuModuleGetFunction", module, b"scramble")
        cuda.cuFuncSetCacheConfig(function, 2)
        for key in 5, 5, 6:
            launch(function, buffer, key)
    read(buffer)


def old_launch():
    function, buffer = kernel("take_float"), filled()
    cuda.cuParamSetv(function, 0, byref(c_uint64(buffer)), 8)
    cuda.cuParamSetf(function, 8, c_float(2.5))
    cuda.cuParamSetSize(function, 12)
    cuda.cuFuncSetBlockShape(function, 16, 1, 1)
    cuda.cuFuncSetSharedSize(function, 128)
    cuda.cuLaunchGrid(function, 2, 2)
    read(buffer)


def default_streams():
    function, buffer, other = kernel(), filled(), filled()
    cuda.cuCtxSynchronize()
    blocking, apart = new_stream(0), new_stream()
    for key, stream in enumerate([0, blocking, blocking, apart, LEGACY, 0, PER_THREAD]):
        launch(function, other if stream == apart else buffer, key, stream=stream)
    cuda.cuStreamDestroy_v2(apart)
    cuda.cuMemFree_v2(other)
    read(buffer)


def chained_read():
    buffer, pinned, first, second = filled(7), new_pinned(), new_stream(0), new_stream()
    event = cuda.new("cuEventCreate", 0)
    cuda.cuMemcpyDtoHAsync_v2(pinned, buffer, SIZE, first)
    cuda.cuEventRecord(event, first)
    cuda.cuStreamWaitEvent(second, event, 0)
    while cuda.status("cuStreamQuery", second) == NOT_READY:
        pass
    memset(pinned, 0, SIZE)
    cuda.cuMemcpyDtoHAsync_v2(create_string_buffer(SIZE), buffer, SIZE, second)


def passed_on():
    source, target, pinned, stream = filled(8), filled(), new_pinned(), new_stream(0)
    cuda.cuMemcpyAsync(pinned, source, SIZE, stream)
    cuda.cuMemcpyAsync(target, pinned, SIZE, stream)
    read(target)


def small_write():
    buffer, pinned = filled(9), new_pinned()
    cuda.cuMemcpyDtoHAsync_v2(pinned, buffer, SIZE, 0)
    cuda.cuMemcpyHtoD_v2(buffer, b"word", 4)
    memset(pinned, 0, SIZE)


def changed_source():
    buffer, pinned = filled(), new_pinned()
    for is_early in False, True:
        cuda.cuMemcpyHtoDAsync_v2(buffer + 16, pinned, 64, 0)
        if not is_early:
            cuda.cuStreamSynchronize(0)
        memset(pinned + 5, 1 + is_early, 1)
        cuda.cuStreamSynchronize(0)


def rows():
    pitch, host = c_size_t(), create_string_buffer(bytes(range(64)))
    buffer = cuda.new("cuMemAllocPitch_v2", byref(pitch), 16, 3, 4)
    cuda.cuMemsetD2D16_v2(buffer, pitch, 0x1234, 8, 3)
    from_host = [1, 1, HOST, addressof(host), 0, 0, 10]
    cuda.cuMemcpy2D_v2((c_uint64 * 16)(*from_host, 2, 1, DEVICE, 0, buffer, 0, pitch.value, 4, 2))
    launch(kernel(), buffer, 1)
    read(buffer, 3 * pitch.value)


def leftovers():
    page, function = 4096, kernel()
    filled(0, 16)
    used = filled(0, 5 * page + 100)
    for first, count in (page, 2 * page), (5 * page, 100):
        cuda.cuMemsetD8_v2(used + first, 3, count)
    cuda.cuMemFree_v2(used)
    again = cuda.new("cuMemAlloc_v2", 5 * page + 100)
    cuda.cuMemcpyHtoD_v2(again + page, b"word", 4)
    launch(function, again, 1)
    read(again, 5 * page + 100)


def host_function():
    """The function reuses what was read, and then waits for the app's next call to return."""
    buffer, other, pinned, stream, flags = filled(4), filled(), new_pinned(), new_stream(0), []

    def reuse(_):
        memset(pinned, 0, SIZE)
        while not flags:
            time.sleep(0.001)

    function = HostFunction(reuse)
    cuda.cuMemcpyDtoHAsync_v2(pinned, buffer, SIZE, stream)
    cuda.cuLaunchHostFunc(stream, function, 0)
    launch(kernel(), other, 1, stream=stream)
    flags.append(True)
    read(other)


def host_function_fills():
    buffer, pinned, stream = filled(), new_pinned(), new_stream(0)
    function = HostFunction(lambda _: (time.sleep(0.05), memset(pinned, 5, SIZE)))
    cuda.cuLaunchHostFunc(stream, function, 0)
    cuda.cuMemcpyHtoDAsync_v2(buffer, pinned, SIZE, stream)
    cuda.cuCtxSynchronize()


def threads():
    function, buffer, done = kernel(), filled(), []
    context = cuda.new("cuCtxGetCurrent")

    def work(key):
        cuda.cuCtxSetCurrent(context)
        stream = [0, new_stream(0) if key == 1 else 0]
        for turn in range(60):
            launch(function, buffer, 100 * key + turn, stream=stream[turn % 2])
            if turn % 20 == 0:
                read(buffer)
        done.append(key)

    for key in range(3):
        _thread.start_new_thread(work, (key,))
    while len(done) < 3:
        time.sleep(0.002)
    read(buffer)


def forked():
    buffer = filled()
    if os.fork() == 0:
        cuda.status("cuMemFree_v2", buffer)
        os._exit(0)
    os.wait()
    read(buffer)


def refused():
    buffer = filled()
    cuda.status("cuMemFree_v2", new_pinned())
    cuda.status("cuMemcpyHtoD_v2", buffer + SIZE - 2, b"word", 4)
    cuda.status("cuLaunchKernel", kernel("count_up"), 1, 1, 1, 4096, 1, 1, 0, 0, 0, 0)
    read(buffer)


def sticky():
    function, buffer = kernel(), filled()
    launch(function, 1 << 40, 1)
    for _ in range(20):
        cuda.status("cuCtxSynchronize")
        launch(function, buffer, 1)
        cuda.status("cuMemAlloc_v2", byref(c_uint64()), SIZE)


def stale_pointer():
    """The first address is in an upload only by chance. Nothing else can explain the second."""
    buffer, copied, only_named = filled(), new_pinned(), new_pinned()
    cuda.cuMemcpyHtoD_v2(buffer, (c_uint64 * 2)(copied, 0), 16)
    cuda.cuMemcpyDtoH_v2(copied, buffer, 16)
    cuda.cuMemFreeHost(copied)
    launch(kernel(), buffer, 1)
    cuda.cuMemcpyHtoD_v2(buffer, (c_uint64 * 2)(0, only_named), 16)
    cuda.cuMemFreeHost(only_named)


def second_device():
    filled()
    cuda.new("cuCtxCreate_v2", 0, 1)
    filled()


def unseen_module():
    """The app's objects hold the images that WRAPPERS names."""
    for path in os.environ["WRAPPERS"].split():
        CDLL(path)
    module, buffer = unseen().new("cuModuleLoadData", image()), filled()
    weights = cuda.new("cuModuleGetGlobal_v2", 0, module, b"weights")
    cuda.cuMemcpyHtoD_v2(weights, (c_uint * 8)(*range(1, 9)), 32)
    launch(kernel("weigh", module), buffer)
    read(buffer)


cuda.cuInit(0)
cuda.cuCtxSetCurrent(cuda.new("cuDevicePrimaryCtxRetain", 0))
for case in sys.argv[2:]:
    globals()[case.replace("-", "_")]()
