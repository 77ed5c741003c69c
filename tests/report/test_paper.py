"""What goes into a paper: the methods, the references, the tables and the means to repeat the run."""

import hashlib
import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import dnml
from dnml.datasets import make_blocks, make_clusters
from dnml.io.checksums import checksum_of
from dnml.report.bibtex import bibtex_of
from dnml.report.exhibits import ReportTable
from dnml.report.latex import latex_of

SAVED = sorted(Path(__file__).parents[1].glob("fixtures/format-1/*.dnml"))
AWKWARD = [r"\input{x} 50% & $a_b^c$ #1 ~", "[a] <b> | *", "{"]


def test_the_command_and_the_checksum_repeat_the_run(nested):
    file, out, _ = nested
    lines = (out / "methods.txt").read_text("utf-8").splitlines()
    assert shlex.split(lines[lines.index("To repeat it:") + 1]) == [
        "dnml", "clusters", str(file), "--id", "id", "--out", str(out)
    ]  # fmt: skip
    assert lines[-1] == f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file}"
    assert lines[-1] in (out / "report.html").read_text("utf-8")


def test_the_call_of_an_estimator_makes_the_same_estimator():
    model = dnml.GaussianMixture(range(1, 3), covariance="tied", random_state=3).fit(make_clusters(60, 2, 2)[0])
    assert eval(model.selection_.run.call).get_params() == model.get_params()


def test_the_checksum_of_a_folder_follows_its_texts_and_not_the_result(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    before = checksum_of(tmp_path, without=tmp_path / "out")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.html").write_text("two")
    assert checksum_of(tmp_path, without=tmp_path / "out") == before
    (tmp_path / "a.txt").write_text("three")
    assert checksum_of(tmp_path, without=tmp_path / "out") != before


def test_the_methods_tell_of_a_cut_run_and_of_a_level_that_the_user_chose(nested):
    model = dnml.load(nested[1])
    assert not re.search("time limit|another level", model.selection_.methods_paragraph)
    assert "time limit" in replace(model.selection_, is_partial=True).methods_paragraph
    assert "2 groups reported are another level" in model.relabel(level=2).selection_.methods_paragraph


def test_the_methods_tell_whether_block_models_were_compared():
    graph = make_blocks(60, 2)[0]
    assert "models were compared" in dnml.BlockModel().fit(graph).selection_.methods_paragraph
    assert "models were compared" not in dnml.BlockModel(model="plain").fit(graph).selection_.methods_paragraph


def test_a_reference_becomes_an_entry():
    entries = bibtex_of(["Name, A., Other, B.-C. and Third, D. (2010). Is BIC 100% right? Good Journal 4(2), 3-34."])
    assert entries.endswith(
        "@article{name2010,\n  author = {Name, A. and Other, B.-C. and Third, D.},\n"
        "  title = {{Is BIC 100\\% right?}},\n  year = {2010},\n  journal = {Good Journal},\n  volume = {4},\n"
        "  number = {2},\n  pages = {3--34},\n}\n"
    )
    assert "{Name, A. and others}" in bibtex_of(["Name, A. et al. (2010). Title. Journal 4, 3-34."])


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_every_reference_has_an_author_and_a_year(path):
    references = set(dnml.load(path).selection_.references)
    assert bibtex_of(references).count("  author = ") == len(references)


def test_a_table_in_latex_has_its_numbers_and_escapes_its_text():
    table = ReportTable("means", "Means", ["column", "a_b"], [["50% & more", -1.5], [r"\x", 2.0]], number_format=".1f")
    lines = latex_of(table).splitlines()
    assert {r"column & a\_b \\", r"50\% \& more & $-$1.5 \\", r"\textbackslash{}x & 2.0 \\"} <= set(lines)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_takes_the_tables_and_the_references(out):
    rows = [[text, *range(20)] for text in AWKWARD]
    (out / "tables/odd.tex").write_text(latex_of(ReportTable("odd", AWKWARD[0], AWKWARD * 7, rows, marked_row=1)))
    tables = "".join(rf"\input{{tables/{path.name}}}" for path in out.glob("tables/*.tex"))
    (out / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable}}\begin{{document}}{tables}"
        r"\nocite{*}\bibliographystyle{plain}\bibliography{references}\end{document}"
    )
    latex = ["pdflatex", "-halt-on-error", "-draftmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex):
        ran = subprocess.run(command, cwd=out, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert ran.returncode == 0, ran.stdout
    assert (out / "paper.bbl").read_text().count(r"\bibitem") == (out / "references.bib").read_text().count("@")
