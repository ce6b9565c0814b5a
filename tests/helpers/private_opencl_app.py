#!/usr/bin/python3
"""This app hands OpenCL a key and a home path, in each of the places where a recording keeps text.

It spells them backwards, so that a search of the app itself teaches capture nothing.
"""
import ctypes
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p

KEY = b"1f2b9e40ba77dc0163f58a2eb70c14d9"[::-1]
HOME = b"ecila/emoh/"[::-1]
ALL_DEVICES, COPY_HOST_PTR, PIECE_BYTES = 0xFFFFFFFF, 32, 1 << 20

cl = ctypes.CDLL("libOpenCL.so.1")


def create(name, *arguments):
    function = getattr(cl, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))


platform, device = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_uint64(ALL_DEVICES), 1, byref(device), None)
context = create("clCreateContext", None, 1, byref(device), None, None)

# The key lies across two pieces, and comes before the label that shows it to be one.
data = bytes(PIECE_BYTES - 10) + KEY + bytes(1000)
create("clCreateBuffer", context, c_uint64(COPY_HOST_PTR), c_size_t(len(data)), data)

source = b"/* %s/k.cl <authenticator>%s</authenticator> */ kernel void k() {}" % (HOME, KEY)
program = create("clCreateProgramWithSource", context, 1, byref(c_char_p(source)), None)
cl.clBuildProgram(program, 1, byref(device), b"-I%s/include -DK=%s" % (HOME, KEY), None, None)
