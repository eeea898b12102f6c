from PySide6.QtWidgets import QWidget

from app.widgets.turns import in_next_turn


def test_the_work_comes_once_and_after_the_painting(qtbot, qapp, show):
    events = []

    class Painted(QWidget):
        def paintEvent(self, _):
            events.append("paint")

    widget = show(Painted())
    events.clear()
    in_next_turn(widget, lambda: events.append("work"))
    widget.update()
    qtbot.waitUntil(lambda: "work" in events)
    qapp.processEvents()
    assert events == ["paint", "work"]
