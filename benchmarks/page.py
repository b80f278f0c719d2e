"""How the HTML page copes with a million instructions. It needs chromium and chromedriver."""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions, ChromeService
from selenium.webdriver.support.wait import WebDriverWait

import aicore_sim

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1400,1000"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
ROWS = {"small": 240, "large": 24_000}
# Paint the middle of the launch at each scale, from all of it down to a hundred cycles.
ZOOM = """
const {end} = timeline.data, frames = [];
for (let width = end; width > 100; width /= 1.5) {
  timeline.range = [(end - width) / 2, (end + width) / 2];
  const tries = [0, 1, 2, 3, 4].map(() => {
    const start = performance.now();
    timeline.draw();
    timeline.canvas.getContext("2d").getImageData(0, 0, 1, 1);  // which waits for the painting
    return performance.now() - start;
  });
  frames.push(Math.min(...tries));
}
return frames;
"""


def measure(browser: Chrome, path: Path, rows: int) -> float:
    """Print a line about a softmax on 48 cores, and return its slowest frame."""
    start = time.process_time()
    (result,) = aicore_sim.compare("softmax", {"rows": rows}, cores=48, jobs=1).results
    simulated = time.process_time()
    result.save_html(path)
    writing = (time.process_time() - simulated) / (simulated - start)
    browser.get(path.as_uri())
    WebDriverWait(browser, 120).until(lambda _: browser.find_elements("css selector", "[data-run]"))
    frames = browser.execute_script(ZOOM)
    print(
        f"{result.instructions:,} instructions: {path.stat().st_size / 1e6:.1f} MB, written in "
        f"{writing:.2f} of the run's time; a frame takes {statistics.median(frames):.1f} ms, "
        f"and {max(frames):.1f} at the worst scale"
    )
    return max(frames)


def main() -> None:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (("--no-sandbox",) if os.geteuid() == 0 else ()):
        options.add_argument(flag)
    service = ChromeService(shutil.which("chromedriver"))
    with tempfile.TemporaryDirectory() as folder, Chrome(options, service) as browser:
        small, large = (measure(browser, Path(folder, f"{k}.html"), n) for k, n in ROWS.items())
    print(f"The worst frame of the large run against the small one's: {large / small:.2f}")


if __name__ == "__main__":
    main()
