"""Each way of packing that is read."""

import bz2
import gzip
import io
import lzma
import zipfile
from functools import partial

import zstandard


def zipped(method, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("s.jsonl", data)
    return file.getvalue()


PACKED = {
    "gzip": gzip.compress,
    "bzip2": partial(bz2.compress, compresslevel=1),
    "xz": partial(lzma.compress, preset=0),
    "zstd": zstandard.compress,
    "zip": partial(zipped, zipfile.ZIP_DEFLATED),
    "zip of bzip2": partial(zipped, zipfile.ZIP_BZIP2),
    "zip of lzma": partial(zipped, zipfile.ZIP_LZMA),
}
