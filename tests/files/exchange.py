"""Python's side of python.rs: `exchange.py edit|write FILE`."""

import json
import sys

import ml_dtypes
import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

EXPECTED = {
    "time": np.array(0.125),
    "links.rows": np.array(2, np.uint32),
    "links.nnz": np.array(3, np.uint32),
    "links.row_start": np.array([0, 1, 3], np.uint32),
    "links.column": np.array([1, 0, 1], np.uint32),
    "links.value": np.array([1, -2.5, 3], ml_dtypes.bfloat16),
    "bodies.position": np.array([[1, 2, -1], [2, 4, -1]], np.float32),
    "bodies.mass": np.array([1, 2], np.float32),
    "bodies.fixed": np.array([False, True]),
    "outline": np.array([[1, 2], [3, 4]], np.float32),
    "nothing": np.zeros(0, np.float16),
    "image.height": np.array(2, np.uint64),
    "image.width": np.array(3, np.uint64),
    "image.array": np.array([[at, -at] for at in range(6)], np.int16).reshape(2, 3, 2),
}


def numpy_type(layout):
    """The structured type for a record's layout, from the metadata alone."""
    if isinstance(layout, str):
        return np.dtype({"F32": "<f4", "BOOL": "?"}[layout])
    if "vector" in layout:
        return np.dtype((numpy_type(layout["vector"]), layout["lanes"]))
    fields = layout["record"]
    return np.dtype({
        "names": [field["name"] for field in fields],
        "formats": [numpy_type(field["type"]) for field in fields],
        "offsets": [field["offset"] for field in fields],
        "itemsize": layout["size"],
    })


def edit(path):
    with safe_open(path, "numpy") as file:
        tensors = {name: file.get_tensor(name).copy() for name in file.keys()}
        metadata = file.metadata()
    assert tensors.keys() == EXPECTED.keys() | {"sun", "materials"}, tensors.keys()
    for name, expected in EXPECTED.items():
        np.testing.assert_array_equal(tensors[name], expected, name, strict=True)
    sun = tensors["sun"].view(numpy_type(json.loads(metadata["bufschema.layout.sun"])))
    assert (sun["position"].tolist(), sun["mass"], sun["fixed"]) == ([[9, 18, -1]], 9, True), sun

    sun["mass"] = 10
    tensors["links.value"] *= ml_dtypes.bfloat16(2)
    tensors["outline"] = tensors["outline"][:1]
    save_file(tensors, path, metadata)


def write(path):
    names = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 complex64"
    save_file({name: np.arange(6).reshape(2, 3).astype(name) for name in names.split()}, path)


{"edit": edit, "write": write}[sys.argv[1]](sys.argv[2])
