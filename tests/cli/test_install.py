"""The library as other projects get it, and the order of the folders."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

FOLDERS = ["hashing", "filters", "bench", "experiments"]
TOOL_PACKAGES = ["benchmark", "CLI11", "tomlplusplus", "nlohmann_json", "ZLIB", "GTest"]
HAS_AVX2 = " avx2 " in Path("/proc/cpuinfo").read_text()
FLAG_SETS = ["-march=native -DXXHASH_FIRST"]
if HAS_AVX2:
    FLAG_SETS += ["-march=x86-64-v3", "-march=haswell -maes -DXXHASH_FIRST"]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def without(packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in packages]


def build_and_run_consumer(repository, folder, *options):
    shutil.copytree(repository / "tests" / "consumer", folder)
    run("cmake", "-S", folder, "-B", folder / "build", *options)
    run("cmake", "--build", folder / "build", "--parallel", os.cpu_count())
    run(folder / "build" / "typed")
    blocked, _, lookups = map(int, re.findall(r"\d+", run(folder / "build" / "blocklist")))
    assert blocked == 10
    assert abs(lookups - 1010) < 5 * 1000**0.5


def test_the_documented_example_is_the_one_that_is_compiled(repository):
    example = (repository / "tests" / "consumer" / "blocklist.cc").read_text()
    assert f"```cpp\n{example}```" in (repository / "docs" / "library.md").read_text()


@pytest.fixture(scope="module")
def prefix(bloomlab, tmp_path_factory):
    """The library, installed and then moved."""
    build, folder = bloomlab.path.parent, tmp_path_factory.mktemp("installed")
    if "-fsanitize" in (build / "CMakeCache.txt").read_text():
        pytest.skip("a sanitized library links only into sanitized programs")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def consumer(repository, prefix, tmp_path_factory):
    """The build folder of a user's project."""
    folder = tmp_path_factory.mktemp("user") / "project"
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    options.append(f"-DFLAG_SETS={';'.join(FLAG_SETS)}")
    if HAS_AVX2:
        options.append("-DUNOPTIMISED_FLAG_SETS=-march=x86-64;-march=x86-64-v3")
    build_and_run_consumer(repository, folder, *options)
    return folder / "build"


def test_the_bytes_of_objects_are_found_under_any_flags(consumer):
    programs = list(consumer.glob("object_keys*"))
    assert len(programs) == len(FLAG_SETS)
    for program in programs:
        run(program)


@pytest.mark.skipif(not HAS_AVX2, reason="compares two x86 instruction sets")
def test_typed_filters_built_with_different_flags_share_no_kernel(consumer):
    def kernels(library):
        symbols = re.findall(r" W (.*)", run("nm", "--demangle", library))
        own = r"bloomlab::(\w+::)*(N_\w+::|Read|DeriveSeed)"
        return {symbol for symbol in symbols if re.search(own, symbol)}

    plain, wide = map(kernels, consumer.glob("libsymbols*.a"))
    assert plain
    assert not plain & wide


def test_public_headers_define_no_macro_but_guards(consumer, prefix):
    entries = json.loads((consumer / "compile_commands.json").read_text())
    command = next(shlex.split(e["command"]) for e in entries if "/typed.dir/" in e["command"])
    command = command[: command.index("-o")]
    headers = [path for path in prefix.glob("include/bloomlab/*/*.h") if path.name != "plugin.h"]
    includes = [word for path in headers for word in ("-include", path)]
    macros = re.findall(
        r"#define (\w+)", run(*command, *includes, "-dM", "-E", "-xc++", os.devnull)
    )
    ours = [name for name in macros if re.match("BLOOMLAB|XXH|HWY_WANT_AVX3_DL", name)]
    assert ours
    assert [name for name in ours if not name.endswith("_H_")] == []


def test_an_old_compiler_is_told_which_version_is_needed(repository):
    old = ["-DCMAKE_CXX_COMPILER_ID=GNU", "-DCMAKE_CXX_COMPILER_VERSION=15.3.0"]
    command = ["cmake", *old, "-P", repository / "cmake" / "Compiler.cmake"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "needs GCC 16" in done.stderr


@pytest.mark.slow
def test_fetch_content_and_then_an_install_with_all_sources_gone(repository, tmp_path):
    origin, fetched, prefix = tmp_path / "origin", tmp_path / "fetched", tmp_path / "prefix"
    for folder in ["cmake", "hashing", "filters"]:
        shutil.copytree(repository / folder, origin / folder)
    shutil.copy(repository / "CMakeLists.txt", origin)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=Snapshot")

    options = [f"-DBLOOMLAB_URL={origin.as_uri()}", "-DBLOOMLAB_INSTALL=ON"]
    build_and_run_consumer(repository, fetched, *options, *without(TOOL_PACKAGES))
    run("cmake", "--install", fetched / "build", "--prefix", prefix)
    shutil.rmtree(origin)
    shutil.rmtree(fetched)
    build_and_run_consumer(repository, tmp_path / "user", f"-DCMAKE_PREFIX_PATH={prefix}")


def test_a_failed_configure_names_every_missing_package(repository, tmp_path):
    command = ["cmake", "-S", repository, "-B", tmp_path, *without(["hwy", "CLI11"])]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "apt-get install libhwy-dev libcli11-dev" in done.stderr


def includes(folder):
    """The (file, header) pairs of a folder."""
    pairs = [
        (path, header)
        for path in folder.rglob("*")
        if path.suffix in (".h", ".cc", ".in")
        for header in re.findall(r'^\s*#\s*include\s*["<](.+)[">]', path.read_text(), re.M)
    ]
    assert pairs
    return pairs


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_includes_only_those_to_its_left(repository, folder):
    allowed = FOLDERS[: FOLDERS.index(folder) + 1]
    for path, header in includes(repository / folder):
        assert ".." not in header, path
        if header.startswith("bloomlab/"):
            assert header.split("/")[1] in allowed, f"{path} includes {header}"


@pytest.mark.parametrize("folder", FOLDERS[:2])
def test_the_library_uses_only_highway_abseil_and_xxhash(repository, folder):
    for path, header in includes(repository / folder):
        package = header.split("/")[0] if "/" in header else "sys"
        assert package in ("bloomlab", "hwy", "absl", "sys"), f"{path} includes {header}"
        assert header != "zlib.h", path
