"""The build cache, under repeated, concurrent and interrupted builds."""

import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from litesike.errors import LiteSikeError
from litesike.toolchain import cache


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LITESIKE_HOME", str(tmp_path / "user folder"))


def writer(text, calls):
    def make(folder):
        calls.append(folder)
        time.sleep(0.05)
        (folder / "out").write_text(text)

    return make


def test_only_a_change_of_content_builds_again(tmp_path):
    here, there, calls = tmp_path / "a.c", tmp_path / "elsewhere" / "a.c", []
    there.parent.mkdir()
    for path, text, builds in ((here, "1", 1), (there, "1", 1), (here, "2", 2)):
        path.write_text(text)
        assert (cache.build("test", [path], writer(text, calls)) / "out").read_text() == text
        assert len(calls) == builds


def test_inputs_do_not_run_together():
    assert cache.digest(["ab", "c"]) != cache.digest(["a", "bc"])


def test_concurrent_callers_share_one_build():
    calls = []
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(
            lambda _: (cache.build("test", [], writer("x", calls)) / "out").read_text(), range(4)
        )
    assert list(texts) == ["x"] * 4 and len(calls) == 1


def test_a_build_that_dies_leaves_no_entry_and_no_lock(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    dies = "lambda folder: ((folder / 'out').write_text('half'), os._exit(9))"
    script = f"import os; from litesike.toolchain import cache; cache.build('test', [], {dies})"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert (cache.build("test", [], writer("whole", [])) / "out").read_text() == "whole"


def test_builds_happen_where_make_can_work(tmp_path, monkeypatch):
    (tmp_path / "my temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "my temp"))
    calls = []
    cache.build("test", [], writer("x", calls))
    assert " " not in str(calls[0]) and not calls[0].exists()


def test_progress_goes_to_stderr_and_only_when_building(capsys):
    for expected in ("Baking ... done in", ""):
        cache.build("test", [], writer("x", []), "Baking")
        out, err = capsys.readouterr()
        assert not out and expected in err and bool(err) == bool(expected)


def test_an_unusable_folder_names_the_way_out(tmp_path):
    (tmp_path / "user folder").touch()
    with pytest.raises(LiteSikeError, match="set LITESIKE_HOME"):
        cache.build("test", [], writer("x", []))


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: os.truncate(entry / "out", 2),
        lambda entry: (entry / "out").write_bytes(bytes(5)),
        lambda entry: (entry / "out").unlink(),
        lambda entry: os.truncate(entry / ".manifest", 0),
        lambda entry: [path.unlink() for path in entry.iterdir()],
    ],
)
def test_a_damaged_entry_is_made_again(damage):
    calls = []
    damage(cache.build("test", [], writer("whole", calls)))
    assert (cache.build("test", [], writer("whole", calls)) / "out").read_text() == "whole" and len(
        calls
    ) == 2


def test_a_hit_on_a_huge_file_reads_only_its_ends():
    entry = cache.build("test", [], writer("small", []))
    os.truncate(entry / "out", 20 << 30)  # a hole, which takes no room
    (entry / cache._MANIFEST).unlink()
    cache._write_manifest(entry)
    start = time.process_time()
    assert [cache.build("test", [], None) for _ in range(2)] == [entry] * 2
    assert time.process_time() - start < 1


def test_a_full_disk_is_named_and_leaves_nothing(monkeypatch):
    def full(source, target, **_):
        target.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfile", full)
    with pytest.raises(LiteSikeError, match=r"cache \(No space left on device\); make room"):
        cache.build("test", [], writer("x", []))
    assert {path.suffix for path in (cache.home() / "cache").iterdir()} <= {".lock"}


def test_a_build_prunes_what_has_long_gone_unused():
    stale, used = (cache.build("test", [name], writer("x", [])) for name in ("stale", "used"))
    (stale.parent / "crashed.partial").mkdir()
    long_ago = time.time() - (cache.UNUSED_DAYS + 1) * 24 * 3600
    for path in stale.parent.rglob("*"):
        os.utime(path, (long_ago, long_ago))
    cache.build("test", ["used"], None)
    new = cache.build("test", ["new"], writer("x", []))
    assert {path for path in new.parent.iterdir() if path.is_dir()} == {used, new}
