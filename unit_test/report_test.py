"""scripts/report.py, as its users call it."""

import json
import subprocess
import sys
from pathlib import Path

REPORT = Path(__file__).parent.parent / "scripts/report.py"


def write_run(folder, ours=10.0, error=0.1, sizes=(8, 9)):
    folder.mkdir()
    rows = [
        {"name": f"{job}/float64/{n}x{n}/random/right/full/{row}/x", "ns": ns, "error": off}
        for job in ("svd/vectors", "qr/factor", "gemm/plain")
        for n in sizes
        for row, ns, off in (("kobalt_batch", ours, error), ("good", 50, 0.1), ("wrong", 20, 7))
    ]
    context = {"space": "Cuda", "machine": "A card"}
    (folder / "all.json").write_text(json.dumps({"context": context, "benchmarks": rows}))
    return folder


def report(*words):
    return subprocess.run(
        [sys.executable, REPORT, *words], capture_output=True, text=True, check=False
    )


def test_an_inaccurate_peer_sets_no_speed_up(tmp_path):
    text = report(write_run(tmp_path / "run")).stdout
    assert "| 8x8 | 10 | 50 | 20 (inaccurate) | 5 |" in text
    assert "0.70x at 9" in text


def test_rises_count_from_4_and_only_between_neighbours(tmp_path):
    text = report(write_run(tmp_path / "run", sizes=(3, 4, 5, 7))).stdout
    assert "from the size before, by 0.51x at 5." in text


def test_passes_give_the_least_time_and_the_worst_error(tmp_path):
    run = write_run(tmp_path / "run", ours=5)
    (write_run(tmp_path / "second", ours=8, error=2) / "all.json").rename(run / "second.json")
    assert "| 8x8 | 5 (inaccurate) | 50 |" in report(run).stdout


def test_compare_lists_what_is_slower_wrong_or_gone(tmp_path):
    old = write_run(tmp_path / "old")
    assert report("--compare", old, write_run(tmp_path / "same", ours=10.9)).returncode == 0
    for name, change, words in (
        ("slow", {"ours": 12}, "| 10 | 12 | +20% |"),
        ("wrong", {"error": 2}, "10 (inaccurate)"),
        ("gone", {"sizes": (8,)}, "9x9/random/right/full | kobalt_batch | 10 | missing"),
    ):
        result = report("--compare", old, write_run(tmp_path / name, **change))
        assert result.returncode == 1
        assert words in result.stdout


def test_docs_rewrites_only_its_own_section(tmp_path):
    (tmp_path / "docs").mkdir()
    page = "top\n<!-- cuda -->\nold\n<!-- end -->\n<!-- openmp -->\nkept\n<!-- end -->\n"
    (tmp_path / "docs/performance.md").write_text(page)
    (tmp_path / "README.md").write_text("no marks")
    run = write_run(tmp_path / "run")
    assert "README.md has no section" in report("--docs", "--root", tmp_path, run).stderr
    assert (tmp_path / "docs/performance.md").read_text() == page

    (tmp_path / "README.md").write_text(page)
    assert report("--docs", "--root", tmp_path, run).returncode == 0
    text = (tmp_path / "docs/performance.md").read_text()
    assert "old" not in text
    assert "## A card" in text
    assert "kept" in text
    assert "| SVD |  | 5.0x |" in (tmp_path / "README.md").read_text()
    assert "Kobalt" in (tmp_path / "docs/plots/svd_cuda.svg").read_text()


def test_docs_plots_any_number_of_peers(tmp_path):
    (tmp_path / "docs").mkdir()
    for page in ("docs/performance.md", "README.md"):
        (tmp_path / page).write_text("<!-- cuda -->\n<!-- end -->\n")
    run = write_run(tmp_path / "run")
    case = "gemm/plain/float64/8x8/random/right/full"
    rows = [{"name": f"{case}/peer_{k}", "ns": 60 + k} for k in range(20)]
    (run / "more.json").write_text(json.dumps({"context": {}, "benchmarks": rows}))
    assert report("--docs", "--root", tmp_path, run).returncode == 0
    plot = (tmp_path / "docs/plots/gemm_cuda.svg").read_text()
    assert all(f">peer {k}<" in plot for k in range(20))


def test_docs_leads_with_the_smallest_ratio_and_keeps_the_data(tmp_path):
    data = tmp_path / "docs/measurements"
    data.mkdir(parents=True)
    for page in ("docs/performance.md", "README.md"):
        (tmp_path / page).write_text("<!-- cuda -->\n<!-- end -->\n")
    rows = [{"name": "svd/vectors/float64/8x8/random/right/full/magma", "ns": 30}]
    (data / "apart.json").write_text(
        json.dumps({"context": {"machine": "A card"}, "benchmarks": rows})
    )
    assert report("--docs", "--root", tmp_path, write_run(tmp_path / "run")).returncode == 0
    readme = (tmp_path / "README.md").read_text("utf-8")
    assert "| SVD |  | 3.0x† |" in readme
    assert "| SVD against the sweep's peers |  | 5.0x |" in readme
    manual = (tmp_path / "docs/performance.md").read_text("utf-8")
    assert "| SVD |  | 10 |" in manual and "| SVD |  | 3.0x† |" in manual

    assert report("--docs", "--root", tmp_path, data / "cuda.json").returncode == 0
    assert (tmp_path / "docs/performance.md").read_text("utf-8") == manual


def test_syevj_counts_even_where_it_misses_the_bound(tmp_path):
    name = "solvers/eigh/float64/4x4/random/right/full/"
    times = (("kobalt_batch", 1, 0), ("cusolver_xsyev", 9, 0), ("cusolver_syevj", 4, 2))
    rows = [{"name": name + row, "ns": ns, "error": off} for row, ns, off in times]
    (tmp_path / "run.json").write_text(json.dumps({"context": {}, "benchmarks": rows}))
    assert "| 4 (inaccurate) | 4 |" in report(tmp_path / "run.json").stdout


def test_builds_against_hand_written_code_share_a_line(tmp_path):
    rows = [
        {"name": f"hand-{build}/inverse/float64/3x3/random/right/full/{row}", "ns": ns}
        for build, ours in (("O2", 9), ("O3", 6))
        for row, ns in (("kobalt_subview", ours), ("by_hand_subview", 3))
    ]
    (tmp_path / "run.json").write_text(json.dumps({"context": {}, "benchmarks": rows}))
    assert "| inverse | 3x3 | 6 to 9 | 2 to 3 |" in report(tmp_path).stdout


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "cut.json").write_text('{"context": {')
    for name, words in (("cut.json", "not perf_test's JSON"), ("none.json", "No such file")):
        result = report(tmp_path / name)
        assert result.returncode == 2
        assert f"{name}: {words}" in result.stderr


def test_a_functor_is_held_against_upstreams_better_form(tmp_path):
    rows = [
        {"name": f"functors/lu-team/float64/{n}x{n}/random/right/full/{row}/x", "ns": ns}
        for n, ours in ((4, 30), (10, 5))
        for row, ns in (("kobalt_functor", ours), ("kokkos_kernels", 40), ("kokkos_kernels_b", 20))
    ]
    (tmp_path / "all.json").write_text(json.dumps({"context": {}, "benchmarks": rows}))
    assert "| lu | 1.5 / 0.25 |" in report(tmp_path).stdout


def test_threads_are_held_against_one_thread_and_kept_apart_from_the_peers(tmp_path):
    run = write_run(tmp_path / "run")
    for threads, ns in ((1, 12), (4, 4)):
        rows = [{"name": "svd/vectors/float64/8x8/random/right/999/kobalt_batch", "ns": ns}]
        context = {"threads": str(threads)}
        (run / f"on_{threads}.json").write_text(
            json.dumps({"context": context, "benchmarks": rows})
        )
    line = "| 8x8 | 12 (1.0x) | 4 (3.0x) |"
    text = report(run).stdout
    assert line in text and "| 8x8 | 10 | 50 | 20 (inaccurate) | 5 |" in text
    assert "999" not in text

    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/performance.md").write_text("<!-- other -->\n<!-- end -->\n")
    assert report("--docs", "--name=other", "--root", tmp_path, run).returncode == 0
    assert line in (tmp_path / "docs/performance.md").read_text("utf-8")
    assert line in report(tmp_path / "docs/measurements/other.json").stdout
