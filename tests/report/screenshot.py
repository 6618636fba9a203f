"""Remakes docs/images/report.png from the demo: python -m tests.report.screenshot"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

IMAGE = Path(__file__).parents[2] / "docs/images/report.png"
WIDTH = 1240

if __name__ == "__main__":
    demo = [sys.executable, "-m", "stylo_audit", "demo", "--format", "html"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, offline=True)
        page.set_content(subprocess.run(demo, stdout=subprocess.PIPE, encoding="utf-8").stdout)
        last = page.locator("#scores").bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 24}
        page.screenshot(path=IMAGE, full_page=True, clip=clip)
