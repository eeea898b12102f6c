import re

from PySide6.QtCore import Qt, QUrl

from app.shell.manual import MANUAL, MARGIN, page_html, pages
from app.shell.workspaces import WORKSPACES

MOST_WORDS = 25_000


def test_f1_opens_the_guide_of_the_workspace_in_view_with_its_pictures(window, qtbot):
    window.show_workspace("screening")
    qtbot.keyClick(window, Qt.Key.Key_F1)
    reader = window.manual.reader
    assert reader.source().fileName() == "screening.md"
    picture = re.search(r'src="(.*?)"', page_html(MANUAL / "screening.md"))[1]
    assert reader.document().resource(2, QUrl(picture)).width() == reader.width() - 3 * MARGIN
    window.manual.resize(window.manual.width() - 100, 500)
    assert reader.horizontalScrollBar().maximum() == 0


def test_links_and_the_search_lead_to_other_pages(window, qtbot):
    window.show_manual()
    manual = window.manual
    assert manual.reader.source().fileName() == "contents.md"
    manual.reader.anchorClicked.emit(QUrl("install.md#silent-installation"))
    assert manual.files[manual.contents.currentRow()].name == "install.md"
    qtbot.keyClicks(manual.search, "grainfit_data")
    assert manual.reader.textCursor().selectedText() == "GRAINFIT_DATA"


def test_every_link_and_picture_in_the_manual_leads_somewhere():
    broken = []
    for file in [*pages(), MANUAL.parent / "README.md"]:
        for name, anchor in re.findall(r'(?:href|src)="(?!https:)([^"#]*)#?([^"]*)"', page_html(file)):
            target = file.parent / name if name else file
            if not target.exists() or (anchor and f'name="{anchor}"' not in page_html(target)):
                broken.append(f"{file.name}: {name}#{anchor}")
    assert broken == []


def test_the_contents_list_each_page_once_and_each_workspace_has_one():
    assert sorted(pages()) == sorted(MANUAL.rglob("*.md"))
    assert {*WORKSPACES, "campaigns"} <= {file.stem for file in pages()}


def test_every_picture_is_on_a_page():
    shown = {name for file in pages() for name in re.findall(r'images/(.*?)"', page_html(file))}
    assert {file.name for file in (MANUAL / "images").iterdir()} == shown


def test_the_manual_stays_short_enough_to_read():
    assert sum(len(file.read_text(encoding="utf-8").split()) for file in pages()) < MOST_WORDS
