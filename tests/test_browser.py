"""Each page's flow in real Chromium. Set SCREENSHOTS to a folder to keep pictures of them."""

import os
import shutil
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import EXAMPLES, run, serving
from playwright.sync_api import expect, sync_playwright

import inkdigit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(
    CHROMIUM is None, reason="the browser tests need chromium on the PATH"
)
expect.set_options(timeout=60_000)
HOSTILE = "<img src=x onerror=alert(1)>.png"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    for name in (HOSTILE, "second.png"):
        shutil.copy(EXAMPLES / "cheque.png", folder / name)
    run("cheque", ".", "--review-above", "100", "--out", "out.csv", cwd=folder)
    with serving("--review", folder / "out.csv") as (address, _):
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, address):
    page, faults = browser.new_page(base_url=address, viewport={"width": 1180, "height": 760}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda r: r.url.startswith((address, "data:", "blob:")) or faults.append(r.url)
    )
    yield page
    page.close()
    assert faults == []


def look(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def drag(page, surface, *points):
    """Points are shares of the surface's width and height."""
    x, y, width, height = surface.bounding_box().values()
    for index, (across, down) in enumerate(points):
        page.mouse.move(x + across * width, y + down * height, steps=4)
        if index == 0:
            page.mouse.down()
    page.mouse.up()


def draw_seven(page):
    drag(page, page.locator("#pad"), (0.4, 0.25), (0.5, 0.25), (0.44, 0.75))


def test_try(page):
    page.goto("/")
    draw_seven(page)
    expect(page.locator(".value")).to_have_text("7")
    page.get_by_label("Read").select_option("cheque")
    page.set_input_files("#try-file", EXAMPLES / "cheque.png")
    expect(page.locator(".value").first).to_have_text("2480.50")
    expect(page.locator("#try-picture rect")).to_have_count(3)
    look(page, "try")
    page.get_by_label("Read").select_option("find")
    page.set_input_files("#try-file", EXAMPLES / "page.png")
    expect(page.locator(".value")).to_have_count(5)
    page.set_input_files("#try-file", EXAMPLES / "amounts/labels.csv")
    expect(page.get_by_role("alert")).to_contain_text("not an image")


def test_pasting_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 760})
    page.goto("/")
    page.evaluate(
        """bytes => {
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.png"));
            dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        list((EXAMPLES / "amounts/india.png").read_bytes()),
    )
    expect(page.locator(".value")).to_have_text("200000")
    assert page.evaluate("() => document.documentElement.scrollWidth") == 375
    look(page, "phone")


def test_review_by_keyboard(page):
    page.goto("/#review")
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.type("Tester\n")
    expect(page.get_by_label("Value")).to_have_value("2480.50")
    expect(page.locator("#review-about")).to_contain_text(HOSTILE)
    look(page, "review")
    page.keyboard.type("24a0\n")
    expect(page.get_by_role("alert")).to_contain_text("cannot hold 24a0")
    page.get_by_label("Value").fill("2480.60")
    for key, count in (("Enter", 1), ("ArrowUp", 0), ("Enter", 1), ("?", 2)):
        page.keyboard.press(key)
        expect(page.locator("#review-count")).to_have_text(f"{count} of 2 decided")
        if count < 2:
            expect(page.locator("#review-about")).to_contain_text(
                "second.png" if count else HOSTILE
            )
    expect(page.locator("#review-finished")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#review-exported")).to_contain_text("out-reviewed-1")


def test_drawing_a_layout(page, tmp_path):
    page.goto("/#layout")
    page.set_input_files("#layout-reference", EXAMPLES / "form/empty.png")
    drag(
        page, page.locator("#layout-picture image"), (300 / 780, 260 / 760), (720 / 780, 330 / 760)
    )
    page.keyboard.type('the "total"')
    look(page, "layout")
    page.set_input_files("#layout-scan", EXAMPLES / "form/scan.png")
    expect(page.locator("#layout-tried text")).to_have_text('the "total": 318.40')
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(tmp_path / "layout.toml")
    shutil.copy(EXAMPLES / "form/empty.png", tmp_path)
    form = inkdigit.read_form(tmp_path / "layout.toml", EXAMPLES / "form/scan.png")
    assert form.fields['the "total"'].value == Decimal("318.40")


def test_workbench(page, tmp_path):
    page.goto("/#workbench")
    message = page.locator("#bench-message")
    page.get_by_role("button", name="Train").click()
    page.get_by_role("button", name="Cancel").click()
    expect(message).to_have_text("Cancelled.")
    page.get_by_role("button", name="Train").click()
    expect(message).to_contain_text("right on 450 test samples")
    expect(page.locator("#bench-confusion .hit")).to_have_count(10)
    look(page, "workbench")
    page.get_by_label("Only the wrong ones").check()
    expect(page.locator("figure:not(.error)")).to_have_count(0)
    trained = message.text_content()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save model").click()
    download.value.save_as(tmp_path / "saved.inkmodel")
    page.set_input_files("#bench-load", tmp_path / "saved.inkmodel")
    expect(message).to_have_text("Loaded saved.inkmodel.")
    page.get_by_role("button", name="Test").click()
    expect(message).to_have_text(trained)
    page.get_by_role("link", name="Try").click()
    page.get_by_label("Read").select_option("workbench")
    with page.expect_response("**/ui/workbench/read") as response:
        draw_seven(page)
    reading = response.value.json()
    assert reading["model"].startswith("workbench@")
    expect(page.locator(".value")).to_have_text(reading["value"])
