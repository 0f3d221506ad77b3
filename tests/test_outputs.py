"""The one writer, and each command and call that writes through it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.soc import run

from litesike import outputs
from litesike.api import Fp, Prime
from litesike.drivers import Target
from litesike.errors import LiteSikeError
from litesike.outputs import Folder, Outputs


def listing(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mode(path):
    return os.stat(path).st_mode & 0o777


def test_a_file_is_replaced_only_while_it_is_as_we_wrote_it(tmp_path):
    path = tmp_path / "chart"
    outputs.write(path, b"first")
    outputs.write(path, b"again")
    path.write_bytes(b"AGAIN")
    with pytest.raises(LiteSikeError, match="chart is not as LiteSIKE wrote it.*--force"):
        outputs.write(path, b"third")
    assert listing(tmp_path) == {"chart": b"AGAIN"}
    outputs.write(path, b"third", force=True)
    with pytest.raises(LiteSikeError, match="chart exists; give --force"):
        Outputs(precious=True).check(path)
    assert listing(tmp_path) == {"chart": b"third"}


def test_a_key_is_never_taken_for_a_file_that_can_be_made_again(tmp_path):
    with Outputs(precious=True) as keys:
        keys.write(tmp_path / "sk", b"key")
    with pytest.raises(LiteSikeError, match="--force"):
        outputs.write(tmp_path / "sk", b"chart")


def test_a_draft_is_private_from_the_start_and_never_left_half_written(tmp_path):
    outputs.write(tmp_path / "traces", b"old")
    with pytest.raises(KeyboardInterrupt), Outputs() as writer:
        draft = writer.draft(tmp_path / "traces", outputs.PRIVATE)
        assert mode(draft) == 0o600
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert listing(tmp_path) == {"traces": b"old"}


def test_a_file_that_is_edited_during_the_work_is_kept(tmp_path):
    outputs.write(tmp_path / "b", b"old")
    with pytest.raises(LiteSikeError, match="b is not as"), Outputs() as writer:
        for name in "ab":
            writer.draft(tmp_path / name).write_bytes(b"new")
        (tmp_path / "b").write_bytes(b"mine")
    assert listing(tmp_path) == {"b": b"mine"}


def test_a_folder_is_brought_up_to_date_but_nobodys_work_is_lost(tmp_path):
    Folder(tmp_path / "here").write({"a": b"1", "d/old": b"1", "d/edited": b"1"})
    moved = (tmp_path / "here").rename(tmp_path / "there")
    (moved / "d/edited").write_text("mine")
    (moved / "own").write_text("mine")
    Folder(moved, "other").write({"picture": b"1"})
    for name in ("d/edited", "own", "picture"):
        with pytest.raises(LiteSikeError, match=f"{name} is not as LiteSIKE wrote it"):
            Folder(moved).write({"a": b"2", name: b"2"})
    assert (moved / "a").read_text() == "1"
    Folder(moved).write({"a": b"2"})
    left = {name: data for name, data in listing(moved).items() if name[0] != "."}
    assert left == {"a": b"2", "d/edited": b"mine", "own": b"mine", "picture": b"1"}
    Folder(moved, force=True).write({"own": b"2"})
    assert (moved / "own").read_text() == "2"
    with pytest.raises(LiteSikeError, match="own is not a folder"):
        Folder(moved / "own" / "below").write({"a": b"1"})


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("schedule --fit SIKEp434 --chart double mine.py", "mine.py"),
        ("sim --waveform mine.c", "mine.c"),
        ("leak --plot mine.svg", "mine.svg"),
        ("leak --save mine.npz", "mine.npz"),
        ("leak --save t.cwp", "t_data/traces/leak_traces.npy"),
        ("walk --folder .", "graph.svg"),
        ("export --folder .", "libsikep434.a"),
        ("build --board ulx3s-85 --project .", "litesike.bit"),
    ],
)
def test_a_command_refuses_before_its_long_work(cli, monkeypatch, tmp_path, line, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(b"mine")
    monkeypatch.setattr(subprocess, "Popen", lambda *command, **_: pytest.fail(f"it started {command}"))
    monkeypatch.setattr(Target, "command", lambda *_: pytest.fail("it built a simulator"))
    outcome = cli(line)
    assert outcome.status == 1 and f"{name} is not as LiteSIKE wrote it" in outcome.err
    assert listing(tmp_path) == {name: b"mine"}


def test_a_chart_is_drawn_twice_and_over_a_users_file_only_by_force(cli):
    Path("mine").write_text("mine")
    for rest in ("double mine --force", "triple mine"):
        assert cli(f"schedule --fit SIKEp434 --chart {rest}").status == 0
    assert "triple" in Path("mine").read_text()

    @Prime(2**127 - 1).kernel
    def square(x: Fp) -> Fp:
        return x.square()

    Path("mine").write_text("mine")
    with pytest.raises(LiteSikeError, match="force=True"):
        square.chart("mine", fit="SIKEp434")
    square.chart("mine", fit="SIKEp434", force=True)
    assert "square" in Path("mine").read_text()


@pytest.mark.parametrize("name", ["t.npz", "t.cwp"])
def test_saved_traces_are_private_throughout_and_can_be_saved_twice(tmp_path, name):
    import numpy as np

    from litesike.lab import saving

    for value in (1, 2):
        with saving.to(tmp_path / name, 1) as keep:
            keep(np.full(4, value, np.int16), 0, b"secret")
            assert {mode(tmp_path / file) for file in listing(tmp_path)} == {0o600}
        assert {mode(tmp_path / file) for file in listing(tmp_path)} == {0o600}


def test_a_snapshot_is_private_and_replaces_a_file_only_by_force(bare_argv, tmp_path):
    run(bare_argv, "", "--snapshot", tmp_path / "new")
    (mine := tmp_path / "mine").write_text("mine")
    assert b"give --force" in run(bare_argv, "", "--snapshot", mine, status=1).stderr
    assert mine.read_text() == "mine"
    run(bare_argv, "", "--snapshot", mine, "--force")
    assert mine.read_bytes() == (tmp_path / "new").read_bytes()
    assert mode(mine) == mode(tmp_path / "new") == 0o600


def test_a_waveform_is_private_and_is_kept_when_the_user_leaves(tmp_path):
    command = [sys.executable, "-m", "litesike", "sim", "--waveform", "a.vcd", "--window"]
    outputs.write(tmp_path / "a.vcd", b"an earlier one")
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"# LiteSIKE")
        assert [mode(path) for path in tmp_path.glob(".litesike-*")] == [0o600]
        process.send_signal(signal.SIGTERM)
        process.wait()
    assert list(listing(tmp_path)) == ["a.vcd"] and mode(tmp_path / "a.vcd") == 0o600
    assert "$enddefinitions" in (tmp_path / "a.vcd").read_text()
