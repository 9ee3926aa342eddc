"""The real recogniser and its process, on pictures drawn here."""

import asyncio
import importlib.util
import random
import runpy
import sys
import time
from functools import partial
from unittest import mock

import pytest
from PIL import Image, ImageDraw, ImageFont

from deskhand.model import limits
from deskhand.model.apps import App, Window
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Rect
from deskhand.model.readings import Word
from deskhand.ocr import link, tesseract, windows, words
from deskhand.ocr.pictures import Pictures
from deskhand.win32 import ocr
from support.processes import children_with

WINDOW = Window(1, 1, App("", "", ""), "", Rect(0, 0, 1, 1), Rect(0, 0, 1, 1))


def picture(*texts, scale=1, ink=0, paper=240, size=(400, 600)):
    """Each text is on a button."""
    image = Image.new("L", (size[0] * scale, size[1] * scale), paper)
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 14 * scale)
    for at, text in enumerate(texts):
        pen.rounded_rectangle([scale * each for each in (20, 10 + 40 * at, 220, 40 + 40 * at)], 4, outline=128)
        pen.text((120 * scale, (25 + 40 * at) * scale), text, ink, font, anchor="mm")
    return image


def texts(reading):
    return [each.text for each in sorted(reading.lines, key=lambda each: each.area.y)]


@pytest.fixture(scope="module")
def recogniser():
    return tesseract.Recogniser()


@pytest.mark.parametrize(("scale", "ink", "paper"), [(1, 0, 240), (1, 235, 45), (2, 0, 240), (2, 235, 45)])
def test_labels_and_lone_digits_are_read_in_their_places(scale, ink, paper, recogniser):
    labels = ["Save As...", "Total 12.50", "Export CSV", *"0123456789"]
    reading = Pictures(recogniser).read(1, picture(*labels, scale=scale, ink=ink, paper=paper))
    assert texts(reading) == labels
    assert sorted((each.area.centre.y // scale - 10) // 40 for each in reading.lines) == list(range(13))


def test_a_patched_reading_is_that_of_the_whole_picture_and_costs_a_part(recogniser, monkeypatch):
    chance, labels, heights = random.Random(1), [f"Item {at}" for at in range(14)], []
    pictures, lines = Pictures(recogniser), recogniser.lines
    pictures.read(1, picture(*labels))
    for _ in range(8):
        labels[chance.randrange(14)] = chance.choice(["", "Open", "Quit game", "Item 7"])
        with monkeypatch.context() as patch:
            patch.setattr(recogniser, "lines", lambda grey, *rest: heights.append(grey.height) or lines(grey, *rest))
            patched = pictures.read(1, picture(*labels))
        whole = Pictures(recogniser).read(1, picture(*labels))
        assert (sorted(patched.lines), sorted(patched.boxes)) == (sorted(whole.lines), sorted(whole.boxes))
    assert 0 < max(heights) < 200


@pytest.mark.parametrize(
    ("text", "is_masked"),
    [("••••••", True), ("******", True), ("Options", False), ("assurance", False), ("1000", False), ("", False)],
)
def test_a_box_of_dots_or_stars_is_masked(text, is_masked, recogniser):
    assert [each[1:] for each in Pictures(recogniser).read(1, picture(text)).boxes] == [(is_masked, not text)]


@pytest.mark.parametrize("font", ["DejaVuSans.ttf", "DejaVuSansMono.ttf"])
def test_a_sentence_is_one_row(font, recogniser):
    image, sentence = Image.new("L", (600, 60), 255), "Share the log that lay there, and send README.md along"
    ImageDraw.Draw(image).text((10, 20), sentence, 0, ImageFont.truetype(font, 13))
    assert texts(Pictures(recogniser).read(1, image)) == [sentence]


@pytest.mark.parametrize("width", [24, 60])
def test_the_figures_over_a_charts_bars_are_read(width, recogniser):
    image = Image.new("L", (400, 250), 255)
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 14)
    for at, figure in enumerate((75, 49, 30)):
        pen.rectangle((50 + 120 * at, 220 - 2 * figure, 50 + 120 * at + width, 220), 120)
        pen.text((50 + 120 * at + width // 2, 214 - 2 * figure), str(figure), 0, font, anchor="ms")
    assert texts(Pictures(recogniser).read(1, image)) == ["75", "49", "30"]


def test_noise_and_a_slow_reading_say_that_they_are_incomplete(recogniser, monkeypatch):
    noise = Image.frombytes("L", (1280, 800), random.Random(1).randbytes(1280 * 800))
    assert "too much fine detail" in Pictures(recogniser).read(1, noise).gap
    monkeypatch.setattr(limits, "OCR_SECONDS", -1)
    assert "was not read" in Pictures(recogniser).read(1, picture("Open")).gap


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (500, 3)])
def test_a_sliver_has_no_text(size, recogniser):
    assert Pictures(recogniser).read(1, Image.effect_noise(size, 90)).lines == ()


def test_a_line_of_prose_is_split_where_the_edges_part_it():
    found = [Word(text, Rect(x, 0, 30, 12)) for text, x in (("File", 0), ("Save", 40), ("As", 74), ("Help", 300))]
    parts = [Rect(0, 0, 30, 12), Rect(40, 0, 64, 12)]
    assert [each.text for each in words.split(found, False, parts)] == ["File", "Save As", "Help"]


def test_visions_boxes_are_turned_the_right_way_up():
    """Vision is a stand-in here. It counts UTF-16 units, and measures in shares from the lower left."""
    vision, text = mock.MagicMock(), mock.Mock(string=lambda: "𝑥 Go", confidence=lambda: 0.5)
    boxes = {(0, 2): ((0.1, 0.9), (0.02, 0.02)), (3, 2): ((0.5, 0.9), (0.05, 0.02))}
    text.boundingBoxForRange_error_ = lambda span, _: (mock.Mock(boundingBox=lambda: boxes[span]), None)
    vision.VNRecognizeTextRequest.alloc().init().results = lambda: [mock.Mock(topCandidates_=lambda _: [text])]
    vision.VNImageRequestHandler.alloc().initWithData_options_().performRequests_error_.return_value = True, None
    with mock.patch.dict(sys.modules, Vision=vision, objc=mock.MagicMock()):
        reading = Pictures(runpy.run_path(importlib.util.find_spec("deskhand.ocr.macos").origin)["Recogniser"]()).read(
            1, picture()
        )
    assert [(each.text, *each[1:]) for each in reading.lines] == [
        ("𝑥", Rect(40, 48, 8, 12), True),
        ("Go", Rect(200, 48, 20, 12), True),
    ]


def test_on_windows_what_the_two_sizes_read_differently_is_doubtful(monkeypatch):
    """Windows.Media.Ocr is a stand-in here, for an engine that takes pictures of up to 900 pixels."""

    def vector(*items):
        return mock.Mock(get_Size=lambda: len(items), GetAt=lambda at: mock.Mock(as_a=lambda _: items[at]))

    def recognise(size):
        factor, operation = size[0] / 400, mock.Mock()
        lines = []
        for text, y in (("Open", 10), ("Save" if size[1] == 900 else "5ave", 50)):
            box = partial(ocr.Rect, *(factor * each for each in (20, y, 40, 12)))
            word = mock.Mock(get_Text=partial(str, text), get_BoundingRect=box)
            lines.append(mock.Mock(get_Words=partial(vector, word)))
        operation.GetResults().as_a().get_Lines = partial(vector, *lines)
        return operation

    factory = mock.Mock(get_MaxImageDimension=lambda: 900, CreateCopyFromBuffer=lambda _, __, *size: size)
    factory.TryCreateFromUserProfileLanguages().RecognizeAsync = recognise
    monkeypatch.setattr(windows, "com", mock.Mock())
    monkeypatch.setattr(windows, "winrt", mock.MagicMock(factory=lambda *_: factory))
    monkeypatch.setattr(ocr, "WindowsGetStringRawBuffer", lambda text, _: text)
    assert [(each.text, *each[1:]) for each in Pictures(windows.Recogniser()).read(1, picture()).lines] == [
        ("Open", Rect(20, 10, 40, 12), False),
        ("Save", Rect(20, 50, 40, 12), True),
    ]


def children():
    return children_with("deskhand.ocr")


async def until_none():
    deadline = time.monotonic() + 10
    while children() and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
    await asyncio.sleep(0.05)
    assert children() == []


def test_the_process_survives_a_cancelled_call_is_replaced_when_killed_and_ends_when_idle(monkeypatch):
    async def run():
        reader = link.ChildReader()
        cancelled = asyncio.ensure_future(reader.read(WINDOW, picture("First")))
        await asyncio.sleep(0.01)
        cancelled.cancel()
        assert texts(await reader.read(WINDOW, picture("Second"))) == ["Second"]
        children()[0].kill()
        await until_none()
        monkeypatch.setattr(limits, "OCR_IDLE_SECONDS", 0.01)
        assert texts(await reader.read(WINDOW, picture("Third"))) == ["Third"]
        await until_none()

    asyncio.run(run())


@pytest.mark.parametrize("lacking", ["library", "data"])
def test_a_missing_tesseract_is_named_with_its_package(lacking, monkeypatch, tmp_path):
    if lacking == "data":
        monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    else:
        script = "from deskhand.ocr import __main__, tesseract; tesseract._LIBRARY = 'libnone.so'; __main__.main()"
        monkeypatch.setattr(link, "_COMMAND", (sys.executable, "-c", script))

    async def run():
        reader = link.ChildReader()
        (check,) = await reader.checks()
        assert not check.ok and "Tesseract" in check.detail and "tesseract-ocr" in check.remedy
        with pytest.raises(DeskhandError, match="Tesseract"):
            await reader.read(WINDOW, picture("Open"))
        await asyncio.sleep(0.1)

    asyncio.run(run())
