import gzip
import io
import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bloomlab import columns
from bloomlab.errors import InputError

CLEAN = 'id,key\n1,007\n2,NA\n3, Café \n4,"a,b;c"\n'
KEYS = ["007", "NA", " Café ", "a,b;c"]


def read(path, name="key"):
    out = io.BytesIO()
    columns.write_column(path, name, out)
    return out.getvalue().decode(errors="surrogateescape").split("\n")[:-1]


@pytest.fixture
def table(tmp_path):
    def write(content):
        path = tmp_path / "table"
        if isinstance(content, pa.Array):
            pq.write_table(pa.table({"key": content}), path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        "Export of May\n\n" + CLEAN,
        CLEAN.replace("key", "KEY "),
        'id, key\n1, 007\n2, NA\n3, " Café "\n4, "a,b;c"\n',
        gzip.compress(CLEAN.encode()),
        'sep=;\nid;key\n1,5;007;\n2;NA;\n3; Café ;\n4;"a,b;c";\n',
        "key\tid\n007\t1\nNA\t2\n Café \t3\na,b;c\t4\n",
        pa.array([*KEYS, None, ""]),
        pa.array(KEYS).dictionary_encode(),
    ],
)
def test_saved_forms_give_the_same_keys(table, content):
    assert read(table(content)) == KEYS


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (pa.array([2**64 - 1, None], pa.uint64()), ["18446744073709551615"]),
        (pa.array([1e15, None]), ["1000000000000000"]),
        (pa.array([b"\xff\x00"]), ["\udcff\x00"]),
    ],
)
def test_parquet_values_are_exact(table, cells, keys):
    assert read(table(cells)) == keys


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("id;url\n1;2\n", "no column 'key'; the columns are 'id', 'url'"),
        ("key,key\n1,2\n", "more than once"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN + "5,a,b\n", "row 6 has more cells"),
        ("id,key\n1,a,b,c\n", "row 2 has more cells"),
        (CLEAN + '5,"a\nb"\n', "row 6 holds a line break"),
        (gzip.compress(CLEAN.encode())[:-9], "ended before"),
        (pa.array([0.5]), "not text, bytes or integers"),
    ],
)
def test_faults_are_named(table, content, cause):
    with pytest.raises(InputError, match=cause):
        read(table(content))


@pytest.mark.parametrize("separator", columns.SEPARATORS)
def test_random_cells_survive_across_chunks(table, monkeypatch, separator):
    monkeypatch.setattr(columns, "ROWS_AT_ONCE", 7)
    rng = random.Random(1)
    keys = ["".join(rng.choices("a0 ,;|\t\"'é#\\", k=rng.randint(1, 6))) for _ in range(200)]
    frame = pd.DataFrame({"note": "two\nlines", "key": keys})
    assert read(table(frame.to_csv(sep=separator, index=False))) == keys
