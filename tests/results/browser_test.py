"""Opens reports in headless Chromium, and runs the tutorial. Usage: browser_test.py PPC [unittest options]"""

from __future__ import annotations

import csv
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.utils import is_connectable
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

ROOT = Path(__file__).resolve().parents[2]
PPC = Path(sys.argv.pop(1)).resolve()

FUNNEL = """
data { vector[8] y; vector[8] error; real secret; }
parameters { real mu; real<lower=0> tau; vector[8] theta; }
model { mu ~ normal(0, 5); tau ~ cauchy(0, 5); theta ~ normal(mu, tau); y ~ normal(theta, error); }
generated quantities { int count = binomial_rng(5, 0.3); array[8] real y_rep = normal_rng(theta, error); }
"""
SCHOOLS = {"y": [28, 8, -3, 7, -1, 1, 18, 12], "error": [15, 10, 16, 11, 9, 11, 10, 18], "secret": 1}
MARKUP = "</script><!--<img src=x onerror=document.title='ran'>&amp;{{fit}}\u2028"


class LoopbackService(Service):
    """Selenium asks for `localhost`, a name that a system without /etc/hosts does not know."""

    @property
    def service_url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def is_connectable(self) -> bool:
        return is_connectable(self.port, "127.0.0.1")


class PageTest(unittest.TestCase):
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        # Chromium's sandbox cannot start as root, which is how containers run tests.
        for flag in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1200,900"]:
            options.add_argument(flag)
        options.add_argument("--remote-debugging-pipe")  # The driver would look for `localhost` too.
        cls.browser = webdriver.Chrome(service=LoopbackService("/usr/bin/chromedriver"), options=options)
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.set_network_conditions(offline=True, latency=0, throughput=0)

    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def shell(self, commands: str) -> str:
        environment = {**os.environ, "PATH": f"{PPC.parent}:{os.environ['PATH']}"}
        process = subprocess.run(
            ["bash", "-ec", commands], cwd=self.directory, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(process.returncode, 0, process.stderr)
        return process.stdout

    def open(self, page: str) -> None:
        self.browser.get((self.directory / page).as_uri())

    def find_all(self, selector: str) -> list[WebElement]:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def get_texts(self, selector: str) -> list[str]:
        return [element.get_property("textContent") for element in self.find_all(selector)]

    def plot(self, name: str) -> None:
        self.find_all("#filter")[0].clear()
        self.find_all("#filter")[0].send_keys(name)
        self.find_all("tbody tr")[0].click()

    def get_series(self, selector: str, index: int = 0) -> list[dict[str, Any]]:
        """Returns the datasets that Chart.js draws on a canvas."""
        return self.browser.execute_script(
            "return Chart.getChart(arguments[0]).data.datasets.map(({type, label, data}) =>"
            " ({type, label, x: data.map(p => p.x), y: data.map(p => p.y)}))",
            self.find_all(f"{selector} canvas")[index],
        )

    def assert_close(self, actual: list[float], expected: list[float], tolerance: float) -> None:
        self.assertLess(max(abs(a - b) for a, b in zip(actual, expected, strict=True)), tolerance)

    def write_draws(self, columns: dict[str, list[float]], comments: str = "") -> None:
        rows = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
        (self.directory / "draws.csv").write_text("\n".join([f"#{comments}", ",".join(columns), *rows, ""]))

    def run_funnel(self) -> dict[str, list[float]]:
        (self.directory / "funnel.stan").write_text(FUNNEL)
        (self.directory / "data.json").write_text(json.dumps(SCHOOLS))
        self.shell("ppc run funnel.stan data.json --adaptation stan --seed 1 -o run --report --offer error")
        self.open("run/report.html")
        rows = [
            row
            for file in sorted(self.directory.glob("run/*.csv"))
            for row in csv.DictReader(line for line in file.read_text().splitlines() if line[0] != "#")
        ]
        return {name: [float(row[name]) for row in rows] for name in rows[0]}

    def test_verdict_comes_first_and_figures_show_the_draws(self) -> None:
        draws = self.run_funnel()
        sections = [section.get_attribute("id") for section in self.find_all("section") if section.is_displayed()]
        self.assertEqual(sections, ["verdict", "summary", "chains", "pairs", "vectors", "source"])
        self.assertEqual(self.find_all("#verdict")[0].get_attribute("class"), "bad")
        self.assertIn("They gather at low tau", self.get_texts("#verdict")[0])
        self.assertEqual(
            self.get_texts("tbody tr:nth-child(3) td"), self.shell("ppc summary run --vars tau").split()[-10:]
        )

        self.assertEqual(self.get_texts(".panel h3")[0], "tau")
        rug, *chains = self.get_series(".panel")
        self.assert_close([y for chain in chains for y in chain["y"]], draws["tau"], 0.01)
        divergent = [i for i, flag in enumerate(draws["divergent__"]) if flag]
        self.assertEqual(rug["x"], [1 + i % 1000 for i in divergent])
        self.assert_close(self.get_series("#pairs")[0]["y"], [draws["tau"][i] for i in divergent], 0.01)
        self.assert_close([sum(chain["y"][:-1]) for chain in self.get_series(".panel", 1)[1:]], [1] * 4, 0.001)

        self.plot("count")
        [bars] = self.get_series(".panel", 2)
        self.assertEqual((bars["type"], bars["x"][:5]), ("bar", [0, 1, 2, 3, 4]))
        self.assert_close(bars["y"], [draws["count"].count(x) / 4000 for x in bars["x"]], 1e-4)

        colours = """return [...document.querySelectorAll("canvas")].map((canvas) => {
            const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
            return new Set(new Uint32Array(pixels.buffer)).size;
        })"""
        self.assertGreater(min(self.browser.execute_script(colours)), 20)

    def test_a_ribbon_takes_any_data_of_its_length(self) -> None:
        draws = self.run_funnel()
        self.assertEqual(self.get_texts("#vectors h3"), ["y_rep against y", "theta"])
        data, mean, high, low = self.get_series("#vectors")
        columns = [draws[f"y_rep.{i}"] for i in range(1, 9)]
        cuts = [statistics.quantiles(column, n=40, method="inclusive") for column in columns]
        self.assertEqual(data["y"], SCHOOLS["y"])
        self.assert_close(mean["y"], [statistics.fmean(column) for column in columns], 1e-9)
        self.assert_close(low["y"] + high["y"], [cut[end] for end in (0, -1) for cut in cuts], 1e-9)

        Select(self.find_all("#vectors select")[1]).select_by_value("error")
        self.assertEqual(self.get_series("#vectors")[0]["y"], SCHOOLS["error"])
        Select(self.find_all("#vectors select")[2]).select_by_value("y")
        self.assertEqual(self.get_series("#vectors")[0]["x"], [-3, -1, 1, 7, 8, 12, 18, 28])
        self.assertNotIn('"secret"', self.get_texts("#fit")[0])

        Select(self.find_all("#pairs select")[0]).select_by_value("lp__")
        self.assertEqual(len(self.find_all("#pairs canvas")), 6)

    def test_names_and_source_stay_text(self) -> None:
        name = MARKUP + "x"
        self.write_draws({name: list(range(20)), "__proto__": [1, 2] * 10}, comments=f" model = {name}")
        (self.directory / "a.stan").write_text(f"// {MARKUP} 心拍\n")
        self.shell("ppc report draws.csv --model a.stan")
        self.open("report.html")
        self.assertEqual(self.get_texts("#source pre"), [f"// {MARKUP} 心拍\n"])
        for selector in ["h1", "td", ".panel h3"]:
            self.assertEqual(self.get_texts(selector)[0], name)
        self.assertIn(name, self.get_texts("#verdict")[0])
        self.assertEqual(self.find_all("[src], [href]"), [])

    def test_degenerate_columns_can_all_be_plotted(self) -> None:
        nan, inf = float("nan"), float("inf")
        columns = {
            "constant": [0.5] * 4,
            "missing": [nan] * 4,
            "v.1": [1, inf, 2.5, nan],
            "v.2": [-1e308, 1e308, 0, 1],
            "tiny": [5e-324, 1e-323, 0, 0],
            "offset": [1e15, 1e15 + 0.125, 1e15, 1e15],
            "wide": [1e-300, 1, 2, 1e300],
        }
        for rows in (1, 4):
            self.write_draws({name: values[:rows] for name, values in columns.items()})
            self.shell("ppc report draws.csv")
            self.open("report.html")
            while close_buttons := self.find_all(".close"):
                close_buttons[0].click()
            for i in range(len(columns)):
                self.find_all("tbody tr")[i].click()
            self.assertEqual(len(self.find_all(".panel")), len(columns))
            self.assertEqual(len(self.find_all(".panel canvas")), 3 * (len(columns) - 1))

    def test_ten_thousand_variables_make_a_small_document(self) -> None:
        rng = random.Random(1)
        columns = {f"z.{i}": [rng.randrange(1000) / 8 for _ in range(240)] for i in range(1, 10_001)}
        columns["z.7777"].sort()
        self.write_draws(columns)
        self.shell("ppc report draws.csv")
        self.open("report.html")
        self.assertLess((self.directory / "report.html").stat().st_size, 12e6)
        self.assertLess(self.browser.execute_script("return document.querySelectorAll('*').length"), 1000)
        self.find_all("th")[-1].click()
        self.assertEqual(self.get_texts("td")[0], "z[7777]")
        self.find_all("#next")[0].click()
        self.assertEqual(self.get_texts("#position"), ["13–24 of 10,000"])
        self.plot("z[9999]")
        self.assertEqual(self.get_texts(".panel figcaption")[0], "Trace, 1 draw in 2")
        self.assert_close(self.get_series(".panel")[1]["y"], columns["z.9999"][::2], 0.01)
        self.assertEqual(len(self.get_series("#vectors")[0]["y"]), 10_000)

    def test_the_tutorial_does_what_it_says(self) -> None:
        (self.directory / "examples").symlink_to(ROOT / "examples")
        tutorial = (ROOT / "docs/tutorial.md").read_text()
        output = self.shell("".join(re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL)))
        for shown in re.findall(r"```text\n(.*?)```", tutorial, re.DOTALL):
            self.assertIn(shown, output)

        def get_quantiles(run: str, name: str) -> list[float]:
            [row] = json.loads(self.shell(f"ppc summary ppc-runs/{run} --vars {name} --format json"))["variables"]
            return [row["2.5%"], row["50%"], row["97.5%"]]

        self.assert_close(get_quantiles("heart", "effect"), [1.1, 1.8, 2.5], 0.1)
        self.assert_close(get_quantiles("survey", "N"), [170, 220, 270], 6)
        self.assert_close(get_quantiles("survey-400", "N"), [170, 220, 278], 6)
        self.assertAlmostEqual(get_quantiles("survey-prior", "coverage")[1], 0.99, delta=0.005)

        self.open("ppc-runs/heart-prior/report.html")
        _, _, high, low = self.get_series("#vectors")
        self.assertGreater(min(high["y"][-1], -low["y"][-1]), 200)

        self.open("ppc-runs/heart/report.html")
        self.assertEqual(self.find_all("#verdict")[0].get_attribute("class"), "good")
        self.assertEqual(self.get_texts("#vectors h3"), ["rate_rep against rate"])
        rate, _, high, low = self.get_series("#vectors")
        self.assertEqual(len(rate["y"]), 26)
        self.assertTrue(all(a <= b <= c for a, b, c in zip(low["y"], rate["y"], high["y"], strict=True)))

        self.open("ppc-runs/survey/report.html")
        self.assertEqual(self.get_texts(".panel h3"), ["sigma", "omega", "N"])
        self.assertEqual(self.get_series(".panel", 8)[0]["type"], "bar")


if __name__ == "__main__":
    unittest.main()
