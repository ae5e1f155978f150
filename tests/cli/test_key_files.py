"""Lists and tables of keys: every key, or a refusal that names the cause."""

import csv
import gzip
import io
import json
import os
import random
import struct
import zlib

import pytest

HOSTS = "--separator space --comment # --column 2 --no-header"


@pytest.fixture
def read(bloomlab, tmp_path):
    """The keys of a file, in order; or the message, if `refused`."""
    empty = tmp_path / "empty.bloom"
    bloomlab("filter", "build", "-", "--m", 2**16, "--k", 16, "--out", empty, input="\x01\n")

    def read(content, flags="", refused=False):
        path = tmp_path / "keys"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        words = flags.split(" ") if flags else []
        status = None if refused is None else 2 * refused
        done = bloomlab(
            "filter", "query", empty, path, "--absent", *words, status=status, text=False
        )
        return done.stderr.decode() if done.returncode else done.stdout.decode().split("\n")[:-1]

    return read


def numbered(count):
    return "".join(f"key-{i:025}\n" for i in range(count)).encode()


def test_gzip_cut_at_the_end_of_a_buffer_is_refused(read):
    packer = zlib.compressobj(wbits=31)
    text = numbered(100_000)
    pieces = [text[: 2**17], text[2**17 : 2**18]]
    cut = b"".join(packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH) for piece in pieces)
    assert "cut short" in read(cut, refused=True)


def test_joined_files_are_read_whole_or_refused(read):
    a, b = gzip.compress(b"a\n"), gzip.compress(b"b\n")
    assert read(a + b) == ["a", "b"]
    for tail in [b"b\n", b"\0" + b[1:], b[:1], b[:-1], bytes(len(b))]:
        assert "gzip" in read(a + tail, refused=True)
    for tail in [b, "b\n".encode("utf-16")]:
        assert "after its plain text" in read(numbered(20_000) + tail, refused=True)


def test_raw_integers_that_start_like_gzip(bloomlab, tmp_path):
    raw = struct.pack("<100Q", 559903, *range(99))
    words = ["--key-type", "binary", "--fpr", "1%", "--out", tmp_path / "f", "--force"]
    assert b"gzip" in bloomlab("filter", "build", "-", *words, input=raw, status=2).stderr
    for content in [raw, gzip.compress(raw)]:
        (tmp_path / "ids").write_bytes(content)
        assert "100 distinct" in bloomlab("filter", "build", tmp_path / "ids", *words).stderr


CLEAN = 'id,key\n1,007\n2,NA\n3, Café \n4,"a,b;c"\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        "Export of May\n\n" + CLEAN,
        "Export of May,\nMade by,us\n,\n" + CLEAN,
        "Key,\n" + CLEAN,
        "Who,,,What\n" + CLEAN.replace("key", "key,c,d"),
        "Key\n" + CLEAN,
        CLEAN.replace("key", "KEY "),
        'id, key\n1, 007\n2, NA\n3, " Café "\n4, "a,b;c"\n',
        gzip.compress(CLEAN.encode()),
        'sep=;\nid;key\n1,5;007;\n2;NA;\n3; Café ;\n4;"a,b;c";\n',
        "key\tid\n007\t1\nNA\t2\n Café \t3\na,b;c\t4\n",
        'Export of May\n\nkey\n007\nNA\n Café \n"a,b;c"\n',
    ],
)
def test_saved_forms_give_the_same_keys(read, content):
    assert read(content, "--column key") == ["007", "NA", " Café ", "a,b;c"]


@pytest.mark.parametrize(
    ("content", "flags", "keys"),
    [
        ('k\tv\na\t"5 inch\nb\tx\nc\t7" disk\nd\t4\n', "--column k", ["a", "b", "c", "d"]),
        ('k\tv\na\t"5 inch\nb\t7" disk\n', "--column v", ['"5 inch', '7" disk']),
        ("k,v\na\0b,1\n", "--column k", ["a\0b"]),
        ("Email,\nname,email\nAl,a@x\nBo,b@x\n", "--column email", ["a@x", "b@x"]),
        ("1,a.example\n2,b.example\n", "--column 2 --no-header", ["a.example", "b.example"]),
        ("0,1\nx,a\ny,b\n", "--column 1", ["a", "b"]),
        (
            "# list\n\n0.0.0.0 a.example # ads\n ::1\t b.example  b\n",
            HOSTS,
            ["a.example", "b.example"],
        ),
        ("AB:12\r\nCD:3", "--separator : --column 1 --no-header", ["AB", "CD"]),
        ("// note\na\n#b\n", "--comment //", ["a", "#b"]),
        ('# it"s\nk,v\n#,"\na,"1\n# 2"\nb,3\n', "--comment # --column k", ["a", "b"]),
    ],
)
def test_tables_give_every_key(read, content, flags, keys):
    assert read(content, flags) == keys


def test_huge_cells_are_read(read):
    huge = "x" * 1_000_000
    assert read(f'k,v\na,"{huge}"\n{huge},1\n', "--column k") == ["a", huge]


@pytest.mark.parametrize(
    "keys",
    [
        ["user:12", "user:13", "user:14"],
        ["New York 3", "San Jose 4", "Rio 5"],
        ["#tag", "#other", "# spaced"],
        [">quoted", "apple", "pear"],
        ["10.0.0.1 GET", "10.0.0.2 PUT"],
        ["2001:db8::1", "12:30", "ab:12"],
    ],
)
def test_keys_that_only_look_like_records_need_no_flag(read, keys):
    assert read("\n".join(keys)) == keys


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (
            'k,v\na,"5 inch\nb,x\nc,7" disk\nd,4\n',
            "--column k",
            "row 2: a cell starts with a quote",
        ),
        ('k\tv\na\t"5 inch\nb\tx\nc\t7"\n', "--column k", "row 2: its quotes"),
        ('k\tv\na\t"cu', "--column v", "row 2: a cell starts with a quote"),
        ("id,key\n1,a,,c\n2,b\n", "--column key", "row 2: it has more cells"),
        ("id,key\na\n2,b\n", "--column key", 'row 2: "a" has too few cells'),
        ("key,id\na,1\nb", "--column key", 'row 3: "b" has too few cells'),
        (CLEAN + '5,"a\nb"\n', "--column key", "row 6: the key holds a line break"),
        ("link,kind\na,b\nurl,c\nd,e\n", "--column url", "no column 'url'"),
        ("link;kind\nx,url,y;z\na;b\nc;d\n", "--column url", "no column 'url'"),
        ("link\na\n\nurl\nb\n", "--column url", "no column 'url'"),
        ("id;url\n1;2\n", "--column key", 'the columns are "id", "url"'),
        ("key,key\n1,2\n", "--column key", "more than once"),
        ("", "--column key", "no header"),
        (CLEAN.encode("utf-16"), "--column key", "UTF-16"),
        (CLEAN.encode("cp1252"), "--column key", "row 4: the key is not UTF-8"),
        ("1,a.example\n2,b.example\n3,c.example\n", "--column 2", "--no-header"),
        ("1,a.example\n2,b.example\n3,c.example\n", "--column 1", "--no-header"),
        ("1,a.example\n2,b.example\n3,c.example\n", "", "--no-header"),
        ("hex,name\n#fff,white\n#000,black\n", "", "--column NAME"),
        ("Email\nname\taddress\nAl\ta@x\n", "--column email", "row 2: it has more cells"),
        ("1;2,5\n2;3,5\n", "--column 1 --no-header", "--separator"),
        ("# a\n" * 5000 + "0.0.0.0 a.example\n", "", "hosts file: read its names with --separator"),
        ("0.0.0.0 a.example\n", "--column 1 --no-header", "hosts file"),
        (f"{'A1' * 20}:12\r\n", "", "--separator : --column 1 --no-header"),
        (">chr1 human\nACGTNacgt\nACGT\n", "", "FASTA"),
        ("@read\nACGT\n+\nIIII\n", "", "FASTQ"),
        ("a\n", "--no-header", "--column NUMBER"),
        ("a\n", "--separator ,", "needs --column"),
        ("a\n", "--column 1 --separator ab", "one ASCII character"),
        ("a\n", "--key-type binary --comment #", "raw integers"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refusals_name_the_cause(read, content, flags, cause):
    assert cause in read(content, flags, refused=True)


@pytest.mark.parametrize("seed", range(4))
def test_random_tables_give_every_key_or_a_refusal(read, seed):
    rng = random.Random(seed)

    def text(alphabet):
        return "".join(rng.choices(alphabet, k=rng.randint(1, 8)))

    num_read = 0
    for _ in range(40):
        names = rng.sample(["id", "note", "size"], rng.randint(1, 3))
        column = rng.randint(0, len(names))
        keys = [f"k{text('a0 ,;|é#' + chr(34))}" for _ in range(rng.choice([1, 5, 300, 15_000]))]
        rows = [[text('b1 ,;\t"\n\r') for _ in names] for _ in keys[:50]] * 300
        rows = [[*row[:column], key, *row[column:]] for row, key in zip(rows, keys, strict=False)]
        separator = rng.choice(",;\t|")
        flags = "--column key"
        if rng.random() < 0.3:
            flags = f"--column {column + 1} --no-header --separator {separator}"
        else:
            rows.insert(0, [*names[:column], "key", *names[column:]])
        out = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(out, delimiter=separator, quoting=quoting).writerows(rows)
        content = out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))
        if rng.random() < 0.5:
            content = gzip.compress(content, 1)
            read(content[: rng.randrange(2, len(content))], flags, refused=True)
        found = read(content, flags, refused=None)
        assert found == keys or (separator in "\t|" and "its quotes may" in found)
        num_read += found == keys
    assert num_read >= 36


def test_a_closed_standard_error_changes_no_key(bloomlab):
    words = ["filter", "build", "-", "--fpr", "1%", "--out", "-"]
    closed = bloomlab(*words, input=numbered(100), preexec_fn=lambda: os.close(2))
    assert closed.stdout == bloomlab(*words, input=numbered(100)).stdout


def test_a_suite_reads_a_hosts_file_and_reproduces(bloomlab, tmp_path):
    hosts = "".join(f"0.0.0.0 host{i}.example\n" for i in range(1000))
    (tmp_path / "hosts").write_text("# blocked\n" + hosts)
    (tmp_path / "suite.toml").write_text(
        'keys = "hosts"\ncolumn = 2\nno-header = true\nseparator = "space"\ncomment = "#"\n'
        'n = 100\nfpr = "5%"\nlayout = "classic"\ntrials = 2\n'
    )
    done = bloomlab("sweep", "suite.toml", "--out", "run", cwd=tmp_path)
    assert '1000 distinct text keys, 0 duplicates; the first is "host0.example"' in done.stderr
    assert "no-header" in json.dumps(json.loads((tmp_path / "run/manifest.json").read_text()))
    bloomlab("reproduce", "run", cwd=tmp_path)


@pytest.mark.parametrize("flag", ["--key-type=u64", "--column=id", "--comment=#", "--no-header"])
def test_a_generator_takes_no_key_flag(bloomlab, tmp_path, flag):
    words = ["compare", "--keys", "random", "--n", 1000, "--fpr", "1%", "--out", tmp_path / "run"]
    assert "generator" in bloomlab(*words, flag, status=2).stderr
