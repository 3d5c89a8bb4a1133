"""Archives, compression, and the limits on both."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from eva_jury.core.errors import FormatError
from eva_predictors import limits
from tests.formats.samples import SAMPLES, SEQUENCE, read

SS2 = SAMPLES["p.ss2"].text.encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    """A file whose content is text is a link to that path."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


PACKERS = {
    "x.zip": zipped,
    "x.tar": tarred,
    "x.tgz": lambda files: gzip.compress(tarred(files)),
    "x.tar.bz2": lambda files: bz2.compress(tarred(files)),
    "x.tar.xz": lambda files: lzma.compress(tarred(files)),
}


@pytest.mark.parametrize("name", PACKERS)
def test_an_archive_reads_as_a_folder_whatever_the_order_of_its_members(tmp_path, name):
    files = {
        "two/b.jnet": SAMPLES["alone.jnet"].text.encode(),
        "./one/a.ss2.gz": gzip.compress(SS2),
        "c.ss2": SS2,
        "__MACOSX/one/._a.ss2": b"\0",
        "three.zip": zipped({"d.ss2": SS2}),
        "two/b.fasta": SAMPLES["p.fasta"].text.encode(),
    }
    records = read(tmp_path, name, PACKERS[name](files), "predicted")
    assert {record.sequence for record in records} == {SEQUENCE}
    assert [(each.method, each.target) for each in records] == [("x", "c"), ("three", "d"), ("one", "a"), ("two", "b")]


@pytest.mark.parametrize("name", ["x.zip", "x.tar"])
def test_nothing_is_written_to_the_paths_that_an_archive_names(tmp_path, name):
    (inner := tmp_path / "inner").mkdir()
    records = read(inner, name, PACKERS[name]({"../a.ss2": SS2, str(tmp_path / "b.ss2"): SS2}))
    assert [record.target for record in records] == ["a", "b"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inner", name]


def test_a_link_is_followed_only_within_its_archive(tmp_path):
    (tmp_path / "outside.ss2").write_bytes(SS2)
    _, inside, error = read(
        tmp_path, "x.tar", tarred({"a.ss2": SS2, "b.ss2": "a.ss2", "c.ss2": str(tmp_path / "outside.ss2")})
    )
    assert inside.target == "b"
    assert "no file of the archive" in str(error)


@pytest.mark.parametrize("name", PACKERS)
def test_an_archive_that_is_cut_short_is_an_error(tmp_path, name):
    data = PACKERS[name]({f"{index}.ss2": SS2 for index in range(40)})
    for end in (len(data) // 2, 1536 * 3 if name == "x.tar" else len(data) - 5):
        (error,) = read(tmp_path, name, data[:end])
        assert "cannot be read" in str(error)


def test_the_limit_on_residues_lies_above_titin(tmp_path):
    titin, error = read(tmp_path, "x.fa", f">titin\n{'MKVAD' * 7200}\n>genome\n{'A' * (limits.MAX_RESIDUES + 1)}\n")
    assert len(titin.sequence) == 36_000
    assert "genome has 100,001 residues, past the limit of 100,000" in str(error)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda d: zipped({"a.fa": d}), lambda d: tarred({"a.fa": d})])
def test_a_file_past_the_limit_is_refused_and_one_at_the_limit_is_read(tmp_path, monkeypatch, pack):
    data = b">p\n" + b"MKVAD" * 14_000
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(data))
    assert len(read(tmp_path, "x", pack(data))[0].sequence) == 70_000
    assert "larger than the limit" in str(*read(tmp_path, "x", pack(data + b"A")))


@pytest.mark.parametrize("name", ["x.zip", "x.tgz"])
@pytest.mark.parametrize(("limit", "value"), [("MAX_ARCHIVE_BYTES", 2 * len(SS2)), ("MAX_ARCHIVE_MEMBERS", 2)])
def test_an_archive_past_a_limit_is_refused_whole(tmp_path, monkeypatch, name, limit, value):
    monkeypatch.setattr(limits, limit, value)
    (error,) = read(tmp_path, name, PACKERS[name]({f"{index}.ss2": SS2 for index in range(3)}))
    assert "more than the limit" in str(error)


def test_archives_nest_only_so_deep(tmp_path):
    data = zipped({"a.ss2": SS2})
    for _ in range(limits.MAX_ARCHIVE_DEPTH - 1):
        data = zipped({"inner.zip": data})
    assert not isinstance(*read(tmp_path, "x.zip", data), FormatError)
    assert "nested archives" in str(*read(tmp_path, "x.zip", zipped({"inner.zip": data})))
